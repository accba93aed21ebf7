//! The shapes that real servers give their streams, and what each must decode to.

use std::collections::BTreeSet;

use embed_skill::{Finish, ModelError, Part, Provider, Usage};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::sample::Index;
use serde_json::{Value, json};

use super::formats::Format::{self, Anthropic, Chat, Gemini, Ollama, Responses};
use super::formats::{ALL, Ending};
use crate::support::assert_contains;
use crate::support::property::check;

const DONE: &str = "data: [DONE]\n\n";
const A: &str = r#"{"path":"a"}"#;
const B: &str = r#"{"path":"b"}"#;

fn decode(format: Format, pieces: &[&[u8]]) -> (Vec<Part>, Usage, Result<Finish, ModelError>) {
    Provider::new(format.model()).unwrap().base_url("http://127.0.0.1:1").__decode(pieces)
}

/// The text and the calls of the answer in `body`, whose calls must each have an id of their own.
fn summary(format: Format, body: &str) -> Result<String, ModelError> {
    let (parts, _, outcome) = decode(format, &[body.as_bytes()]);
    let mut ids = BTreeSet::from([""]);
    let words = parts.iter().filter_map(|part| match part {
        Part::Content(content) => content.as_text().map(str::to_owned),
        Part::ToolCall(call) => {
            assert!(ids.insert(&call.id), "{parts:?}");
            Some(format!("{}({})", call.name, call.arguments["path"].as_str().unwrap_or_default()))
        }
        _ => None,
    });
    let words = Vec::from_iter(words).join(" ");
    outcome.map(|finish| if finish == Finish::Complete { words } else { format!("{finish:?}") })
}

fn finish(reason: &str) -> String {
    Chat.events([json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })])
}

/// A Chat stream of pieces of calls, each `[index, id, name, arguments]`.
fn calls(pieces: Value) -> String {
    let event = |piece: &Value| {
        let call = json!({
            "index": piece[0],
            "id": piece[1],
            "function": { "name": piece[2], "arguments": piece[3] },
        });
        json!({ "choices": [{ "delta": { "tool_calls": [call] } }] })
    };
    Chat.events(pieces.as_array().unwrap().iter().map(event)) + &finish("tool_calls") + DONE
}

