//! The settings of one request, with the gaps in genai's filled in.

use genai::adapter::AdapterKind::{Anthropic, Gemini, Ollama, OpenAIResp};
use genai::chat::{ChatOptions, ChatResponseFormat, JsonSpec, ReasoningEffort};
use serde_json::{Value, json};

use super::Provider;
use crate::{Output, Request};

pub(super) fn chat_options(provider: &Provider, request: Request<'_>) -> ChatOptions {
    let mut options = ChatOptions::default()
        .with_capture_usage(true)
        .with_capture_tool_calls(true)
        .with_capture_reasoning_content(captures_reasoning(provider))
        .with_stream_header_timeout(provider.idle_timeout)
        .with_stream_read_timeout(provider.idle_timeout);
    options.temperature = provider.temperature;
    options.max_tokens = provider.max_tokens;
    options.response_format = response_format(provider, request);
    options.extra_body = match provider.kind() {
        Gemini => gemini_config(provider, request.output, options.response_format.as_ref()),
        // genai would also ask for a summary, which OpenAI refuses to unverified organisations.
        OpenAIResp if captures_reasoning(provider) => {
            Some(match ReasoningEffort::from_model_name(provider.name()).0 {
                Some(ReasoningEffort::Zero) => json!({ "reasoning": { "effort": "none" } }),
                Some(effort) => json!({ "reasoning": { "effort": effort.as_keyword() } }),
                None => json!({ "reasoning": {} }),
            })
        }
        _ => None,
    };
    options
}

/// Reasoning has to be sent back with the tool results, or the next request is refused.
fn captures_reasoning(provider: &Provider) -> bool {
    match provider.kind() {
        // Its signatures are captured anyway. This would ask for thoughts, which some models refuse.
        Gemini => false,
        OpenAIResp => {
            !["gpt-3", "gpt-4", "chatgpt"].iter().any(|family| provider.name().starts_with(family))
        }
        _ => true,
    }
}

/// The provider's own way to enforce JSON, where it has one. The instructions ask for it anyway.
fn response_format(provider: &Provider, request: Request<'_>) -> Option<ChatResponseFormat> {
    let is_early_gemini = provider.kind() == Gemini
        && ["gemini-1", "gemini-2"].iter().any(|name| provider.name().starts_with(name));
    // The first refuses JSON together with tools, and the second could no longer call them.
    if (is_early_gemini || provider.kind() == Ollama) && !request.tools.is_empty() {
        return None;
    }
    match request.output {
        Output::Json if provider.kind() != Anthropic => Some(ChatResponseFormat::JsonMode),
        Output::Schema(output) if output.schema()["type"] != "object" => None,
        // genai passes no schema on to Ollama.
        Output::Schema(_) if provider.kind() == Ollama => Some(ChatResponseFormat::JsonMode),
        Output::Schema(output) if provider.kind() == Gemini || is_closed(output.schema()) => {
            Some(JsonSpec::new("answer", output.schema().clone()).into())
        }
        _ => None,
    }
}

/// Whether `schema` has no map and no "any value", which strict modes refuse or leave empty.
fn is_closed(schema: &Value) -> bool {
    let one = |key| schema.get(key).into_iter();
    let lists = ["anyOf", "oneOf", "allOf", "prefixItems"]
        .into_iter()
        .flat_map(one)
        .filter_map(Value::as_array)
        .flatten();
    let maps = ["properties", "$defs"]
        .into_iter()
        .flat_map(one)
        .filter_map(Value::as_object)
        .flat_map(|map| map.values());
    let is_map =
        one("additionalProperties").chain(one("patternProperties")).any(|more| *more != false);
    schema.is_object() && !is_map && lists.chain(maps).chain(one("items")).all(is_closed)
}

/// What genai cannot ask of Gemini. This replaces the whole `generationConfig`.
fn gemini_config(
    provider: &Provider,
    output: &Output,
    format: Option<&ChatResponseFormat>,
) -> Option<Value> {
    let mut config = match (output, format) {
        (Output::Image, _) => json!({ "responseModalities": ["TEXT", "IMAGE"] }),
        (Output::Audio, _) => json!({
            "responseModalities": ["AUDIO"],
            "speechConfig": { "voiceConfig": { "prebuiltVoiceConfig": { "voiceName": "Kore" } } },
        }),
        (_, Some(ChatResponseFormat::JsonMode)) => {
            json!({ "responseMimeType": "application/json" })
        }
        _ => return None,
    };
    if let Some(temperature) = provider.temperature {
        config["temperature"] = temperature.into();
    }
    if let Some(max_tokens) = provider.max_tokens {
        config["maxOutputTokens"] = max_tokens.into();
    }
    Some(json!({ "generationConfig": config }))
}
