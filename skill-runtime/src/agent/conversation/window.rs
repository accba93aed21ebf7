//! The messages that the model is sent, kept within a budget.
//!
//! A call and its result always stay or go together, since providers refuse one without the other.

use std::sync::Arc;

use super::budget::{Budget, tokens_of, tokens_of_content};
use crate::agent::pins::Pins;
use crate::agent::toolkit::Toolkit;
use crate::tools::{capped, pin};
use crate::{Content, Message, ToolResult};

/// Trimming goes down to this share of the available tokens, so that many later requests have the
/// same prefix, which providers cache.
const TRIMMED_PERCENT: usize = 60;
/// After an overflow, the budget is this share of the request that was refused.
const SHRUNK_PERCENT: usize = 70;
/// Truncation stops at about this size, since a shorter result is of no use.
const MIN_RESULT_BYTES: usize = 256;

const PLACEHOLDER_KEY: &str = "embed-skill:left-out";
const TURNS_LEFT_OUT: &str = "[Earlier parts of this conversation are left out to save room.]";
const RESULT_LEFT_OUT: &str = "[This result is left out to save room.]";

pub(super) struct Window {
    messages: Vec<Message>,
    /// The estimated tokens in `messages`.
    tokens: usize,
    /// The estimated tokens in the instructions and the tools.
    fixed_tokens: usize,
    budget: usize,
    max_result_bytes: usize,
    /// Where the latest turn starts in `messages`.
    turn_start: usize,
    /// The pins that are in the instructions.
    fixed_pins: Pins,
    /// `fixed_pins`, and the pins in `messages`.
    pins: Pins,
}

impl Window {
    pub(super) fn new(toolkit: &Toolkit, budget: &Budget) -> Self {
        Self {
            messages: Vec::new(),
            tokens: 0,
            fixed_tokens: toolkit.tokens,
            budget: budget.tokens(),
            max_result_bytes: budget.max_result_bytes,
            turn_start: 0,
            fixed_pins: toolkit.pins.clone(),
            pins: toolkit.pins.clone(),
        }
    }

    pub(super) fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub(super) fn budget(&self) -> usize {
        self.budget
    }

    pub(super) fn start_turn(&mut self) {
        self.turn_start = self.messages.len();
    }

    /// Adds `message`, and returns the version to store: not truncated, but without pinned content
    /// that the model already has. Returns `None` if nothing is left.
    pub(super) fn push(&mut self, mut message: Message) -> Option<Message> {
        self.pins.deduplicate(&mut message).then_some(())?;
        let mut sent = message.clone();
        // Pinned content is exempt from the cap, since the model must follow all of it.
        cap_results(&mut sent, self.max_result_bytes, |result| result.pin.is_none());
        self.tokens += tokens_of(&sent);
        self.messages.push(sent);
        if matches!(message, Message::User(_) | Message::ToolResults(_)) {
            self.fit();
        }
        Some(message)
    }

    /// Lowers the budget below the size of the current request, and trims to fit. Returns `false`
    /// if the request got no shorter.
    pub(super) fn shrink(&mut self) -> bool {
        let before = self.tokens;
        self.budget = self.fixed_tokens + before * SHRUNK_PERCENT / 100;
        self.fit();
        self.tokens < before
    }

    fn fit(&mut self) {
        let room = self.budget.saturating_sub(self.fixed_tokens);
        if self.tokens <= room {
            return;
        }
        let target = room * TRIMMED_PERCENT / 100;
        self.blank_results(self.turn_start, target, |result| result.pin.is_none());
        self.drop_turns(target);
        // The model still needs what the steps below remove, so each is a last resort.
        if self.tokens > room {
            self.drop_pinned(target);
        }
        let latest_step = self.messages.len() - 1;
        if self.tokens > room {
            self.blank_results(latest_step, target, |result| result.pin.is_none());
        }
        if self.tokens > room {
            self.blank_results(latest_step, room, |_| true);
            self.drop_steps(target);
            self.truncate_latest_results(room);
        }
        self.pins = self.fixed_pins.clone();
        for (key, content) in self.messages.iter().flat_map(Message::pins) {
            self.pins.insert(key, content);
        }
    }

    /// Replaces the chosen results before `end` with a placeholder, oldest first.
    fn blank_results(&mut self, end: usize, target: usize, is_chosen: fn(&ToolResult) -> bool) {
        let placeholder: Arc<[Content]> = Arc::from([RESULT_LEFT_OUT.into()]);
        let placeholder_tokens = tokens_of_content(&placeholder);
        for message in &mut self.messages[..end] {
            let Message::ToolResults(results) = message else { continue };
            for position in 0..results.len() {
                let saved = tokens_of_content(&results[position].content)
                    .saturating_sub(placeholder_tokens);
                if self.tokens > target && saved > 0 && is_chosen(&results[position]) {
                    let result = &mut Arc::make_mut(results)[position];
                    (result.content, result.pin) = (Arc::clone(&placeholder), None);
                    self.tokens -= saved;
                }
            }
        }
    }

