//! What an agent needs from a store of conversations.

use std::sync::Arc;

use async_trait::async_trait;

use super::Message;
use crate::BoxError;

/// Stores conversations by thread. [`InMemory`](crate::InMemory) is one implementation. [`Message`]
/// has a stable serde form, for implementations that write to a database.
///
/// An agent loads a thread when a call starts, and appends the turn only once it has ended. So
/// calls that overlap lose nothing, though they do not see each other. A turn that failed after a
/// tool had run ends with that tool's results.
///
/// ```
/// use embed_skill::{BoxError, InMemory, Memory, Message, async_trait};
///
/// struct Logged(InMemory);
///
/// #[async_trait]
/// impl Memory for Logged {
///     async fn load(&self, thread: &str) -> Result<Vec<Message>, BoxError> {
///         self.0.load(thread).await
///     }
///
///     async fn append(&self, thread: &str, turn: Vec<Message>) -> Result<(), BoxError> {
///         println!("{}", embed_skill::serde_json::to_string(&turn)?);
///         self.0.append(thread, turn).await
///     }
/// }
/// ```
#[async_trait]
pub trait Memory: Send + Sync {
    /// The messages of `thread`, oldest first. A new thread has none.
    ///
    /// To shorten a history, leave out whole turns, since providers refuse a tool call without its
    /// result. Keep what [`Message::pinned`] gives for the messages that you leave out.
    ///
    /// # Errors
    ///
    /// An error fails the call.
    async fn load(&self, thread: &str) -> Result<Vec<Message>, BoxError>;

    /// Adds one turn to the end of `thread`, all at once or not at all.
    ///
    /// # Errors
    ///
    /// An error fails the call.
    async fn append(&self, thread: &str, turn: Vec<Message>) -> Result<(), BoxError>;
}

#[async_trait]
impl<M: Memory + ?Sized> Memory for Arc<M> {
    async fn load(&self, thread: &str) -> Result<Vec<Message>, BoxError> {
        M::load(self, thread).await
    }

    async fn append(&self, thread: &str, turn: Vec<Message>) -> Result<(), BoxError> {
        M::append(self, thread, turn).await
    }
}
