//! Anthropic Messages.
//!
//! Claude binds each thinking block to the system prompt, the tools and the messages before it, and
//! rejects the block if any of those has changed. So an answer records a fingerprint of its
//! request, and its blocks are sent back only while the request's prefix still matches.

use std::collections::HashMap;
use std::io;

use serde_json::{Value, json};

use super::answer::{Answer, Ending};
use super::history::{self, Assistant, AssistantPart, Entry, Input};
use super::opaque::OpaqueData;
use super::{
    Decoder, Encoded, Format, Step, append, array, fields, merge, object, schema, take, take_items,
    take_text, tokens,
};
use crate::providers::failure::Failure;
use crate::{Output, Usage};

pub(super) fn encode(step: &Step<'_>) -> Encoded {
    let Step { provider, request, .. } = step;
    let tool = |tool: &crate::ToolSpec| {
        json!({
            "name": tool.name,
            "description": tool.description,
            "input_schema": tool.schema,
        })
    };
    let tools = array(request.tools.iter().map(tool).collect());
    let mut prefix = Fingerprint::default();
    prefix.add(&request.instructions.into());
    prefix.add(&tools);

    let (mut messages, mut ids) = (Vec::new(), CallIds::default());
    for entry in &step.history.entries {
        let (role, content): (_, Value) = match entry {
            Entry::User(inputs) => ("user", inputs.iter().map(user_block).collect()),
            Entry::Assistant(reply) => ("assistant", assistant_blocks(reply, &prefix, &mut ids)),
            Entry::Results(results) => {
                let block = |(result, text): &(&crate::ToolResult, String)| {
                    object([
                        ("type", "tool_result".into()),
                        ("tool_use_id", ids.of_result(&result.id).into()),
                        ("content", text.as_str().into()),
                        ("is_error", result.is_error.then_some(true).into()),
                    ])
                };
                ("user", results.iter().map(block).collect())
            }
        };
        let message = object([("role", role.into()), ("content", content)]);
        prefix.add(&message);
        messages.push(message);
    }

    // One cache breakpoint covers the tools and the instructions, which all threads share. The
    // other covers this thread's messages.
    let cached = || json!({ "type": "ephemeral" });
    let system = (!request.instructions.is_empty()).then(
        || json!([{ "type": "text", "text": request.instructions, "cache_control": cached() }]),
    );
    if let Some(block) =
        messages.last_mut().and_then(|last| last["content"].as_array_mut()?.last_mut())
    {
        block["cache_control"] = cached();
    }
    let format = match step.json_output() {
        Output::Schema(output) => schema::strict(output.schema(), Format::Anthropic)
            .map(|schema| json!({ "type": "json_schema", "schema": schema })),
        _ => None,
    };
    let (thinking, effort) = match provider.reasoning_effort.as_deref() {
        None => (Value::Null, None),
        Some("none") => (json!({ "type": "disabled" }), None),
        effort => (json!({ "type": "adaptive" }), effort),
    };
    let output_config = (format.is_some() || effort.is_some())
        .then(|| object([("format", format.into()), ("effort", effort.into())]));
    let body = object([
        ("model", provider.model.as_str().into()),
        ("system", system.into()),
        ("messages", messages.into()),
        ("tools", tools),
        ("stream", true.into()),
        // This API requires `max_tokens`. Every current model supports 64,000.
        ("max_tokens", provider.max_tokens.unwrap_or(64_000).into()),
        ("temperature", provider.temperature.into()),
        ("thinking", thinking),
        ("output_config", output_config.into()),
    ]);
    let decoder =
        AnthropicDecoder { prefix: Some(prefix.text()), blocks: Vec::new(), usage: json!({}) };
    Encoded { path: "messages".into(), body, decoder: Box::new(decoder) }
}

fn user_block(input: &Input<'_>) -> Value {
    match input {
        Input::Text(text) => json!({ "type": "text", "text": text }),
        Input::File(blob) => {
            let kind = if blob.media_type().starts_with("image/") { "image" } else { "document" };
            json!({
                "type": kind,
                "source": {
                    "type": "base64",
                    "media_type": blob.media_type(),
                    "data": history::base64(blob),
                },
            })
        }
    }
}

fn assistant_blocks(reply: &Assistant<'_>, prefix: &Fingerprint, ids: &mut CallIds) -> Value {
    let still_holds = reply.prefix.as_ref().is_none_or(|bound| *bound == prefix.text());
    let block = |(part, _): &(AssistantPart<'_>, _)| match part {
        AssistantPart::Text(text) => Some(json!({ "type": "text", "text": text })),
        AssistantPart::Call(call) => Some(json!({
            "type": "tool_use",
            "id": ids.of_call(&call.id),
            "name": call.name,
            "input": history::arguments(call),
        })),
        AssistantPart::Block(block) => still_holds.then(|| block.clone()),
    };
    reply.parts.iter().filter_map(block).collect()
}

/// Rewrites tool call ids, which Anthropic needs to be unique in the conversation and to have only
/// letters, digits, `_` and `-`. Ids from other providers may break either rule.
#[derive(Default)]
struct CallIds {
    /// The id that was sent for the latest call with each original id.
    sent: HashMap<String, String>,
    /// How often each valid id has been asked for.
    uses: HashMap<String, usize>,
}

impl CallIds {
    fn of_call(&mut self, id: &str) -> String {
        let mut unique = valid_id(id);
        loop {
            let uses = self.uses.entry(unique.clone()).or_default();
            *uses += 1;
            if *uses == 1 {
                self.sent.insert(id.to_owned(), unique.clone());
                return unique;
            }
            unique = format!("{unique}-{uses}");
        }
    }

