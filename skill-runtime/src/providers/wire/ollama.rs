//! Ollama's own chat API. Unlike its OpenAI one, this can set the size of the context.

use serde_json::{Value, json};

use super::answer::{Answer, Ending};
use super::history::{self, Entry};
use super::opaque::OpaqueData;
use super::{
    Decoder, Encoded, Step, array, chat, fields, merge, object, take, take_items, take_text, tokens,
};
use crate::providers::failure::Failure;
use crate::{Blob, Output, Usage};

const MIN_CONTEXT_TOKENS: usize = 8192;
/// The room that is left for the answer, unless `max_tokens` is set.
const ANSWER_TOKENS: usize = 4096;

pub(super) fn encode(step: &Step<'_>) -> Encoded {
    let Step { provider, request, .. } = step;
    let tools = chat::tools(step);
    let (mut bytes, mut images) = (request.instructions.len() + tools.to_string().len(), 0);
    let mut messages = Vec::from_iter(chat::system_message(step));
    for entry in &step.history.entries {
        match entry {
            Entry::User(inputs) => {
                let (text, files) = history::split(inputs);
                (bytes, images) = (bytes + text.len(), images + files.len());
                let files =
                    array(files.into_iter().map(|blob| history::base64(blob).into()).collect());
                messages.push(object([
                    ("role", "user".into()),
                    ("content", text.into()),
                    ("images", files),
                ]));
            }
            Entry::Assistant(reply) => {
                let calls = reply.calls().map(|(call, _)| {
                    json!({
                        "id": call.id,
                        "function": { "name": call.name, "arguments": history::arguments(call) },
                    })
                });
                let mut message = object([
                    ("role", "assistant".into()),
                    ("content", reply.text().into()),
                    ("tool_calls", array(calls.collect())),
                ]);
                merge(&mut message, &reply.fields);
                bytes += message.to_string().len();
                messages.push(message);
            }
            Entry::Results(results) => {
                for (result, text) in results {
                    bytes += text.len();
                    messages.push(json!({
                        "role": "tool",
                        "content": text,
                        "tool_name": result.name,
                        "tool_call_id": result.id,
                    }));
                }
            }
        }
    }
    // Ollama reloads the model whenever the context size changes, so the size grows by doubling.
    let bytes_per_token = if step.fallbacks.large_context { 1 } else { 3 };
    let needed = bytes / bytes_per_token
        + images * Blob::IMAGE_TOKENS
        + provider.max_tokens.map_or(ANSWER_TOKENS, |limit| limit as usize);
    let context = needed.next_power_of_two().max(MIN_CONTEXT_TOKENS);
    let format = match step.json_output() {
        // A model that is constrained to JSON cannot call tools.
        _ if !request.tools.is_empty() => Value::Null,
        Output::Json => "json".into(),
        Output::Schema(output) => output.schema().clone(),
        _ => Value::Null,
    };
    let think = provider
        .reasoning_effort
        .as_deref()
        .map(|effort| if effort == "none" { json!(false) } else { json!(effort) });
    let body = object([
        ("model", provider.model.as_str().into()),
        ("messages", messages.into()),
        ("tools", tools),
        ("stream", true.into()),
        // By default, Ollama silently drops whatever does not fit in the context.
        ("truncate", false.into()),
        ("shift", false.into()),
        (
            "options",
            object([
                ("num_ctx", context.into()),
                ("temperature", provider.temperature.into()),
                ("num_predict", provider.max_tokens.into()),
            ]),
        ),
        ("format", format),
        ("think", think.into()),
    ]);
    Encoded { path: "api/chat".into(), body, decoder: Box::<OllamaDecoder>::default() }
}

#[derive(Default)]
struct OllamaDecoder {
    thinking: String,
}

impl Decoder for OllamaDecoder {
    fn event(&mut self, mut event: Value, answer: &mut Answer) -> Result<(), Failure> {
        let mut message = take(&mut event, "message");
        self.thinking += &take_text(&mut message, "thinking");
        answer.output(take_text(&mut message, "content"));
        for mut call in take_items(&mut message, "tool_calls") {
            let mut function = take(&mut call, "function");
            answer.call(
                take_text(&mut call, "id"),
                take_text(&mut function, "name"),
                take(&mut function, "arguments"),
            )?;
        }
        if event["done"] == true {
            answer.is_closed = true;
            answer.usage =
                Some(Usage::new(tokens(&event["prompt_eval_count"]), tokens(&event["eval_count"])));
            answer.stop(match event["done_reason"].as_str() {
                None | Some("" | "stop") => Ending::Answer,
                Some("length") => Ending::TokenLimit,
                Some(reason) => Ending::Other(format!("{reason:?}")),
            });
        }
        Ok(())
    }

    fn end(&mut self, answer: &mut Answer) -> Result<(), Failure> {
        if !self.thinking.is_empty() {
            let thinking = std::mem::take(&mut self.thinking);
            answer.add_opaque(&OpaqueData::MessageFields(fields(vec![(
                "thinking",
                thinking.into(),
            )])));
        }
        Ok(())
    }
}
