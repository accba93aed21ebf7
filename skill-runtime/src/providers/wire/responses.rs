//! OpenAI Responses. Nothing is stored on the server, so each request carries the reasoning back.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::answer::{Answer, Ending};
use super::history::{self, AssistantPart, Entry, Input};
use super::opaque::OpaqueData;
use super::{
    Decoder, Encoded, Format, Step, append, array, merge, object, schema, take, take_items,
    take_text, tokens,
};
use crate::providers::failure::Failure;
use crate::{Output, Usage};

pub(super) fn encode(step: &Step<'_>) -> Encoded {
    let Step { provider, request, .. } = step;
    let mut input = Vec::new();
    for entry in &step.history.entries {
        match entry {
            Entry::User(inputs) => {
            input.push(object([("role", "user".into()), ("content", user_content(inputs))]));
            }
            Entry::Assistant(reply) => input.extend(reply.parts.iter().map(|(part, fields)| {
                let mut item = match part {
                    AssistantPart::Text(text) => json!({ "role": "assistant", "content": text }),
                    AssistantPart::Call(call) => json!({
                        "type": "function_call",
                        "call_id": call.id,
                        "name": call.name,
                        "arguments": history::arguments(call).to_string(),
                    }),
                    AssistantPart::Block(item) => item.clone(),
                };
                if matches!(part, AssistantPart::Text(_)) {
                    merge(&mut item, fields);
                }
                item
            })),
            Entry::Results(results) => input.extend(results.iter().map(|(result, text)| {
            json!({ "type": "function_call_output", "call_id": result.id, "output": text })
            })),
        }
    }
    let format = match step.json_output() {
        Output::Json => {
            // JSON mode requires the word "JSON" in the messages, not only in the instructions.
            input.push(json!({ "role": "developer", "content": "Answer in JSON." }));
            Some(json!({ "type": "json_object" }))
        }
        Output::Schema(output) => schema::strict(output.schema(), Format::Responses).map(|schema| {
        json!({ "type": "json_schema", "name": "answer", "strict": true, "schema": schema })
        }),
        _ => None,
    };
    // Without `"strict": false`, this API would make every optional argument required.
    let tools = request.tools.iter().map(|tool| {
        json!({
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.schema,
            "strict": false,
        })
    });
    let may_reason =
        !["gpt-3", "gpt-4", "chatgpt"].iter().any(|family| provider.model.starts_with(family));
    let body = object([
        ("model", provider.model.as_str().into()),
        ("instructions", Some(request.instructions).filter(|text| !text.is_empty()).into()),
        ("input", input.into()),
        ("tools", array(tools.collect())),
        ("stream", true.into()),
        ("store", false.into()),
        ("include", may_reason.then(|| json!(["reasoning.encrypted_content"])).into()),
        ("temperature", provider.temperature.into()),
        ("max_output_tokens", provider.max_tokens.into()),
        (
            "reasoning",
            provider.reasoning_effort.as_ref().map(|effort| json!({ "effort": effort })).into(),
        ),
        ("text", format.map(|format| json!({ "format": format })).into()),
    ]);
    Encoded { path: "responses".into(), body, decoder: Box::<ResponsesDecoder>::default() }
}

fn user_content(inputs: &[Input<'_>]) -> Value {
    let part = |input: &Input<'_>| match input {
        Input::Text(text) => json!({ "type": "input_text", "text": text }),
        Input::File(blob) if blob.media_type().starts_with("image/") => {
            json!({ "type": "input_image", "detail": "auto", "image_url": history::data_url(blob) })
        }
        Input::File(blob) => json!({
            "type": "input_file",
            "filename": history::file_name(blob),
            "file_data": history::data_url(blob),
        }),
    };
    match history::split(inputs) {
        (text, files) if files.is_empty() => text.into(),
        _ => inputs.iter().map(part).collect(),
    }
}

/// An item may be sent up to three times: in deltas, in its `done` event, and in the final
/// response. Servers omit any of these, so each adds only what the earlier ones did not.
#[derive(Default)]
struct ResponsesDecoder {
    items: Vec<Item>,
    /// The position of the latest item with each `output_index`, and with each id.
    known: HashMap<String, usize>,
}

