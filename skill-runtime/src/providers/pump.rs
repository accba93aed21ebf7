//! Reading every provider's stream on one thread of our own.
//!
//! genai goes on reading for as long as data is ready. If another thread kept the connection full,
//! an endless event would never let it return, to the guard or even to a time-out. Here the
//! connection and its reader take turns, so it returns after each read.

use std::sync::LazyLock;
use std::{io, thread};

use futures::channel::mpsc::{self, Receiver};
use futures::{SinkExt, StreamExt};
use tokio::runtime::{Builder, Handle};
use tokio::task::JoinHandle;

use super::failure::Failure;
use super::guard::{Guard, Received};
use crate::ModelErrorKind::Other;

/// How far the reading may get ahead of the caller.
const BUFFERED_EVENTS: usize = 64;

static RUNTIME: LazyLock<io::Result<Handle>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let thread = thread::Builder::new().name("embed-skill-http".into());
    thread.spawn(move || runtime.block_on(std::future::pending::<()>())).map(|_| handle)
});

/// Dropping it cancels the request.
pub(super) struct Pump {
    events: Receiver<Result<Received, Failure>>,
    task: JoinHandle<()>,
}

impl Pump {
    pub(super) fn start(mut stream: Guard) -> Result<Self, Failure> {
        let runtime = RUNTIME
            .as_ref()
            .map_err(|error| Failure::new(Other, format!("cannot start a thread: {error}")))?;
        let (mut sender, events) = mpsc::channel(BUFFERED_EVENTS);
        let task = runtime.spawn(async move {
            loop {
                let next = stream.next().await;
                let goes_on = matches!(next, Ok(Received { event: Some(Ok(_)), .. }));
                if sender.send(next).await.is_err() || !goes_on {
                    break;
                }
            }
        });
        Ok(Self { events, task })
    }

    pub(super) async fn next(&mut self) -> Result<Received, Failure> {
        self.events
            .next()
            .await
            .unwrap_or_else(|| Err(Failure::new(Other, "its stream could not be read")))
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        self.task.abort();
    }
}
