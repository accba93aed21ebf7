//! Sending pinned content, such as a skill's instructions, only once in a thread.

use std::sync::Arc;

use super::{Message, ToolResult};
use crate::Content;

const ALREADY_GIVEN: &str = "This is already in effect: you were given it earlier in this \
    conversation. Follow it now, and do not ask for it again.";

/// The pinned content that the model has been sent. A skill that has changed since counts as new.
#[derive(Clone, Default)]
pub(super) struct Pins(Vec<(Arc<str>, Arc<[Content]>)>);

impl Pins {
    pub(super) fn keys(&self) -> Vec<Arc<str>> {
        self.0.iter().map(|(key, _)| key.clone()).collect()
    }

    /// Records `content` under `key`. Returns `false` if the same pair was already recorded.
    pub(super) fn insert(&mut self, key: &Arc<str>, content: &Arc<[Content]>) -> bool {
        let is_new = !self.0.iter().any(|(known, given)| known == key && given == content);
        if is_new {
            self.0.retain(|(known, _)| known != key);
            self.0.push((key.clone(), content.clone()));
        }
        is_new
    }

    /// Records the pins in `message`, and replaces a repeated one in a tool result with a short
    /// note. Returns `false` if the whole message is a repeat, and should be dropped.
    ///
    /// Stored history is deduplicated too, since concurrent calls can activate the same skill.
    pub(super) fn deduplicate(&mut self, message: &mut Message) -> bool {
        match message {
            Message::Pinned { key, content } => return self.insert(key, content),
            Message::ToolResults(results) if results.iter().any(|result| result.pin.is_some()) => {
                Arc::make_mut(results)
                    .iter_mut()
                    .for_each(|result| self.deduplicate_result(result));
            }
            _ => {}
        }
        true
    }

    fn deduplicate_result(&mut self, result: &mut ToolResult) {
        if result.pin.as_ref().is_some_and(|key| !self.insert(key, &result.content)) {
            (result.pin, result.content) = (None, Arc::from([ALREADY_GIVEN.into()]));
        }
    }
}