/// Streams that must decode, each with its expected [`summary`].
fn valid_streams() -> Vec<(Format, String, &'static str)> {
    let (head, tail) = A.split_at(5);
    let one_call = [
        json!([[1, "x", "f", A]]),
        json!([[-1, "x", "f", A]]),
        json!([[4_000_000_000_u64, "x", "f", A]]),
        json!([[null, null, "f", A]]),
        json!([[0, "", "f", { "path": "a" }]]),
        json!([[0, "x", "f", json!(A).to_string()]]),
        json!([[0, "x", "f", head], [0, "x", "f", tail], [0, "x", "f", ""]]),
        json!([[0, "x", "f", head], [0, "y", "", tail]]),
        json!([[0, "x", "f", head], [0, "y", "f", tail]]),
        json!([[0, "x", "f", head], [1, null, null, tail]]),
        json!([[null, "x", "f", head], [null, null, null, tail]]),
        json!([[0, "x", null, head], [0, null, "f", tail]]),
        json!([[0, "x", "f", "{}"], [0, null, null, head], [0, null, null, tail]]),
        json!([[0, "x", "f", head], [0, null, null, tail], [0, "x", "f", A]]),
        json!([[0, "x", "f", head], [0, null, null, A]]),
        json!([[0, "x", "f", A], [1, null, null, ""]]),
    ];
    let two_calls = [
        json!([[0, "x", "f", A], [0, "y", "f", B]]),
        json!([[0, "x", "f", A], [1, "x", "f", B]]),
        json!([[0, "x", "f", A], [0, "x", "f", B]]),
        json!([[0, "", "f", A], [0, "", "f", B]]),
        json!([[null, null, "f", A], [null, null, "f", B]]),
        json!([[0, null, "f", ""], [0, null, null, A], [0, null, "f", ""], [0, null, null, B]]),
        json!([[0, "x", "f", ""], [1, "y", "f", ""], [1, null, null, B], [0, null, null, A]]),
        json!([
            [null, "x", "f", ""],
            [null, "y", "f", ""],
            [null, "x", null, A],
            [null, "y", null, B]
        ]),
        json!([[0, "x", "f", head], [1, "x", "f", B], [0, "x", null, tail]]),
    ];
    let hi = Chat.text("Hi");
    let plain = json!({
        "choices": [{ "message": { "content": "Hi", "tool_calls": null } }],
        "error": null,
    });
    let says_hi = [
        hi.clone() + &finish("stop"),
        hi.clone() + DONE,
        hi.clone() + &finish("stop") + "data: {\"usa",
        hi.replace("\r\n\r\n", "\n") + DONE,
        hi.replace("\r\n", "\r").replace("data: ", "data:") + "data:[DONE]",
        hi.replace(':', ":\ndata: ").replacen("data:\ndata: ", "data:", 1) + DONE,
        format!(
            "\u{feff}: ping\n\n\n\nevent: ping\ndata: 1 pm\n\ndata:\n\nx-trace: 7\n{hi}{DONE}{hi}"
        ),
        plain.to_string(),
        format!("{plain:#}"),
    ];
    let call =
        json!({ "type": "function_call", "id": "fc", "call_id": "x", "name": "f", "arguments": A });
    let message =
        json!({ "type": "message", "content": [{ "type": "output_text", "text": "Hi" }] });
    let done = |item: &Value| {
        json!({
            "type": "response.output_item.done",
            "output_index": 0,
            "item": item,
        })
    };
    let completed =
        |output| json!({ "type": "response.completed", "response": { "output": output } });
    let other_call =
        json!({ "type": "function_call", "id": "fc", "call_id": "x", "name": "f", "arguments": B });
    let tool_use = json!({ "type": "tool_use", "id": "x", "name": "f", "input": { "path": "a" } });
    let gemini = json!({
        "candidates": [{
            "content": { "parts": [{ "text": "Hm", "thought": true }, { "text": "Hi" }] },
            "finishReason": "STOP",
        }],
    });

    let mut shapes = vec![
        (Chat, calls(json!([[0, "x", "rea", ""], [0, null, "d", A]])), "read(a)"),
        (Chat, calls(json!([[null, null, "f", ""], [null, null, "g", ""]])), "f() g()"),
        (Chat, hi.clone() + &finish("length") + &finish("") + &finish("stop"), "TokenLimit"),
        (Responses, Responses.events([completed(json!([message, call]))]), "Hi f(a)"),
        (Responses, Responses.text("H") + &Responses.events([done(&message), done(&call), done(&call), completed(json!([message, call]))]), "Hi f(a)"),
        (Responses, Responses.events([done(&call), done(&other_call), completed(json!([]))]), "f(a) f(b)"),
        (Responses, format!("{:#}", json!({ "status": "completed", "error": null, "output": [message] })), "Hi"),
        (Anthropic, json!({ "type": "message", "content": [tool_use, tool_use], "stop_reason": "tool_use" }).to_string(), "f(a) f(a)"),
        (Gemini, format!("{:#}", json!([gemini])), "Hi"),
    ];
    shapes.extend(one_call.map(|pieces| (Chat, calls(pieces), "f(a)")));
    shapes.extend(two_calls.map(|pieces| (Chat, calls(pieces), "f(a) f(b)")));
    shapes.extend(says_hi.map(|body| (Chat, body, "Hi")));
    shapes.extend(ALL.map(|format| {
        let body = format.reasoning()
            + &format.text("Grüße")
            + &format.read(0, "a")
            + &format.read(1, "b");
        (format, body + &format.end(Ending::ToolCalls), "Grüße read_resource(a) read_resource(b)")
    }));
    shapes
}