#[derive(Default)]
struct Item {
    value: Value,
    /// How many bytes of the item's text are already in the answer.
    streamed: usize,
    is_done: bool,
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, mut event: Value, answer: &mut Answer) -> Result<(), Failure> {
        match &*take_text(&mut event, "type") {
            "response.output_item.added" => {
                let value = take(&mut event, "item");
                let is_repeated =
                    |at: &usize| !self.items[*at].is_done && self.items[*at].value == value;
                if !self.known.get(&event["output_index"].to_string()).is_some_and(is_repeated) {
                    self.open(&event, value);
                }
            }
            "response.output_text.delta" => {
                let position = self.find_for_delta(&event, "message");
                self.items[position].stream(take_text(&mut event, "delta"), answer);
            }
            "response.function_call_arguments.delta" => {
                let position = self.find_for_delta(&event, "function_call");
                append(
                    &mut self.items[position].value["arguments"],
                    &take_text(&mut event, "delta"),
                );
            }
            "response.function_call_arguments.done" if event["arguments"].is_string() => {
                let position = self.find_for_delta(&event, "function_call");
                self.items[position].value["arguments"] = take(&mut event, "arguments");
            }
            "response.output_item.done" => {
                let value = take(&mut event, "item");
                let found = self
                    .find(&event, &value["id"], &value["type"])
                    .filter(|found| self.items[*found].is_same(&value));
                let position = found.unwrap_or_else(|| self.open(&event, json!({})));
                self.items[position].finish(value, answer)?;
            }
            "response.refusal.delta" | "response.refusal.done" => answer.stop(Ending::Refused),
            "response.completed" | "response.done" => {
                self.whole(take(&mut event, "response"), "completed", answer)?
            }
            "response.incomplete" => {
                self.whole(take(&mut event, "response"), "incomplete", answer)?
            }
            "response.failed" | "response.cancelled" => {
                self.whole(take(&mut event, "response"), "failed", answer)?
            }
            "" if event["output"].is_array() => self.whole(event, "completed", answer)?,
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, answer: &mut Answer) -> Result<(), Failure> {
        self.items.iter_mut().try_for_each(|item| item.finish(Value::Null, answer))
    }
}

impl ResponsesDecoder {
    fn open(&mut self, event: &Value, value: Value) -> usize {
        let position = self.items.len();
        for key in [&event["output_index"], &event["item_id"], &value["id"]]
            .into_iter()
            .filter(|key| !key.is_null() && *key != "")
        {
            self.known.insert(key.to_string(), position);
        }
        self.items.push(Item {
            value: if value.is_object() { value } else { json!({}) },
            ..Item::default()
        });
        position
    }

    /// The item of the type `kind` that an event is about.
    fn find(&self, event: &Value, id: &Value, kind: &Value) -> Option<usize> {
        let by = |key: &Value| {
            self.known
                .get(&key.to_string())
                .copied()
                .filter(|at| self.items[*at].value["type"] == *kind)
        };
        let is_open = |at: &usize| !self.items[*at].is_done;
        let last =
            self.items.len().checked_sub(1).filter(|at| self.items[*at].value["type"] == *kind);
        match (by(&event["output_index"]), by(id)) {
            (Some(at), _) if self.items[at].value["id"] == *id => Some(at),
            (by_index, by_id) => by_id.or(by_index).or(last.filter(is_open)),
        }
    }

    fn find_for_delta(&mut self, event: &Value, kind: &str) -> usize {
        let found = self.find(event, &event["item_id"], &kind.into());
        found.unwrap_or_else(|| self.open(event, json!({ "type": kind })))
    }

