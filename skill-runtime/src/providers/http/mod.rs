//! Sending a request over HTTP/1.1.
//!
//! This uses hyper directly: reqwest and its URL parser would be a seventh of a small program.

mod connector;
mod tls;

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use hyper::body::{Body, Incoming};
use hyper::header::{HeaderMap, PROXY_AUTHORIZATION};
use hyper::{Method, Request, Response, Uri};
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};

use super::failure::{Failure, root_cause};
use crate::ModelErrorKind as Kind;
use connector::Connector;

/// One connection pool per server, since a clone of a `Provider` may get a different base URL.
#[derive(Default)]
pub(super) struct Clients(Mutex<Vec<Pool>>);

struct Pool {
    server: String,
    connector: Connector,
    client: Client<Connector, String>,
}

impl Clients {
    /// Redirects are not followed: they would leak keys in headers like `x-api-key` to other hosts.
    pub(super) async fn post(
        &self,
        url: Uri,
        headers: HeaderMap,
        body: String,
    ) -> Result<Response<Incoming>, Failure> {
        let mut request = Request::new(body);
        (*request.method_mut(), *request.uri_mut(), *request.headers_mut()) =
            (Method::POST, url, headers);
        let client = self.prepare(&mut request)?;
        client
            .request(request)
            .await
            .map_err(|error| Failure::new(Kind::Connection, root_cause(&error)))
    }

    /// Returns the client for `request`, and adds the proxy credentials to a plain HTTP request.
    fn prepare(&self, request: &mut Request<String>) -> Result<Client<Connector, String>, Failure> {
        let url = request.uri();
        let server = format!("{:?}{:?}", url.scheme(), url.authority());
        let mut clients = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let position =
            clients.iter().position(|pool| pool.server == server).unwrap_or(clients.len());
        if position == clients.len() {
            let unusable = |error: crate::BoxError| {
                Failure::new(Kind::Config, format!("cannot set up HTTP: {}", root_cause(&*error)))
            };
            let connector = Connector::new(url).map_err(unusable)?;
            let client = Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .build(connector.clone());
            clients.push(Pool { server, connector, client });
        }
        let Pool { connector, client, .. } = &clients[position];
        if let Some(login) = connector.login_for(url) {
            request.headers_mut().insert(PROXY_AUTHORIZATION, login);
        }
        Ok(client.clone())
    }
}

/// The next bytes of `body`, or `None` at its end.
pub(super) async fn next_chunk(body: &mut Incoming) -> Result<Option<Bytes>, Failure> {
    let frame = poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await.transpose();
    let frame = frame.map_err(|error| Failure::new(Kind::Interrupted, root_cause(&error)))?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

/// Whether `url` is on this machine.
pub(super) fn is_loopback(url: &Uri) -> bool {
    let is_local = |address: std::net::IpAddr| {
        address.to_canonical().is_loopback() || address.is_unspecified()
    };
    host(url).eq_ignore_ascii_case("localhost") || host(url).parse().is_ok_and(is_local)
}

pub(super) fn is_https(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}

fn host(url: &Uri) -> &str {
    url.host().unwrap_or_default().trim_matches(['[', ']'])
}