    fn of_result(&self, id: &str) -> String {
        self.sent.get(id).cloned().unwrap_or_else(|| valid_id(id))
    }
}

fn valid_id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// FNV-1a, which unlike the standard hasher is the same in every release.
struct Fingerprint(u64);

impl Default for Fingerprint {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Fingerprint {
    fn add(&mut self, value: &Value) {
        serde_json::to_writer(self, value).expect("writing to a hash cannot fail");
    }

    fn text(&self) -> String {
        format!("{:016x}", self.0)
    }
}

impl io::Write for Fingerprint {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = bytes
            .iter()
            .fold(self.0, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct AnthropicDecoder {
    /// The request's fingerprint, until it is stored with the first thinking block.
    prefix: Option<String>,
    /// The blocks that are open, each with its `index`.
    blocks: Vec<(Value, Value)>,
    /// The token counts so far. Later counts replace earlier ones.
    usage: Value,
}

/// Claude has one block open at a time, and llama.cpp one for each call.
const MAX_OPEN_BLOCKS: usize = 256;

impl Decoder for AnthropicDecoder {
    fn event(&mut self, mut event: Value, answer: &mut Answer) -> Result<(), Failure> {
        let index = take(&mut event, "index");
        let open = self.blocks.iter().rposition(|(known, _)| *known == index);
        match &*take_text(&mut event, "type") {
            "message_start" => self.count(&event["message"]["usage"], answer),
            "content_block_start" => {
                let displaced = open.or((self.blocks.len() == MAX_OPEN_BLOCKS).then_some(0));
                self.close(displaced, answer)?;
                self.open(index, take(&mut event, "content_block"), answer);
            }
            "content_block_delta" => {
                let mut delta = take(&mut event, "delta");
                answer.output(take_text(&mut delta, "text"));
                if let Some(position) = open.or(self.blocks.len().checked_sub(1)) {
                    for key in ["thinking", "signature", "partial_json"] {
                        delta[key]
                            .as_str()
                            .into_iter()
                            .for_each(|more| append(&mut self.blocks[position].1[key], more));
                    }
                }
            }
            "content_block_stop" => self.close(open, answer)?,
            "message_delta" => {
                self.count(&event["usage"], answer);
                event["delta"]["stop_reason"]
                    .as_str()
                    .into_iter()
                    .for_each(|reason| answer.stop(ending(reason)));
            }
            "message_stop" => {
                answer.is_closed = true;
                answer.ending.get_or_insert(Ending::Other("missing".into()));
            }
            "message" => {
                for block in take_items(&mut event, "content") {
                    self.open(Value::Null, block, answer);
                    self.end(answer)?;
                }
                self.count(&event["usage"], answer);
                answer.stop(event["stop_reason"].as_str().map_or(Ending::Answer, ending));
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, answer: &mut Answer) -> Result<(), Failure> {
        (0..self.blocks.len()).try_for_each(|_| self.close(Some(0), answer))
    }
}

impl AnthropicDecoder {
    fn open(&mut self, index: Value, mut block: Value, answer: &mut Answer) {
        if block["type"] == "text" {
            answer.output(take_text(&mut block, "text"));
        } else if block.is_object() {
            self.blocks.push((index, block));
        }
    }

    fn close(&mut self, position: Option<usize>, answer: &mut Answer) -> Result<(), Failure> {
        let Some((_, mut block)) = position.map(|position| self.blocks.remove(position)) else {
            return Ok(());
        };
        match block["type"].as_str() {
            Some("tool_use") => {
                let streamed = take_text(&mut block, "partial_json");
                let arguments =
                    if streamed.is_empty() { take(&mut block, "input") } else { streamed.into() };
                answer.call(
                    take_text(&mut block, "id"),
                    take_text(&mut block, "name"),
                    arguments,
                )?;
            }
            Some("thinking" | "redacted_thinking") => {
                self.prefix
                    .take()
                    .into_iter()
                    .for_each(|prefix| answer.add_opaque(&OpaqueData::Prefix(prefix)));
                answer.add_opaque(&OpaqueData::Block(block));
            }
            _ => {}
        }
        Ok(())
    }

    fn count(&mut self, usage: &Value, answer: &mut Answer) {
        let Some(usage) = usage.as_object() else { return };
        let counts = usage.iter().map(|(key, count)| (key.as_str(), count.clone()));
        merge(&mut self.usage, &fields(counts.collect()));
        let [uncached, read, written] =
            ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]
                .map(|key| tokens(&self.usage[key]));
        answer.usage = Some(Usage {
            input_tokens: uncached.saturating_add(read).saturating_add(written),
            output_tokens: tokens(&self.usage["output_tokens"]),
            cache_read_tokens: read,
            cache_write_tokens: written,
            reasoning_tokens: tokens(&self.usage["output_tokens_details"]["thinking_tokens"]),
        });
    }
}

fn ending(reason: &str) -> Ending {
    match reason {
        "end_turn" | "stop_sequence" => Ending::Answer,
        "tool_use" => Ending::Calls,
        "max_tokens" => Ending::TokenLimit,
        "model_context_window_exceeded" => Ending::ContextFull,
        "refusal" => Ending::Refused,
        _ => Ending::Other(format!("{reason:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::CallIds;

    #[test]
    fn call_ids_become_valid_and_unique_and_results_follow_them() {
        let mut ids = CallIds::default();
        let sent = ["a.b", "a:b", "a_b-2", "a.b"].map(|id| ids.of_call(id));
        assert_eq!(sent, ["a_b", "a_b-2", "a_b-2-2", "a_b-3"]);
        assert_eq!(["a:b", "a.b"].map(|id| ids.of_result(id)), ["a_b-2", "a_b-3"]);
    }
}
