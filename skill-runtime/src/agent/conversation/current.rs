//! Updating a loaded thread to match the current skills. The stored thread does not change.

use std::collections::HashMap;
use std::sync::Arc;

use crate::agent::activation::Activation;
use crate::agent::toolkit::Toolkit;
use crate::{Content, Message, Part, Tool, ToolCall, ToolContext, ToolResult};

const WITHDRAWN: &str = "[This skill is no longer available. Do not follow it.]";
const CHANGED: &str = "[This file has changed since it was read. Read it again if you need it.]";

/// Replaces outdated skill instructions and file contents in `history`. Adds the keys of the skills
/// that are still active to `unlocked`.
pub(super) fn bring_up_to_date(
    history: &mut [Message],
    toolkit: &Toolkit,
    unlocked: &mut Vec<Arc<str>>,
) {
    let Some(reader) = &toolkit.reader else { return };
    let mut skills = Skills { toolkit, known: HashMap::new(), context: ToolContext::default() };
    skills.context.pins = std::mem::take(unlocked);
    let mut step: Arc<[Part]> = Arc::default();
    for message in history {
        match message {
            Message::User(_) => {}
            Message::Assistant(parts) => step = Arc::clone(parts),
            Message::Pinned { key, content } => drop(skills.update(key, content)),
            Message::ToolResults(results) => {
                let is_of_a_skill =
                    |result: &ToolResult| result.pin.is_some() || result.name == reader.name();
                if results.iter().any(is_of_a_skill) {
                    let calls = step.iter().filter_map(Part::as_tool_call);
                    for (result, call) in Arc::make_mut(results).iter_mut().zip(calls) {
                        skills.update_result(result, call);
                    }
                }
            }
        }
    }
    *unlocked = skills.context.pins;
}

struct Skills<'a> {
    toolkit: &'a Toolkit,
    /// A cache of the current content for each pin key. `None` if the skill is gone.
    known: HashMap<Arc<str>, Option<Arc<[Content]>>>,
    /// Its `pins` are the keys of the skills found to be active so far.
    context: ToolContext,
}

impl Skills<'_> {
    /// If `key` names a skill, sets `content` to the skill's current instructions. Returns `false`
    /// if the skill is gone.
    fn update(&mut self, key: &Arc<str>, content: &mut Arc<[Content]>) -> bool {
        let Some(activation) = Activation::from_key(key) else { return true };
        let now = self.known.entry(Arc::clone(key)).or_insert_with(|| {
            activation
                .content(&self.toolkit.skills)
                .inspect(|_| self.context.pins.push(Arc::clone(key)))
        });
        *content = now.clone().unwrap_or_else(|| Arc::from([WITHDRAWN.into()]));
        now.is_some()
    }

    fn update_result(&mut self, result: &mut ToolResult, call: &ToolCall) {
        self.toolkit.namespace_pin(result);
        if let Some(key) = &result.pin {
            // The model activated this skill, which may no longer be model-invocable.
            let skill =
                Activation::from_key(key).and_then(|chosen| self.toolkit.skills.get(&chosen.name));
            if skill.is_some_and(|skill| !skill.is_model_invocable())
                && !self.context.pins.contains(key)
                || !self.update(key, &mut result.content)
            {
                (result.pin, result.content) = (None, Arc::from([WITHDRAWN.into()]));
            }
        } else if let Some(reader) = &self.toolkit.reader
            && result.name == reader.name()
            && !result.is_error
            && !reader
                .read(call.arguments.clone(), &self.context)
                .is_ok_and(|now| *now.content == *result.content)
        {
            result.content = Arc::from([CHANGED.into()]);
        }
    }
}