    /// Drops the oldest turns. Their pinned content moves to the front, after a placeholder.
    fn drop_turns(&mut self, target: usize) {
        let mut front = vec![placeholder(PLACEHOLDER_KEY, TURNS_LEFT_OUT)];
        let (mut tokens, mut end) = (self.tokens + tokens_of(&front[0]), 0);
        for message in &self.messages[..self.turn_start] {
            if tokens <= target && matches!(message, Message::User(_)) {
                break;
            }
            let mut kept = message.pinned();
            kept.retain(|pinned| pinned.pins().all(|(key, _)| !key.starts_with(PLACEHOLDER_KEY)));
            tokens = tokens + kept.iter().map(tokens_of).sum::<usize>() - tokens_of(message);
            front.append(&mut kept);
            end += 1;
        }
        let has_a_turn =
            self.messages[..end].iter().any(|message| matches!(message, Message::User(_)));
        if self.tokens > target && has_a_turn {
            (self.tokens, self.turn_start) = (tokens, self.turn_start + front.len() - end);
            self.messages.splice(..end, front);
        }
    }

    /// Replaces the pinned content of earlier turns with a placeholder, oldest first.
    fn drop_pinned(&mut self, target: usize) {
        for message in &mut self.messages[..self.turn_start] {
            let Message::Pinned { key, .. } = message else { continue };
            if self.tokens <= target || key.starts_with(PLACEHOLDER_KEY) {
                continue;
            }
            let text = match pin::parse(key) {
                Some((name, _)) => format!(
                    "[The skill {name:?} is left out to save room. \
                     Activate it again if you need it.]"
                ),
                None => "[Some earlier guidance is left out to save room.]".to_owned(),
            };
            let placeholder = placeholder(&format!("{PLACEHOLDER_KEY}:{key}"), &text);
            self.tokens = self.tokens + tokens_of(&placeholder) - tokens_of(message);
            *message = placeholder;
        }
    }

    /// Drops the oldest steps of the latest turn, but not its last one.
    fn drop_steps(&mut self, target: usize) {
        let turn = &self.messages[self.turn_start..];
        let Some(first) = turn.iter().position(|message| matches!(message, Message::Assistant(_)))
        else {
            return;
        };
        let start = self.turn_start + first;
        let mut end = start;
        while self.tokens > target
            && let [step @ Message::Assistant(_), results @ Message::ToolResults(_), _, _, ..] =
                &self.messages[end..]
            && results.pins().next().is_none()
        {
            self.tokens -= tokens_of(step) + tokens_of(results);
            end += 2;
        }
        let placeholder = placeholder(PLACEHOLDER_KEY, TURNS_LEFT_OUT);
        let has_placeholder = self.messages.first() == Some(&placeholder);
        self.messages.drain(start..end);
        if end > start && !has_placeholder {
            (self.tokens, self.turn_start) =
                (self.tokens + tokens_of(&placeholder), self.turn_start + 1);
            self.messages.insert(0, placeholder);
        }
    }

    fn truncate_latest_results(&mut self, room: usize) {
        let Some(whole @ Message::ToolResults(_)) = self.messages.last().cloned() else { return };
        let (others, last) = (self.tokens - tokens_of(&whole), self.messages.len() - 1);
        let mut max_bytes = whole.size();
        while self.tokens > room && max_bytes > MIN_RESULT_BYTES {
            max_bytes = max_bytes * 3 / 4;
            let mut cut = whole.clone();
            cap_results(&mut cut, max_bytes, |_| true);
            drop_files(&mut cut, max_bytes);
            (self.tokens, self.messages[last]) = (others + tokens_of(&cut), cut);
        }
    }
}

fn placeholder(key: &str, text: &str) -> Message {
    Message::Pinned { key: key.into(), content: Arc::from([text.into()]) }
}

/// Truncates the text of each chosen result to `max_bytes`, and appends a note that says so.
fn cap_results(message: &mut Message, max_bytes: usize, is_chosen: fn(&ToolResult) -> bool) {
    let is_over = |result: &ToolResult| {
        is_chosen(result)
            && result.content.iter().filter_map(Content::as_text).map(str::len).sum::<usize>()
                > max_bytes
    };
    if let Message::ToolResults(results) = message
        && results.iter().any(is_over)
    {
        for result in Arc::make_mut(results).iter_mut().filter(|result| is_over(result)) {
            let files =
                result.content.iter().filter(|content| content.as_blob().is_some()).cloned();
            let content =
                [capped(&result.text(), max_bytes).into()].into_iter().chain(files).collect();
            // Truncated content is unpinned, so that it can be sent again in full.
            (result.content, result.pin) = (content, None);
        }
    }
}

/// Replaces each file over `max_bytes` in the results with a placeholder.
fn drop_files(message: &mut Message, max_bytes: usize) {
    let Message::ToolResults(results) = message else { return };
    for content in
        Arc::make_mut(results).iter_mut().flat_map(|result| Arc::make_mut(&mut result.content))
    {
        if let Some(blob) = content.as_blob().filter(|blob| blob.bytes().len() > max_bytes) {
            *content = format!("[{blob} is left out to save room.]").into();
        }
    }
}
