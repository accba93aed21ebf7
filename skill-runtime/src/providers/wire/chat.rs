//! OpenAI Chat Completions, which most other services speak too.

use serde_json::{Map, Value, json};

use super::answer::{Answer, Ending};
use super::calls::Calls;
use super::history::{self, Assistant, Entry, Input};
use super::opaque::OpaqueData;
use super::{
    Decoder, Encoded, Format, Step, append, array, merge, object, schema, take, take_items,
    take_text, tokens,
};
use crate::providers::failure::Failure;
use crate::providers::services::is_reasoning_gpt;
use crate::{Output, Usage};

/// The fields in which servers stream reasoning. Each server expects it back in the same field.
const REASONING_FIELDS: [&str; 4] =
    ["reasoning_content", "reasoning", "reasoning_text", "reasoning_opaque"];

pub(super) fn encode(step: &Step<'_>) -> Encoded {
    let provider = step.provider;
    let mut messages = Vec::from_iter(system_message(step));
    for entry in &step.history.entries {
        match entry {
            Entry::User(inputs) => {
                messages.push(object([("role", "user".into()), ("content", user_content(inputs))]));
            }
            Entry::Assistant(reply) => messages.push(assistant(reply)),
            Entry::Results(results) => messages.extend(results.iter().map(|(result, text)| {
            json!({ "role": "tool", "tool_call_id": result.id, "content": text })
            })),
        }
    }
    let response_format = match step.json_output() {
        Output::Json => json!({ "type": "json_object" }),
        Output::Schema(output) => schema::strict(output.schema(), Format::Chat)
            .map(|schema| {
                json!({
                    "type": "json_schema",
                    "json_schema": { "name": "answer", "strict": true, "schema": schema },
                })
            })
            .into(),
        _ => Value::Null,
    };
    // OpenAI's reasoning models reject `max_tokens`, but many other servers know only that name.
    let limit =
        if is_reasoning_gpt(&provider.model) { "max_completion_tokens" } else { "max_tokens" };
    let is_routed_claude =
        provider.service.prefix == "open_router" && provider.model.starts_with("anthropic/");
    let body = object([
        ("model", provider.model.as_str().into()),
        ("messages", messages.into()),
        ("tools", tools(step)),
        ("stream", true.into()),
        // Mistral rejects `stream_options`, and reports usage without it.
        (
            "stream_options",
            (provider.service.prefix != "mistral").then(|| json!({ "include_usage": true })).into(),
        ),
        ("temperature", provider.temperature.into()),
        (limit, provider.max_tokens.into()),
        ("reasoning_effort", provider.reasoning_effort.as_deref().into()),
        ("response_format", response_format),
        ("cache_control", is_routed_claude.then(|| json!({ "type": "ephemeral" })).into()),
    ]);
    Encoded { path: "chat/completions".into(), body, decoder: Box::<ChatDecoder>::default() }
}

/// The instructions as the first message, if there are any. Ollama uses the same format.
pub(super) fn system_message(step: &Step<'_>) -> Option<Value> {
    let instructions = step.request.instructions;
    (!instructions.is_empty()).then(|| json!({ "role": "system", "content": instructions }))
}

/// The request's tool definitions. Ollama uses the same format.
pub(super) fn tools(step: &Step<'_>) -> Value {
    let tool = |tool: &crate::ToolSpec| {
        json!({
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.schema,
            },
        })
    };
    array(step.request.tools.iter().map(tool).collect())
}

fn user_content(inputs: &[Input<'_>]) -> Value {
    let part = |input: &Input<'_>| match input {
        Input::Text(text) => json!({ "type": "text", "text": text }),
        Input::File(blob) => match blob.media_type().split_once('/') {
            Some(("image", _)) => {
                json!({ "type": "image_url", "image_url": { "url": history::data_url(blob) } })
            }
            Some(("audio", kind)) => {
                let format = if kind == "mpeg" { "mp3" } else { kind };
                json!({
                    "type": "input_audio",
                    "input_audio": { "data": history::base64(blob), "format": format },
                })
            }
            _ => json!({
                "type": "file",
                "file": {
                    "filename": history::file_name(blob),
                    "file_data": history::data_url(blob),
                },
            }),
        },
    };
    // Some servers accept only a string, so an array is sent only if there are files.
    match history::split(inputs) {
        (text, files) if files.is_empty() => text.into(),
        _ => inputs.iter().map(part).collect(),
    }
}

fn assistant(reply: &Assistant<'_>) -> Value {
    let calls = reply.calls().map(|(call, fields)| {
        let function = object([
            ("name", call.name.as_str().into()),
            ("arguments", history::arguments(call).to_string().into()),
        ]);
        let mut call = object([
            ("type", "function".into()),
            ("id", call.id.as_str().into()),
            ("function", function),
        ]);
        merge(&mut call, fields);
        call
    });
    let mut message = object([
        ("role", "assistant".into()),
        ("content", reply.text().into()),
        ("tool_calls", array(calls.collect())),
    ]);
    merge(&mut message, &reply.fields);
    // Mistral's reasoning makes `content` an array, so the text is appended as another part.
    if let Value::Array(parts) = &mut message["content"] {
        parts.extend(
            Some(reply.text())
                .filter(|text| !text.is_empty())
                .map(|text| json!({ "type": "text", "text": text })),
        );
    }
    message
}

