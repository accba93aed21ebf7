//! Gemini's `generateContent`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::answer::{Answer, Ending};
use super::history::{self, Assistant, AssistantPart, Entry, Input};
use super::opaque::OpaqueData;
use super::{
    Decoder, Encoded, Format, Step, merge, object, schema, take, take_items, take_text, tokens,
};
use crate::providers::failure::Failure;
use crate::{Blob, Output, Usage};

const SIGNATURE: &str = "thoughtSignature";
/// Google's documented placeholder for a call that Gemini did not sign, such as another model's.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn encode(step: &Step<'_>) -> Encoded {
    let Step { provider, request, .. } = step;
    let model = provider.model.strip_prefix("models/").unwrap_or(&provider.model);
    let is_early = model.starts_with("gemini-1") || model.starts_with("gemini-2");

    let (mut contents, mut call_ids) = (Vec::new(), Vec::new());
    for entry in &step.history.entries {
        let (role, parts): (_, Value) = match entry {
            Entry::User(inputs) => ("user", inputs.iter().map(user_part).collect()),
            Entry::Assistant(reply) => {
                call_ids = reply
                    .calls()
                    .map(|(_, fields)| fields.get("functionCall").map(|call| call["id"].clone()))
                    .collect();
                ("model", model_parts(reply, !is_early))
            }
            Entry::Results(results) => {
                let part = |(position, (result, text)): (usize, &(&crate::ToolResult, String))| {
                    let id = call_ids.get(position).cloned().flatten();
                    let response =
                        json!({ (if result.is_error { "error" } else { "output" }): text });
                    let response = object([
                        ("id", id.into()),
                        ("name", result.name.as_str().into()),
                        ("response", response),
                    ]);
                    json!({ "functionResponse": response })
                };
                ("user", results.iter().enumerate().map(part).collect())
            }
        };
        contents.push(object([("role", role.into()), ("parts", parts)]));
    }
    let declaration = |tool: &crate::ToolSpec| {
        json!({
            "name": tool.name,
            "description": tool.description,
            "parametersJsonSchema": tool.schema,
        })
    };
    let declarations: Vec<Value> = request.tools.iter().map(declaration).collect();
    let body = object([
        (
            "systemInstruction",
            (!request.instructions.is_empty())
                .then(|| json!({ "parts": [{ "text": request.instructions }] }))
                .into(),
        ),
        ("contents", contents.into()),
        (
            "tools",
            (!declarations.is_empty())
                .then(|| json!([{ "functionDeclarations": declarations }]))
                .into(),
        ),
        ("generationConfig", generation_config(step, is_early)),
    ]);
    Encoded {
        path: format!("models/{model}:streamGenerateContent?alt=sse"),
        body,
        decoder: Box::new(GeminiDecoder),
    }
}

fn generation_config(step: &Step<'_>, is_early: bool) -> Value {
    let thinking = step.provider.reasoning_effort.as_deref().map(|effort| match effort {
        "none" => json!({ "thinkingBudget": 0 }),
        // Gemini 1 and 2 take a token budget instead of a level.
        "minimal" | "low" if is_early => json!({ "thinkingBudget": 1024 }),
        "medium" if is_early => json!({ "thinkingBudget": 8192 }),
        _ if is_early => json!({ "thinkingBudget": 24_576 }),
        _ => json!({ "thinkingLevel": effort.to_uppercase() }),
    });
    let mut config = object([
        ("temperature", step.provider.temperature.into()),
        ("maxOutputTokens", step.provider.max_tokens.into()),
        ("thinkingConfig", thinking.into()),
    ]);
    match (step.request.output, step.json_output()) {
        (Output::Image, _) => config["responseModalities"] = json!(["TEXT", "IMAGE"]),
        (Output::Audio, _) => {
            config["responseModalities"] = json!(["AUDIO"]);
            config["speechConfig"] =
                json!({ "voiceConfig": { "prebuiltVoiceConfig": { "voiceName": "Kore" } } });
        }
        // Gemini 1 and 2 reject JSON mode together with tools.
        _ if is_early && !step.request.tools.is_empty() => {}
        (_, Output::Json) => config["responseMimeType"] = "application/json".into(),
        (_, Output::Schema(output)) => {
            config["responseMimeType"] = "application/json".into();
            config["responseJsonSchema"] = schema::strict(output.schema(), Format::Gemini)
                .unwrap_or_else(|| output.schema().clone());
        }
        _ => {}
    }
    config
}

