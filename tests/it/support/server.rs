//! An HTTP server on loopback that plays back answers, and records the requests.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Response, Uri};
use futures::{StreamExt, stream};
use serde_json::Value;

pub(crate) enum Answer {
    Stream(String),
    /// The body starts, and then the server is silent.
    Stall(String),
    /// This is repeated, up to a gigabyte, with this status.
    Endless(u16, String),
    Status(u16, &'static [(&'static str, &'static str)], String),
}

#[derive(Clone)]
pub(crate) struct Received {
    pub(crate) path: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Value,
}

pub(crate) struct Server {
    pub(crate) url: String,
    received: Arc<Mutex<Vec<Received>>>,
    sent: Arc<AtomicUsize>,
}

impl Server {
    pub(crate) async fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers = Mutex::new(VecDeque::from_iter(answers));
        let too_many = || Answer::Status(418, &[], "one request too many".into());
        Self::answering(move |_| answers.lock().unwrap().pop_front().unwrap_or_else(too_many)).await
    }

    /// A server whose answers depend on the body of the request.
    pub(crate) async fn answering(
        answer: impl Fn(&Value) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let (received, sent) = (Arc::new(Mutex::new(Vec::new())), Arc::<AtomicUsize>::default());
        let (log, counter, answer) = (received.clone(), sent.clone(), Arc::new(answer));
        let handler = move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let body = serde_json::from_slice(&body).unwrap();
            let response = respond(answer(&body), counter.clone());
            log.lock().unwrap().push(Received { path: uri.to_string(), headers, body });
            std::future::ready(response)
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        Self { url, received, sent }
    }

    /// How much of the endless answers has been taken, by the client or by the system's buffers.
    pub(crate) fn endless_bytes_sent(&self) -> usize {
        self.sent.load(Ordering::Relaxed)
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn respond(answer: Answer, sent: Arc<AtomicUsize>) -> Response<Body> {
    let chunk = |text: String| Ok::<_, Infallible>(Bytes::from(text));
    let (status, headers, body): (_, &[_], _) = match answer {
        Answer::Stream(text) => (200, &[("content-type", "text/event-stream")], Body::from(text)),
        Answer::Stall(text) => {
            (200, &[], Body::from_stream(stream::iter([chunk(text)]).chain(stream::pending())))
        }
        Answer::Endless(status, text) => {
            let block = text.repeat((64 << 10) / text.len());
            (
                status,
                &[],
                Body::from_stream(stream::repeat(chunk(block)).take(16 << 10).inspect(move |_| {
                    sent.fetch_add(64 << 10, Ordering::Relaxed);
                })),
            )
        }
        Answer::Status(status, headers, text) => (status, headers, Body::from(text)),
    };
    let response =
        headers.iter().fold(Response::builder().status(status), |response, (name, value)| {
            response.header(*name, *value)
        });
    response.body(body).unwrap()
}