/// Streams that must fail, each with a part of the expected error message.
fn failing_streams() -> Vec<(Format, String, &'static str)> {
    let after_text = |format: Format, text: &str| {
        (format, format.text("Half") + text + &format.end(Ending::Answer), "died")
    };
    let in_chat = |event: Value| after_text(Chat, &Chat.events([event]));
    let failed =
        json!({ "type": "response.failed", "response": { "error": { "message": "died" } } });
    let mut shapes = vec![
        in_chat(json!({ "error": "died" })),
        in_chat(json!({ "object": "error", "message": "died", "code": 500 })),
        in_chat(json!({ "choices": [{ "delta": {}, "error": { "message": "died" } }] })),
        in_chat(json!({ "detail": "died" })),
        in_chat(json!({ "base_resp": { "status_code": 1002, "status_msg": "died" } })),
        in_chat(json!({ "choices": [{ "delta": {}, "finish_reason": "died" }] })),
        after_text(Chat, "event: error\ndata: died\n\n"),
        after_text(Chat, "error: {\"message\": \"died\"}\n\n"),
        after_text(Chat, "data: {died}\n\n"),
        after_text(Gemini, &format!("{:#}\n", json!({ "error": { "message": "died" } }))),
        after_text(Responses, &Responses.events([failed])),
        after_text(Responses, &Responses.events([json!({ "type": "error", "message": "died" })])),
        after_text(Ollama, "{\"error\":\"died\"}\n"),
        (Chat, Chat.text("Half") + "data: {\"choices\":[\n\n" + DONE, "cut off"),
        (Chat, "<html>\n<h1>Log in</h1>\n</html>".into(), "Log in"),
        (Chat, r#"{"status": "died"}"#.into(), "died"),
        (Chat, Chat.text("Half") + &finish("tool_calls"), "sent no call"),
        (Chat, calls(json!([[0, "x", null, A]])), "no name"),
        (Anthropic, Anthropic.text("Half") + &Anthropic.end(Ending::ToolCalls), "sent no call"),
        (
            Anthropic,
            Anthropic.text("Half") + &Anthropic.events([json!({ "type": "message_stop" })]),
            "missing",
        ),
    ];
    shapes.extend(
        ALL.map(|format| (format, format.reasoning() + &format.end(Ending::Answer), "is empty")),
    );
    shapes.extend(ALL.map(|format| (format, format.read(0, "a"), "connection closed")));
    shapes
}

#[test]
fn valid_streams_decode_without_losing_or_repeating_text_or_calls() {
    for (format, body, expected) in valid_streams() {
        assert_eq!(summary(format, &body).as_deref(), Ok(expected), "{body}");
    }
}

#[test]
fn a_failed_stream_is_an_error_with_the_servers_message() {
    for (format, body, words) in failing_streams() {
        assert_contains(summary(format, &body).expect_err(&body), words);
    }
}

#[test]
fn the_result_is_the_same_however_the_bytes_are_split() {
    for (format, body, _) in valid_streams().into_iter().chain(failing_streams()) {
        let (body, whole) = (body.as_bytes(), decode(format, &[body.as_bytes()]));
        assert_eq!(decode(format, &Vec::from_iter(body.chunks(1))), whole);
        check(20, vec(any::<Index>(), 1..8), |cuts| {
            let cuts = BTreeSet::from_iter(
                cuts.iter().map(|cut| cut.index(body.len())).chain([0, body.len()]),
            );
            let pieces = Vec::from_iter(
                cuts.iter().zip(cuts.iter().skip(1)).map(|(start, end)| &body[*start..*end]),
            );
            assert_eq!(decode(format, &pieces), whole);
        });
    }
}

#[test]
fn a_large_event_and_long_arguments_are_not_copied_again_for_each_piece() {
    let pieces =
        [json!([0, "x", "f", "{\"path\":\""])]
            .into_iter()
            .chain(vec![json!([0, "x", "f", "{}"]); 5000]);
    let long = calls(pieces.chain([json!([0, null, null, "\"}"])]).collect());
    for body in [Chat.text(&"x".repeat(6_000_000)) + DONE, long] {
        let counted = allocation_counter::measure(|| {
            let (parts, _, outcome) = decode(Chat, &Vec::from_iter(body.as_bytes().chunks(1000)));
            assert_eq!((parts.len(), outcome), (1, Ok(Finish::Complete)));
        });
        assert!(counted.bytes_total < 50 * body.len() as u64, "{}", counted.bytes_total);
    }
}

#[test]
fn usage_counts_cache_and_reasoning_tokens() {
    let ends = [
        (
            Chat,
            json!({ "choices": [{ "finish_reason": "stop" }], "usage": { "prompt_tokens": 10, "completion_tokens": 5,
            "prompt_tokens_details": { "cached_tokens": 6, "cache_write_tokens": 3 }, "completion_tokens_details": { "reasoning_tokens": 2 } } }),
            3,
        ),
        (
            Responses,
            json!({ "type": "response.completed", "response": { "usage": { "input_tokens": 10, "output_tokens": 5,
            "input_tokens_details": { "cached_tokens": 6, "cache_write_tokens": 3 }, "output_tokens_details": { "reasoning_tokens": 2 } } } }),
            3,
        ),
        (
            Anthropic,
            json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "input_tokens": 1, "output_tokens": 5,
            "cache_read_input_tokens": 6, "cache_creation_input_tokens": 3, "output_tokens_details": { "thinking_tokens": 2 } } }),
            3,
        ),
        (
            Gemini,
            json!({ "candidates": [{ "finishReason": "STOP" }], "usageMetadata": { "promptTokenCount": 10, "candidatesTokenCount": 3,
            "cachedContentTokenCount": 6, "thoughtsTokenCount": 2 } }),
            0,
        ),
    ];
    for (format, end, written) in ends {
        let (_, usage, _) =
            decode(format, &[(format.text("Hi") + &format.events([end])).as_bytes()]);
        let Usage {
            input_tokens,
            output_tokens,
            cache_read_tokens,
            cache_write_tokens,
            reasoning_tokens,
            ..
        } = usage;
        assert_eq!(
            [input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens],
            [10, 5, 6, written, 2]
        );
    }
}
