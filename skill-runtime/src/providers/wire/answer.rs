//! The answer that a decoder is building.

use std::collections::HashSet;

use serde_json::Value;

use super::opaque::OpaqueData;
use crate::providers::failure::Failure;
use crate::{Content, Part, Response, ToolCall, Usage};

/// Why the model stopped.
pub(in crate::providers) enum Ending {
    Answer,
    /// The model stopped in order to call tools.
    Calls,
    TokenLimit,
    ContextFull,
    Refused,
    /// Any other reason, as the server gave it. It is treated as an error.
    Other(String),
}

pub(in crate::providers) struct Answer {
    pub(super) ending: Option<Ending>,
    /// Whether the last event has arrived.
    pub(super) is_closed: bool,
    pub(super) usage: Option<Usage>,
    /// Whether there is any text or file.
    pub(super) has_output: bool,
    /// Remarks for a streaming caller, which are not part of the answer.
    pub(super) commentary: Vec<String>,
    provider: &'static str,
    /// Reasoning and tool calls are held back until output follows, so that the request can still
    /// be retried.
    held: Vec<Part>,
    ready: Vec<Part>,
    call_ids: HashSet<String>,
    random: fastrand::Rng,
}

impl Answer {
    pub(super) fn new(provider: &'static str, seed: u64) -> Self {
        Self {
            ending: None,
            is_closed: false,
            usage: None,
            has_output: false,
            commentary: Vec::new(),
            provider,
            held: Vec::new(),
            ready: Vec::new(),
            call_ids: HashSet::new(),
            random: fastrand::Rng::with_seed(seed),
        }
    }

    pub(super) fn output(&mut self, content: impl Into<Content>) {
        let content = content.into();
        if content.as_text() != Some("") {
            self.has_output = true;
            self.release();
            self.ready.push(Part::Content(content));
        }
    }

    /// Adds what the provider needs back in later requests.
    pub(super) fn add_opaque(&mut self, opaque: &OpaqueData) {
        self.held.push(Part::Opaque {
            provider: self.provider.to_owned(),
            data: serde_json::json!(opaque),
        });
    }

    /// Adds a tool call, whose `arguments` are an object or JSON text. A missing or duplicate `id`
    /// is replaced with a random one.
    pub(super) fn call(
        &mut self,
        mut id: String,
        name: String,
        arguments: Value,
    ) -> Result<(), Failure> {
        if name.is_empty() {
            return Err(Failure::transient("a tool call has no name"));
        }
        while id.is_empty() || !self.call_ids.insert(id.clone()) {
            // Mistral accepts only ids of nine letters or digits.
            id = (0..9).map(|_| self.random.alphanumeric()).collect();
        }
        self.held.push(Part::ToolCall(ToolCall::new(id, name, parse_arguments(arguments))));
        Ok(())
    }

    pub(super) fn has_calls(&self) -> bool {
        !self.call_ids.is_empty()
    }

    /// Records why the model stopped. A later normal stop does not override an earlier reason.
    pub(super) fn stop(&mut self, ending: Ending) {
        match (&self.ending, &ending) {
            (None | Some(Ending::Answer), _) => self.ending = Some(ending),
            (Some(Ending::Calls), Ending::Answer) => {}
            (Some(Ending::Calls), _) => self.ending = Some(ending),
            _ => {}
        }
    }

    pub(super) fn release(&mut self) {
        self.ready.append(&mut self.held);
    }

    pub(super) fn deliver(&mut self, response: &mut Response) -> Result<(), Failure> {
        self.commentary.drain(..).for_each(|text| response.commentary(text));
        Ok(self.ready.drain(..).try_for_each(|part| response.push(part))?)
    }

    pub(super) fn report_usage(&mut self, response: &mut Response) {
        self.usage.take().into_iter().for_each(|usage| response.usage(usage));
    }
}

/// Parses arguments sent as JSON text. Invalid JSON stays a string, and the model gets an error.
fn parse_arguments(arguments: Value) -> Value {
    match arguments {
        Value::Null => serde_json::json!({}),
        Value::String(text) if text.trim().is_empty() => serde_json::json!({}),
        // Some servers encode the object twice.
        Value::String(text) => {
            serde_json::from_str(&text).map_or(Value::String(text), parse_arguments)
        }
        other => other,
    }
}
