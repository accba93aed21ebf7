//! The context that is passed to a tool with each call.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::pin;

/// The context of a tool call, such as its thread. Outside an agent, start from the default.
///
/// ```
/// let context =
///     embed_skill::ToolContext::default().with_thread("pr-17").with_active_skill("deploy");
/// assert_eq!(context.thread(), Some("pr-17"));
/// ```
#[derive(Clone, Default)]
pub struct ToolContext {
    pub(crate) thread: Option<Arc<str>>,
    pub(crate) call_id: Option<Arc<str>>,
    /// The keys of the pins that are in effect, such as those of active skills.
    pub(crate) pins: Vec<Arc<str>>,
    /// What the caller attached, latest last.
    pub(crate) data: Vec<Arc<dyn Any + Send + Sync>>,
    /// Whether an agent's policy has approved this particular call.
    #[cfg(any(feature = "agent", feature = "scripts"))]
    #[cfg_attr(not(feature = "scripts"), allow(dead_code))]
    pub(crate) is_approved: bool,
    pub(crate) on_progress: Option<Arc<dyn Fn(String) + Send + Sync>>,
    #[cfg(feature = "agent")]
    pub(crate) emitter: Option<crate::agent::Emitter>,
}

impl ToolContext {
    /// The conversation's thread, if the call comes from an agent.
    pub fn thread(&self) -> Option<&str> {
        self.thread.as_deref()
    }

    /// The provider's identifier for this tool call.
    pub fn call_id(&self) -> Option<&str> {
        self.call_id.as_deref()
    }

    /// The caller's own value of type `T`, such as a tenant. The model can neither see nor set it.
    pub fn data<T: Any>(&self) -> Option<&T> {
        self.data.iter().rev().find_map(|value| value.downcast_ref())
    }

    /// Adds to the [`data`](Self::data).
    #[must_use]
    pub fn with_data(mut self, value: impl Any + Send + Sync) -> Self {
        self.data.push(Arc::new(value));
        self
    }

    /// Adds tokens that the tool spent on its own model to the usage of the agent's call.
    #[cfg(feature = "agent")]
    pub fn add_usage(&self, usage: crate::Usage) {
        self.emitter.iter().for_each(|emitter| emitter.usage(usage));
    }

    /// Reports progress to the listener, such as a streaming caller. The model does not see it.
    pub fn progress(&self, message: impl Into<String>) {
        if let Some(on_progress) = &self.on_progress {
            on_progress(message.into());
        }
    }

    /// Sets the [`thread`](Self::thread).
    #[must_use]
    pub fn with_thread(self, thread: impl AsRef<str>) -> Self {
        Self { thread: Some(thread.as_ref().into()), ..self }
    }

    /// Sets the [`call_id`](Self::call_id).
    #[must_use]
    pub fn with_call_id(self, id: impl AsRef<str>) -> Self {
        Self { call_id: Some(id.as_ref().into()), ..self }
    }

    /// Lets the skill tools access the skill `name`, even if it is not model-invocable.
    #[must_use]
    pub fn with_active_skill(mut self, name: impl AsRef<str>) -> Self {
        self.pins.push(pin::of(name.as_ref(), None));
        self
    }

    /// Sends [`progress`](Self::progress) to `listener`.
    #[must_use]
    pub fn on_progress(mut self, listener: impl Fn(String) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(listener));
        self
    }

    pub(super) fn is_active(&self, skill: &str) -> bool {
        self.pins.iter().filter_map(|key| pin::parse(key)).any(|(name, _)| name == skill)
    }
}

impl fmt::Debug for ToolContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolContext").field("thread", &self.thread).finish_non_exhaustive()
    }
}
