//! The five formats that providers speak. Each module encodes a request and decodes the events of
//! an answer, and none does any I/O.

mod answer;
mod anthropic;
mod calls;
mod chat;
mod frames;
mod gemini;
mod history;
mod ollama;
mod opaque;
mod responses;
mod schema;
mod stream;

use serde_json::{Map, Value};

pub(super) use stream::{Progress, Stream};

use super::Provider;
use super::failure::Failure;
use crate::Request;
use answer::Answer;
use history::History;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

/// Changes to a request that are turned on for a retry, after the server has rejected it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fallbacks {
    /// Files from tools are described, and not attached.
    pub(super) no_tool_files: bool,
    /// Earlier reasoning is not sent back.
    pub(super) no_reasoning: bool,
    /// JSON is requested only in the instructions, without the provider's JSON mode.
    pub(super) no_json_setting: bool,
    /// Ollama's context is sized for the worst case of one token per byte.
    pub(super) large_context: bool,
}

/// All that an encoder is given.
pub(super) struct Step<'a> {
    pub(super) provider: &'a Provider,
    pub(super) request: Request<'a>,
    pub(super) history: History<'a>,
    pub(super) fallbacks: Fallbacks,
}

/// A request, and the decoder for its answer.
pub(super) struct Encoded {
    /// The path, relative to the base URL.
    pub(super) path: String,
    pub(super) body: Value,
    pub(super) decoder: Box<dyn Decoder>,
}

/// Turns the events of one answer into its parts. Error events are handled before the decoder.
pub(super) trait Decoder: Send {
    /// Takes one event of a stream, or a whole reply that was not streamed.
    fn event(&mut self, event: Value, answer: &mut Answer) -> Result<(), Failure>;

    /// Adds to `answer` whatever is still buffered after the last event.
    fn end(&mut self, answer: &mut Answer) -> Result<(), Failure>;
}

impl<'a> Step<'a> {
    pub(super) fn new(provider: &'a Provider, request: Request<'a>, fallbacks: Fallbacks) -> Self {
        Self {
            provider,
            request,
            history: History::new(provider, request.messages, fallbacks),
            fallbacks,
        }
    }

    pub(super) fn encode(&self) -> Encoded {
        let mut encoded = match self.provider.service.format {
            Format::Chat => chat::encode(self),
            Format::Responses => responses::encode(self),
            Format::Anthropic => anthropic::encode(self),
            Format::Gemini => gemini::encode(self),
            Format::Ollama => ollama::encode(self),
        };
        self.provider
            .extra_body
            .iter()
            .filter_map(Value::as_object)
            .for_each(|fields| merge(&mut encoded.body, fields));
        encoded
    }

    /// The output format for the provider's JSON mode to enforce. `Auto` if that mode was rejected.
    fn json_output(&self) -> &crate::Output {
        if self.fallbacks.no_json_setting { &crate::Output::Auto } else { self.request.output }
    }
}

/// Applies `patch` as a JSON Merge Patch: objects are merged, and a null removes its key.
fn merge(target: &mut Value, patch: &Map<String, Value>) {
    if !target.is_object() {
        *target = Value::Object(Map::new());
    }
    for (key, value) in patch {
        match value {
            Value::Null => drop(target.as_object_mut().and_then(|object| object.remove(key))),
            Value::Object(patch) => merge(&mut target[key], patch),
            value => target[key] = value.clone(),
        }
    }
}

/// An object of the entries that are not null. Unlike `json!`, it does not copy the values.
fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Object(fields(entries.into()))
}

/// A map of the entries that are not null. A loop avoids the sorting code that `collect` would
/// instantiate for each caller.
fn fields(entries: Vec<(&str, Value)>) -> Map<String, Value> {
    let mut fields = Map::new();
    for (key, value) in entries {
        if !value.is_null() {
            fields.insert(key.to_owned(), value);
        }
    }
    fields
}

/// `items` as an array, or null if there are none.
fn array(items: Vec<Value>) -> Value {
    if items.is_empty() { Value::Null } else { items.into() }
}

/// Takes `key` out of an event. It is null if it is missing.
fn take(value: &mut Value, key: &str) -> Value {
    value.get_mut(key).map(Value::take).unwrap_or_default()
}

/// Takes the text at `key`. It is empty if there is none.
fn take_text(value: &mut Value, key: &str) -> String {
    if let Value::String(text) = take(value, key) { text } else { String::new() }
}

/// Takes the items at `key`. There are none if it is not an array.
fn take_items(value: &mut Value, key: &str) -> Vec<Value> {
    if let Value::Array(items) = take(value, key) { items } else { Vec::new() }
}

/// Adds `more` to the text in `slot`.
fn append(slot: &mut Value, more: &str) {
    match slot {
        Value::String(text) => text.push_str(more),
        _ => *slot = more.into(),
    }
}

fn tokens(count: &Value) -> u64 {
    count.as_u64().unwrap_or(0)
}
