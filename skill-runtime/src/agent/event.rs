//! A call as a stream of events.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures_util::future::{BoxFuture, poll_fn};
use futures_util::{Stream, StreamExt};

use super::{AgentError, Meter, Reply, ToolCall, ToolResult, Usage};
use crate::Blob;

/// Something that happened during a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The next piece of the model's text, in any step.
    Text(String),
    /// A remark on the model's progress, which the provider marks as separate from the answer.
    Commentary(String),
    /// An image, a sound or another file from the model.
    Blob(Blob),
    /// A tool is about to run.
    ToolStarted(ToolCall),
    /// A running tool has reported progress.
    #[non_exhaustive]
    Progress {
        /// The `id` of the tool call.
        id: String,
        /// The tool's progress message.
        message: String,
    },
    /// A tool has finished, or failed.
    ToolFinished(ToolResult),
    /// The tokens used by one step of this agent, or of an agent that it uses as a tool.
    Usage(Usage),
    /// The answer is complete, validated and saved to any memory. This is the last event.
    Finished(Reply),
}

/// The stream of a call's events. It ends after [`Event::Finished`] or an error.
///
/// The call runs only while the stream is polled. Dropping the stream cancels the request and the
/// running tools.
#[must_use = "the call runs only while its events are read"]
pub struct Events {
    thread: Arc<str>,
    queue: UnboundedReceiver<Event>,
    turn: Option<BoxFuture<'static, Result<Reply, AgentError>>>,
    outcome: Option<Result<Reply, AgentError>>,
}

impl Events {
    pub(super) fn new(
        thread: Arc<str>,
        meter: Meter,
        start: impl FnOnce(Emitter) -> BoxFuture<'static, Result<Reply, AgentError>>,
    ) -> Self {
        let (sender, queue) = mpsc::unbounded();
        Self {
            thread,
            queue,
            turn: Some(start(Emitter { sender: Some(sender), meter })),
            outcome: None,
        }
    }

    /// The thread of this call, to continue the conversation in.
    pub fn thread(&self) -> &str {
        &self.thread
    }

    /// The next event, for callers who do not use the `Stream` trait.
    pub async fn next(&mut self) -> Option<Result<Event, AgentError>> {
        StreamExt::next(self).await
    }
}

impl Stream for Events {
    type Item = Result<Event, AgentError>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        // The turn is polled only when the queue is empty, which bounds the queue.
        if let Poll::Ready(Some(event)) = self.queue.poll_next_unpin(context) {
            return Poll::Ready(Some(Ok(event)));
        }
        let Some(turn) = &mut self.turn else {
            return Poll::Ready(self.outcome.take().map(|outcome| outcome.map(Event::Finished)));
        };
        match turn.as_mut().poll(context) {
            Poll::Ready(outcome) => {
                (self.turn, self.outcome) = (None, Some(outcome));
                // A tool may still hold a sender in its context, and no event may follow the last.
                self.queue.close();
                self.poll_next(context)
            }
            Poll::Pending => match self.queue.poll_next_unpin(context) {
                Poll::Ready(Some(event)) => Poll::Ready(Some(Ok(event))),
                _ => Poll::Pending,
            },
        }
    }
}

impl fmt::Debug for Events {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events").field("thread", &self.thread).finish_non_exhaustive()
    }
}

/// Sends a turn's events to its stream. If the call is not streamed, no event is constructed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Emitter {
    sender: Option<UnboundedSender<Event>>,
    pub(super) meter: Meter,
}

impl Emitter {
    /// For a call that is not streamed.
    pub(super) fn without_stream(meter: Meter) -> Self {
        Self { sender: None, meter }
    }

    pub(crate) fn usage(&self, usage: Usage) {
        self.meter.add(usage);
        self.emit(|| Event::Usage(usage));
    }

    pub(super) fn is_streaming(&self) -> bool {
        self.sender.is_some()
    }

    pub(super) fn emit(&self, event: impl FnOnce() -> Event) {
        if let Some(sender) = &self.sender {
            // Sending fails only if the stream has ended or been dropped.
            let _ = sender.unbounded_send(event());
        }
    }

    /// Yields until the queued events have been read, so that the caller can still cancel the call
    /// before an irreversible action.
    pub(super) async fn flush(&self) {
        let mut is_flushed = !self.is_streaming();
        poll_fn(|context| {
            if std::mem::replace(&mut is_flushed, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }
}