    fn whole(
        &mut self,
        mut response: Value,
        status: &str,
        answer: &mut Answer,
    ) -> Result<(), Failure> {
        if response["usage"].is_object() {
            answer.usage = Some(usage_of(&response["usage"]));
        }
        // Ids may change between events, so items are matched by their order within each type.
        let mut seen: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, item) in self.items.iter().enumerate().rev() {
            seen.entry(item.value["type"].to_string()).or_default().push(position);
        }
        for value in take_items(&mut response, "output") {
            let found = seen.get_mut(&value["type"].to_string()).and_then(Vec::pop);
            let position = found.unwrap_or_else(|| self.open(&Value::Null, json!({})));
            self.items[position].finish(value, answer)?;
        }
        answer.is_closed = true;
        answer.stop(
            match (
                response["status"].as_str().unwrap_or(status),
                response["incomplete_details"]["reason"].as_str(),
            ) {
                ("completed", _) if status == "completed" => Ending::Answer,
                (_, Some("content_filter")) => Ending::Refused,
                (_, Some("max_output_tokens" | "max_tokens")) | ("incomplete", None) => {
                    Ending::TokenLimit
                }
                (status, reason) => Ending::Other(format!("{:?}", reason.unwrap_or(status))),
            },
        );
        Ok(())
    }
}

impl Item {
    /// Whether `value` repeats this item, rather than being another with the same index or id.
    fn is_same(&self, value: &Value) -> bool {
        !self.is_done
            || ["call_id", "name", "arguments", "content"]
                .iter()
                .all(|key| self.value[key] == value[key])
    }

    fn is_commentary(&self) -> bool {
        self.value["phase"] == "commentary" && self.streamed == 0
    }

    fn stream(&mut self, text: String, answer: &mut Answer) {
        if self.is_commentary() {
            return append(&mut self.value["text"], &text);
        }
        if self.streamed == 0 && !text.is_empty() && self.value["phase"].is_string() {
            answer.add_opaque(&OpaqueData::part_field("phase", self.value["phase"].clone()));
        }
        self.streamed += text.len();
        answer.output(text);
    }

    /// Adds the item to the answer, once. `whole` is the complete item, if the server has sent it.
    fn finish(&mut self, whole: Value, answer: &mut Answer) -> Result<(), Failure> {
        if std::mem::replace(&mut self.is_done, true) {
            return Ok(());
        }
        if let Value::Object(whole) = whole {
            whole
                .into_iter()
                .filter(|(key, value)| !value.is_null() && (key != "arguments" || value != ""))
                .for_each(|(key, value)| self.value[key] = value);
        }
        let text_of = |key: &str| self.value[key].as_str().unwrap_or_default().to_owned();
        match self.value["type"].as_str() {
            Some("function_call") => {
                answer.call(text_of("call_id"), text_of("name"), self.value["arguments"].clone())?
            }
            Some("message") => self.finish_message(answer),
            // Reasoning with no content is dropped: the server would look for it in its own store.
            Some("reasoning")
                if self.value["encrypted_content"].is_string()
                    || self.value["content"][0].is_object() =>
            {
                let field = |key| (key, self.value[key].clone());
                let mut item = object([
                    field("type"),
                    field("id"),
                    field("encrypted_content"),
                    field("content"),
                ]);
                item["summary"] =
                    self.value["summary"].as_array().cloned().unwrap_or_default().into();
                answer.add_opaque(&OpaqueData::Block(item));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish_message(&mut self, answer: &mut Answer) {
        let parts = self.value["content"].as_array().map_or(&[][..], Vec::as_slice);
        if parts.iter().any(|part| part["type"] == "refusal") {
            answer.stop(Ending::Refused);
        }
        let text: String = parts.iter().filter_map(|part| part["text"].as_str()).collect();
        if !self.is_commentary() {
            return self.stream(text.get(self.streamed..).unwrap_or_default().to_owned(), answer);
        }
        let text = if text.is_empty() { take_text(&mut self.value, "text") } else { text };
        answer.add_opaque(&OpaqueData::Block(
            json!({ "role": "assistant", "content": text, "phase": "commentary" }),
        ));
        answer.commentary.push(text);
    }
}

fn usage_of(usage: &Value) -> Usage {
    Usage {
        input_tokens: tokens(&usage["input_tokens"]),
        output_tokens: tokens(&usage["output_tokens"]),
        cache_read_tokens: tokens(&usage["input_tokens_details"]["cached_tokens"]),
        cache_write_tokens: tokens(&usage["input_tokens_details"]["cache_write_tokens"]),
        reasoning_tokens: tokens(&usage["output_tokens_details"]["reasoning_tokens"]),
    }
}
