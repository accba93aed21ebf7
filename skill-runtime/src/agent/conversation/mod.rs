//! A thread during one call: what is to be stored, and the part of it that the model is sent.

mod budget;
mod current;
mod window;

use std::sync::Arc;

pub(super) use budget::{Budget, tokens_of_toolkit};

use self::window::Window;
use super::activation::Activation;
use super::toolkit::Toolkit;
use super::{AgentError, Message, Part, ToolResult};
use crate::Content;

pub(super) struct Conversation<'a> {
    toolkit: &'a Toolkit,
    budget: &'a Budget,
    window: Window,
    /// The keys of the skills that have been activated, whether or not the window still has them.
    unlocked: Vec<Arc<str>>,
    /// This turn's messages, not truncated.
    turn: Vec<Message>,
    has_run_a_tool: bool,
}

impl<'a> Conversation<'a> {
    /// Replays `history` through a new window. The window is therefore trimmed at the same points
    /// as before, and has the same prefix as the last request, with no state kept between calls.
    pub(super) fn resume(
        mut history: Vec<Message>,
        toolkit: &'a Toolkit,
        budget: &'a Budget,
    ) -> Self {
        let mut unlocked = toolkit.pins.keys();
        current::bring_up_to_date(&mut history, toolkit, &mut unlocked);
        let mut window = Window::new(toolkit, budget);
        for message in history {
            if let Message::User(_) = message {
                window.start_turn();
            }
            window.push(message);
        }
        Self { toolkit, budget, window, unlocked, turn: Vec::new(), has_run_a_tool: false }
    }

    pub(super) fn start_turn(
        &mut self,
        active: &[Activation],
        input: Arc<[Content]>,
    ) -> Result<(), AgentError> {
        self.window.start_turn();
        for activation in active {
            let content = activation.content(&self.toolkit.skills);
            let content =
                content.ok_or_else(|| AgentError::UnknownSkill(activation.name.clone()))?;
            self.add(Message::Pinned { key: activation.key(), content });
        }
        self.add(Message::User(input));
        Ok(())
    }

    pub(super) fn add_step(&mut self, parts: Arc<[Part]>, results: Vec<ToolResult>, has_run: bool) {
        self.has_run_a_tool |= has_run;
        self.add(Message::Assistant(parts));
        self.add(Message::ToolResults(results.into()));
    }

    pub(super) fn add_answer(&mut self, parts: Arc<[Part]>) {
        self.turn.push(Message::Assistant(parts));
    }

    fn add(&mut self, message: Message) {
        // Without skills of its own, the agent cannot tell a skill's pin from any other tool's.
        if self.toolkit.reader.is_some() {
            self.unlocked.extend(message.pins().map(|(key, _)| Arc::clone(key)));
        }
        self.turn.extend(self.window.push(message));
    }

    pub(super) fn to_send(&self) -> &[Message] {
        self.window.messages()
    }

    pub(super) fn unlocked(&self) -> Vec<Arc<str>> {
        self.unlocked.clone()
    }

    /// Trims the request after a context overflow. Returns `false` if it cannot get shorter.
    pub(super) fn shrink(&mut self) -> bool {
        self.window.shrink()
    }

    /// Makes later calls start from the budget that has just worked. A failed request does not
    /// lower the budget, since a single question may have been too long.
    pub(super) fn remember_budget(&self) {
        self.budget.lower_to(self.window.budget());
    }

    /// A failed turn is stored only if a tool has run, so that a retry does not run the tool again.
    pub(super) fn into_turn_to_store(self, has_finished: bool) -> Option<Vec<Message>> {
        (has_finished || self.has_run_a_tool).then_some(self.turn)
    }
}