#[derive(Default)]
struct ChatDecoder {
    calls: Calls,
    /// The reasoning, as fields of the message.
    fields: Map<String, Value>,
    has_deltas: bool,
}

impl Decoder for ChatDecoder {
    fn event(&mut self, mut event: Value, answer: &mut Answer) -> Result<(), Failure> {
        if let Some(usage) =
            [&event["usage"], &event["x_groq"]["usage"]].into_iter().find(|usage| usage.is_object())
        {
            answer.usage = Some(usage_of(usage));
        }
        let Some(choice) = event.get_mut("choices").and_then(|choices| choices.get_mut(0)) else {
            return Ok(());
        };
        match (take(choice, "delta"), take(choice, "message")) {
            (delta @ Value::Object(_), _) => {
                self.has_deltas = true;
                self.delta(delta, answer);
            }
            // After deltas, a whole message only repeats them.
            (_, message @ Value::Object(_)) if !self.has_deltas => {
                self.delta(message, answer);
                answer.stop(Ending::Answer);
            }
            _ => {}
        }
        if let Some(reason) =
            choice["finish_reason"].as_str().filter(|reason| !matches!(*reason, "" | "null"))
        {
            answer.stop(ending(reason));
        }
        Ok(())
    }

    fn end(&mut self, answer: &mut Answer) -> Result<(), Failure> {
        if !self.fields.is_empty() {
            answer.add_opaque(&OpaqueData::MessageFields(std::mem::take(&mut self.fields)));
        }
        self.calls.end(answer)
    }
}

impl ChatDecoder {
    fn delta(&mut self, delta: Value, answer: &mut Answer) {
        let Value::Object(delta) = delta else { return };
        for (key, value) in delta {
            match (key.as_str(), value) {
                ("content", Value::String(text)) => answer.output(text),
                ("content", Value::Array(parts)) => {
                    parts.into_iter().for_each(|part| self.content_part(part, answer))
                }
                ("refusal", Value::String(text)) if !text.is_empty() => {
                    answer.stop(Ending::Refused)
                }
                ("tool_calls", Value::Array(pieces)) => {
                    pieces.into_iter().for_each(|piece| self.calls.add(piece))
                }
                ("function_call", function @ Value::Object(_)) => {
                    self.calls.add(object([("function", function)]))
                }
                ("reasoning_details", Value::Array(details)) => {
                    details.into_iter().for_each(|detail| self.detail(detail))
                }
                ("extra_content", Value::Object(extra)) => {
                    merge(self.fields.entry(key).or_insert(Value::Null), &extra)
                }
                (name, Value::String(text)) if REASONING_FIELDS.contains(&name) => {
                    append(self.fields.entry(key).or_insert(Value::Null), &text)
                }
                _ => {}
            }
        }
    }

    fn content_part(&mut self, mut part: Value, answer: &mut Answer) {
        if part["type"] != "thinking" {
            return answer.output(take_text(&mut part, "text"));
        }
        let empty =
            || json!([{ "type": "thinking", "thinking": [{ "type": "text", "text": "" }] }]);
        let thinking =
            &mut self.fields.entry("content").or_insert_with(empty)[0]["thinking"][0]["text"];
        take_items(&mut part, "thinking")
            .iter()
            .for_each(|piece| append(thinking, piece["text"].as_str().unwrap_or_default()));
    }

    /// OpenRouter streams each entry of `reasoning_details` in pieces, and its signature last.
    fn detail(&mut self, detail: Value) {
        let (Value::Array(details), Value::Object(piece)) =
            (self.fields.entry("reasoning_details").or_insert(json!([])), detail)
        else {
            return;
        };
        let is_continued = |last: &&mut Value| {
            let is_signed =
                last["signature"].as_str().is_some_and(|signature| !signature.is_empty());
            !is_signed
                && !piece.contains_key("data")
                && ["type", "index"].iter().all(|key| last.get(key) == piece.get(*key))
        };
        let Some(last) = details.last_mut().filter(is_continued) else {
            return details.push(piece.into());
        };
        for (key, value) in piece {
            match (key.as_str(), value) {
                ("text" | "summary", Value::String(more)) => append(&mut last[key], &more),
                (_, Value::Null) => {}
                (_, value) => last[key] = value,
            }
        }
    }
}

fn ending(reason: &str) -> Ending {
    match &*reason.to_ascii_lowercase() {
        "stop" | "stop_sequence" | "eos" | "eos_token" | "end" | "end_turn" | "complete"
        | "completed" => Ending::Answer,
        "tool_calls" | "tool_call" | "tool_use" | "function_call" => Ending::Calls,
        "length" | "max_tokens" => Ending::TokenLimit,
        "model_length" | "model_context_window_exceeded" => Ending::ContextFull,
        "content_filter" | "safety" | "sensitive" | "refusal" => Ending::Refused,
        _ => Ending::Other(format!("{reason:?}")),
    }
}

fn usage_of(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    Usage {
        input_tokens: tokens(&usage["prompt_tokens"]),
        output_tokens: tokens(&usage["completion_tokens"]),
        cache_read_tokens: tokens(&details["cached_tokens"])
            .max(tokens(&usage["prompt_cache_hit_tokens"])),
        cache_write_tokens: tokens(&details["cache_write_tokens"]),
        reasoning_tokens: tokens(&usage["completion_tokens_details"]["reasoning_tokens"]),
    }
}
