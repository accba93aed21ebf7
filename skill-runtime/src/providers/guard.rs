//! Stopping a stream that would otherwise fill the memory.
//!
//! genai gathers an event, or the body of an HTTP error, without any limit, and shows nothing of it
//! until it ends. So beside the bytes of whole events, this watches for the signs of one that does not.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::poll_fn;
use futures::task::{ArcWake, AtomicWaker, waker_ref};
use genai::chat::{ChatStream, ChatStreamEvent};

use super::failure::Failure;
use super::tap::{Findings, Tap};
use crate::ModelErrorKind::TooLarge;

/// genai copies all that it has of an event at each read, so this means many megabytes.
const SLOW_READ: Duration = Duration::from_millis(10);
/// One slow read can be a busy machine. This many for one event cannot.
const MAX_SLOW_READS: u32 = 32;
/// No first event, and no error, comes in this many pieces.
const MAX_READS_BEFORE_AN_EVENT: u32 = 512;

/// One event, or `None` at the end, with what the tap found on the way to it.
pub(super) struct Received {
    pub(super) event: Option<genai::Result<ChatStreamEvent>>,
    pub(super) findings: Findings,
}

pub(super) struct Guard {
    stream: ChatStream,
    tap: Arc<Tap>,
    max_bytes: usize,
    /// An image or a sound comes as one large event.
    expects_files: bool,
    reads: Arc<Reads>,
}

/// Counts the times that the connection had news. The task may be polled for other reasons too.
#[derive(Default)]
struct Reads {
    count: AtomicU32,
    task: AtomicWaker,
}

impl ArcWake for Reads {
    fn wake_by_ref(reads: &Arc<Self>) {
        reads.count.fetch_add(1, Ordering::Relaxed);
        reads.task.wake();
    }
}

impl Guard {
    pub(super) fn new(
        stream: ChatStream,
        tap: Arc<Tap>,
        max_bytes: usize,
        expects_files: bool,
    ) -> Self {
        Self { stream, tap, max_bytes, expects_files, reads: Arc::default() }
    }

    /// The next event, unless the stream has grown too large.
    pub(super) async fn next(&mut self) -> Result<Received, Failure> {
        let (mut bytes, mut slow_reads) = (0, 0);
        poll_fn(|context| {
            self.reads.task.register(context.waker());
            let start = Instant::now();
            let polled =
                self.stream.poll_next_unpin(&mut Context::from_waker(&waker_ref(&self.reads)));

            let before = std::mem::replace(&mut bytes, self.tap.seen().bytes);
            slow_reads = if bytes == before {
                slow_reads + u32::from(start.elapsed() > SLOW_READ)
            } else {
                0
            };
            let never_starts =
                bytes == 0 && self.reads.count.load(Ordering::Relaxed) > MAX_READS_BEFORE_AN_EVENT;
            if bytes > self.max_bytes {
                Poll::Ready(Err(Failure::new(
                    TooLarge,
                    format!("its stream has passed {} bytes", self.max_bytes),
                )))
            } else if (slow_reads > MAX_SLOW_READS || never_starts) && !self.expects_files {
                Poll::Ready(Err(Failure::new(TooLarge, "a part of its answer does not end")))
            } else {
                polled.map(|event| {
                    Ok(Received { event, findings: std::mem::take(&mut self.tap.seen().findings) })
                })
            }
        })
        .await
    }
}
