//! Opening a connection, directly or through the system's proxy.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use hyper::Uri;
use hyper::header::HeaderValue;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio_rustls::TlsConnector;
use tower_service::Service;

use super::{host, is_https, is_loopback, tls};
use crate::BoxError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct Connector {
    proxy: Option<Intercept>,
    /// `None` if neither the server nor the proxy uses HTTPS. Loading the system's certificates
    /// takes time, and a small container has none.
    tls: Option<TlsConnector>,
}

impl Connector {
    pub(super) fn new(url: &Uri) -> Result<Self, BoxError> {
        // Loopback requests bypass the proxy, which would otherwise see the key unencrypted.
        let proxy = if is_loopback(url) { None } else { Matcher::from_system().intercept(url) };
        let proxy_url = proxy.as_ref().map(Intercept::uri);
        if proxy_url.and_then(Uri::scheme_str).is_some_and(|scheme| !scheme.starts_with("http")) {
            return Err("SOCKS proxies are not supported: use an HTTP one, or set NO_PROXY".into());
        }
        let tls =
            (is_https(url) || proxy_url.is_some_and(is_https)).then(tls::connector).transpose()?;
        Ok(Self { proxy, tls })
    }

    /// The proxy credentials for a plain HTTP request. For HTTPS they go in the `CONNECT` request.
    pub(super) fn login_for(&self, url: &Uri) -> Option<HeaderValue> {
        self.proxy.as_ref().filter(|_| !is_https(url))?.basic_auth().cloned()
    }

    async fn connect(mut self, url: Uri) -> Result<Stream, BoxError> {
        let stream = match self.proxy.take() {
            Some(proxy) if is_https(&url) => {
                let tunnel = Tunnel::new(proxy.uri().clone(), self.clone());
                proxy
                    .basic_auth()
                    .cloned()
                    .into_iter()
                    .fold(tunnel, Tunnel::with_auth)
                    .call(url.clone())
                    .await?
            }
            Some(proxy) => {
                return Ok(Stream { is_to_proxy: true, ..self.call(proxy.uri().clone()).await? });
            }
            None => {
                let mut tcp = HttpConnector::new();
                tcp.enforce_http(false);
                tcp.set_nodelay(true);
                // The timeout is divided among the host's addresses, so that one that does not
                // answer leaves time for the next.
                tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
                Stream::new(tcp.call(url.clone()).await?)
            }
        };
        let Some(tls) = self.tls.filter(|_| is_https(&url)) else { return Ok(stream) };
        let encrypted =
            tls.connect(host(&url).to_owned().try_into()?, TokioIo::new(stream)).await?;
        Ok(Stream::new(TokioIo::new(encrypted)))
    }
}

impl Service<Uri> for Connector {
    type Response = Stream;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Stream, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, url: Uri) -> Self::Future {
        let connecting = tokio::time::timeout(CONNECT_TIMEOUT, self.clone().connect(url));
        Box::pin(async { connecting.await.map_err(|_| "connecting timed out")? })
    }
}

trait Io: Read + Write + Send {}

impl<T: Read + Write + Send> Io for T {}

/// A type-erased connection, so that hyper's generic code is compiled once.
pub(super) struct Stream {
    io: Pin<Box<dyn Io>>,
    /// Whether the peer is a proxy, which needs the absolute URL in each request.
    is_to_proxy: bool,
}

impl Stream {
    fn new(io: impl Io + 'static) -> Self {
        Self { io: Box::pin(io), is_to_proxy: false }
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_to_proxy)
    }
}

impl Read for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_read(context, buffer)
    }
}

impl Write for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.io.as_mut().poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_shutdown(context)
    }
}