fn user_part(input: &Input<'_>) -> Value {
    match input {
        Input::Text(text) => json!({ "text": text }),
        Input::File(blob) => json!({
            "inlineData": { "mimeType": blob.media_type(), "data": history::base64(blob) },
        }),
    }
}

/// Encodes a model message. With `needs_signature`, the first call gets `NO_SIGNATURE` unless it
/// has a real signature.
fn model_parts(reply: &Assistant<'_>, mut needs_signature: bool) -> Value {
    let part = |(source, fields): &(AssistantPart<'_>, _)| {
        let mut part = match source {
            AssistantPart::Text(text) => json!({ "text": text }),
            AssistantPart::Call(call) => {
                json!({ "functionCall": { "name": call.name, "args": history::arguments(call) } })
            }
            AssistantPart::Block(part) => part.clone(),
        };
        if matches!(source, AssistantPart::Call(_)) && std::mem::take(&mut needs_signature) {
            part[SIGNATURE] = NO_SIGNATURE.into();
        }
        merge(&mut part, fields);
        part
    };
    reply.parts.iter().map(part).collect()
}

struct GeminiDecoder;

impl Decoder for GeminiDecoder {
    fn event(&mut self, mut event: Value, answer: &mut Answer) -> Result<(), Failure> {
        let usage = &event["usageMetadata"];
        if usage["promptTokenCount"].is_u64() {
            let reasoning_tokens = tokens(&usage["thoughtsTokenCount"]);
            answer.usage = Some(Usage {
                cache_read_tokens: tokens(&usage["cachedContentTokenCount"]),
                reasoning_tokens,
                ..Usage::new(
                    tokens(&usage["promptTokenCount"]),
                    tokens(&usage["candidatesTokenCount"]).saturating_add(reasoning_tokens),
                )
            });
        }
        if event["promptFeedback"]["blockReason"].is_string() {
            answer.stop(Ending::Refused);
        }
        let Some(mut candidate) = take_items(&mut event, "candidates").into_iter().next() else {
            return Ok(());
        };
        take_items(&mut take(&mut candidate, "content"), "parts")
            .into_iter()
            .try_for_each(|part| decode_part(part, answer))?;
        match candidate["finishReason"].as_str() {
            None | Some("" | "FINISH_REASON_UNSPECIFIED") => {}
            Some("STOP") => answer.stop(Ending::Answer),
            Some("MAX_TOKENS") => answer.stop(Ending::TokenLimit),
            Some(reason)
                if ["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"]
                    .iter()
                    .any(|filter| reason.ends_with(filter)) =>
            {
                answer.stop(Ending::Refused)
            }
            Some(reason) => answer.stop(Ending::Other(format!(
                "{reason:?} {}",
                candidate["finishMessage"].as_str().unwrap_or_default()
            ))),
        }
        Ok(())
    }

    fn end(&mut self, _: &mut Answer) -> Result<(), Failure> {
        Ok(())
    }
}

fn decode_part(mut part: Value, answer: &mut Answer) -> Result<(), Failure> {
    if part["thought"] == true {
        // This part summarises the thinking, and has to be sent back only if it is signed.
        if part[SIGNATURE].is_string() {
            answer.add_opaque(&OpaqueData::Block(part));
        }
        return Ok(());
    }
    if part[SIGNATURE].is_string() {
        answer.add_opaque(&OpaqueData::part_field(SIGNATURE, take(&mut part, SIGNATURE)));
    }
    answer.output(take_text(&mut part, "text"));
    if let mut call @ Value::Object(_) = take(&mut part, "functionCall") {
        // Only an id that Gemini gave is sent back.
        let id = take_text(&mut call, "id");
        if !id.is_empty() {
            answer.add_opaque(&OpaqueData::part_field("functionCall", json!({ "id": id })));
        }
        answer.call(id, take_text(&mut call, "name"), take(&mut call, "args"))?;
    }
    if let Some(file) = part.get("inlineData") {
        let bytes = file["data"].as_str().and_then(|data| BASE64_STANDARD.decode(data).ok());
        let (media_type, bytes) = file["mimeType"]
            .as_str()
            .zip(bytes)
            .ok_or_else(|| Failure::transient("a file in the answer is damaged"))?;
        answer.output(Blob::new(media_type, bytes));
    }
    Ok(())
}
