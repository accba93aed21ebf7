//! What each provider streams.

use serde_json::{Value, json};

use crate::support::server::Answer;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

use Format::{Anthropic, Chat, Gemini, Ollama, Responses};

pub(super) const ALL: [Format; 5] = [Chat, Responses, Anthropic, Gemini, Ollama];

pub(super) enum Ending {
    Answer,
    ToolCalls,
    TokenLimit,
}

impl Format {
    pub(super) fn model(self) -> &'static str {
        match self {
            Chat => "gpt-4.1",
            Responses => "gpt-5.5",
            Anthropic => "claude-sonnet-5-5",
            Gemini => "gemini-3-pro",
            Ollama => "ollama::qwen3",
        }
    }

    pub(super) fn events(self, events: impl IntoIterator<Item = Value>) -> String {
        let frame = |event: Value| match self {
            Chat | Gemini => format!("data: {event}\r\n\r\n"),
            Responses | Anthropic => {
                format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())
            }
            Ollama => format!("{event}\n"),
        };
        events.into_iter().map(frame).collect()
    }

    pub(super) fn text(self, text: &str) -> String {
        self.events([match self {
            Chat => json!({
                "choices": [{ "index": 0, "delta": { "content": text, "refusal": null } }],
            }),
            Responses => json!({
                "type": "response.output_text.delta",
                "output_index": 0,
                "delta": text,
            }),
            Anthropic => json!({
                "type": "content_block_delta",
                "index": 0,
                "delta": { "type": "text_delta", "text": text },
            }),
            Gemini => json!({
                "candidates": [{ "content": { "role": "model", "parts": [{ "text": text }] } }],
            }),
            Ollama => json!({ "message": { "role": "assistant", "content": text }, "done": false }),
        }])
    }

    /// Signed reasoning, in the formats that send it separately from the tool calls.
    pub(super) fn reasoning(self) -> String {
        self.events(match self {
            Responses => vec![json!({
                "type": "response.output_item.done", "output_index": 0,
                "item": {
                    "type": "reasoning", "id": "rs_1", "summary": [],
                    "encrypted_content": "U0lHTkVE",
                },
            })],
            Anthropic => vec![
                json!({
                    "type": "content_block_start",
                    "index": 0,
                    "content_block": { "type": "thinking", "thinking": "" },
                }),
                json!({
                    "type": "content_block_delta",
                    "index": 0,
                    "delta": { "type": "thinking_delta", "thinking": "Hm." },
                }),
                json!({
                    "type": "content_block_delta",
                    "index": 0,
                    "delta": { "type": "signature_delta", "signature": "U0lHTkVE" },
                }),
                json!({ "type": "content_block_stop", "index": 0 }),
                json!({
                    "type": "content_block_start",
                    "index": 1,
                    "content_block": { "type": "redacted_thinking", "data": "SElEREVO" },
                }),
                json!({ "type": "content_block_stop", "index": 1 }),
            ],
            Chat | Gemini | Ollama => vec![],
        })
    }

    /// Call number `n` of `read_resource`. Formats that stream arguments send them in two pieces.
    pub(super) fn read(self, n: usize, path: &str) -> String {
        let (id, name, arguments) = (format!("call_{n}"), "read_resource", json!({ "path": path }));
        let text = arguments.to_string();
        let (head, tail) = text.split_at(5);
        let delta =
            |call: Value| json!({ "choices": [{ "index": 0, "delta": { "tool_calls": [call] } }] });
        self.events(match self {
            Chat => vec![
                delta(json!({
                    "index": n,
                    "id": id,
                    "type": "function",
                    "function": { "name": name, "arguments": head },
                })),
                delta(json!({ "index": n, "function": { "arguments": tail } })),
            ],
            Responses => {
                let item = json!({
                    "type": "function_call",
                    "call_id": id,
                    "name": name,
                    "arguments": "",
                });
                let piece = |delta| {
                    json!({
                        "type": "response.function_call_arguments.delta",
                        "output_index": n + 1,
                        "delta": delta,
                    })
                };
                let added = json!({
                    "type": "response.output_item.added",
                    "output_index": n + 1,
                    "item": item,
                });
                vec![added, piece(head), piece(tail)]
            }
            Anthropic => {
                let block = json!({ "type": "tool_use", "id": id, "name": name, "input": {} });
                let piece = |json| {
                    json!({
                        "type": "content_block_delta",
                        "index": n + 2,
                        "delta": { "type": "input_json_delta", "partial_json": json },
                    })
                };
                let start = json!({
                    "type": "content_block_start",
                    "index": n + 2,
                    "content_block": block,
                });
                let stop = json!({ "type": "content_block_stop", "index": n + 2 });
                vec![start, piece(head), piece(tail), stop]
            }
            Gemini => {
                let mut part = json!({ "functionCall": { "name": name, "args": arguments } });
                if n == 0 {
                    part["thoughtSignature"] = json!("U0lHTkVE");
                }
                vec![json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] })]
            }
            Ollama => vec![json!({
                "message": {
                    "tool_calls": [{ "function": { "name": name, "arguments": arguments } }],
                },
                "done": false,
            })],
        })
    }

    /// The end of a step that used 7 input and 3 output tokens.
    pub(super) fn end(self, ending: Ending) -> String {
        let reason = match self {
            Chat => ["stop", "tool_calls", "length"],
            Responses => ["completed", "completed", "incomplete"],
            Anthropic => ["end_turn", "tool_use", "max_tokens"],
            Gemini => ["STOP", "STOP", "MAX_TOKENS"],
            Ollama => ["stop", "stop", "length"],
        }[ending as usize];
        let usage = json!({ "input_tokens": 7, "output_tokens": 3, "total_tokens": 10 });
        let events = self.events(match self {
            Chat => vec![
                json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }),
                json!({ "choices": [], "usage": { "prompt_tokens": 7, "completion_tokens": 3 } }),
            ],
            Responses => {
                let response = json!({
                    "id": "resp_1",
                    "status": reason,
                    "model": "m",
                    "output": [],
                    "usage": usage,
                });
                vec![json!({ "type": format!("response.{reason}"), "response": response })]
            }
            Anthropic => vec![
                json!({
                    "type": "message_delta",
                    "delta": { "stop_reason": reason },
                    "usage": usage,
                }),
                json!({ "type": "message_stop" }),
            ],
            Gemini => vec![json!({
                "candidates": [{ "finishReason": reason }],
                "usageMetadata": { "promptTokenCount": 7, "candidatesTokenCount": 3 },
            })],
            Ollama => vec![json!({
                "done": true,
                "done_reason": reason,
                "prompt_eval_count": 7,
                "eval_count": 3,
            })],
        });
        if self == Chat { events + "data: [DONE]\n\n" } else { events }
    }

    pub(crate) fn says(self, text: &str) -> Answer {
        Answer::Stream(self.text(text) + &self.end(Ending::Answer))
    }

    pub(crate) fn reads(self, path: &str) -> Answer {
        Answer::Stream(self.read(0, path) + &self.end(Ending::ToolCalls))
    }
}
