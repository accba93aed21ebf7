//! An HTTP server on loopback that plays back answers, and records the requests.

use std::collections::VecDeque;
use std::convert::Infallible;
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
}

impl Server {
    pub(crate) async fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers = Arc::new(Mutex::new(VecDeque::from_iter(answers)));
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let handler = move |uri: Uri, headers: HeaderMap, body: Bytes| {
            log.lock().unwrap().push(Received {
                path: uri.to_string(),
                headers,
                body: serde_json::from_slice(&body).unwrap(),
            });
            let answer = answers.lock().unwrap().pop_front();
            std::future::ready(respond(answer.unwrap_or(Answer::Status(
                418,
                &[],
                "one request too many".into(),
            ))))
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        Self { url, received }
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn respond(answer: Answer) -> Response<Body> {
    let chunk = |text: String| Ok::<_, Infallible>(Bytes::from(text));
    let (status, headers, body): (_, &[_], _) = match answer {
        Answer::Stream(text) => (200, &[("content-type", "text/event-stream")], Body::from(text)),
        Answer::Stall(text) => {
            (200, &[], Body::from_stream(stream::iter([chunk(text)]).chain(stream::pending())))
        }
        Answer::Endless(status, text) => {
            let block = text.repeat((64 << 10) / text.len());
            (status, &[], Body::from_stream(stream::repeat(chunk(block)).take(16 << 10)))
        }
        Answer::Status(status, headers, text) => (status, headers, Body::from(text)),
    };
    let response =
        headers.iter().fold(Response::builder().status(status), |response, (name, value)| {
            response.header(*name, *value)
        });
    response.body(body).unwrap()
}
