//! What each provider is sent. The shapes are those of the providers' API references.

use std::sync::Mutex;

use embed_skill::{Agent, BoxError, Memory, Message, async_trait};
use serde_json::{Value, json};

use super::formats::{Ending, Format};
use super::{KEY, bare_agent, provider};
use crate::agent::summarise;
use crate::support::demo;
use crate::support::server::{Answer, Received, Server};

const PNG_BASE64: &str = "iVBORw0KGgoAAAANSUhEUg==";
const PDF_BASE64: &str = "JVBERi0x";
const PNG_NOTE: &str = r#""a.png" (image/png, 16 bytes)"#;
const PDF_NOTE: &str = r#""b.pdf" (application/pdf, 6 bytes)"#;
const ZIP_RESULT: &str = r#"[You cannot be shown "c.zip" (application/zip, 3 bytes).]"#;

/// Keeps messages as text, as a database would.
#[derive(Default)]
struct Stored(Mutex<Vec<String>>);

#[async_trait]
impl Memory for Stored {
    async fn load(&self, _: &str) -> Result<Vec<Message>, BoxError> {
        Ok(self.0.lock().unwrap().iter().map(|text| serde_json::from_str(text).unwrap()).collect())
    }

    async fn append(&self, _: &str, turn: Vec<Message>) -> Result<(), BoxError> {
        self.0.lock().unwrap().extend(turn.iter().map(|message| json!(message).to_string()));
        Ok(())
    }
}

/// A turn that reasons and reads three binary files, then a second turn. Returns the last request.
async fn converse(format: Format, history: &str) -> Received {
    let reads = String::from_iter(
        ["a.png", "b.pdf", "c.zip"].iter().enumerate().map(|(n, path)| format.read(n, path)),
    );
    let first = format.reasoning() + &reads + &format.end(Ending::ToolCalls);
    let second = format.text("A ") + &format.text("logo.") + &format.end(Ending::Answer);
    let server =
        Server::start([Answer::Stream(first), Answer::Stream(second), format.says("Bye.")]).await;
    let skill =
        demo(&[("a.png", crate::support::tree::PNG), ("b.pdf", b"%PDF-1"), ("c.zip", b"PK\0")]);
    let model = provider(format.model(), &server).temperature(0.5).max_tokens(100);
    let agent = Agent::from_skill(&skill, model).memory(Stored::default()).build().unwrap();

    let (started, ended) = (["start read_resource"; 3], ["end read_resource"; 3]);
    let expected =
        [&["usage 7+3"][..], &started, &ended, &["A ", "logo.", "usage 7+3", "finished A logo."]]
            .concat();
    assert_eq!(summarise(agent.call("Look.").thread("t").stream()).await, expected);
    assert_eq!(agent.call("Thanks.").thread("t").text().await.unwrap(), "Bye.");

    // What was sent within the turn is what is sent from memory.
    let [_, within, later] = server.received().try_into().ok().unwrap();
    let entries = |request: &Received| {
        let text = request.body[history].to_string();
        serde_json::from_str::<Vec<Value>>(
            &text
                .replace(r#""cache_control":{"type":"ephemeral"},"#, "")
                .replace(r#","cache_control":{"type":"ephemeral"}"#, ""),
        )
        .unwrap()
    };
    assert!(entries(&later).starts_with(&entries(&within)));
    later
}

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "path": { "type": "string", "description": "The file's path in the skill.", "enum": ["a.png", "b.pdf", "c.zip"] },
            "page": { "type": "integer", "minimum": 1, "description": "For a long file. The default is 1." },
        },
        "required": ["path"],
        "additionalProperties": false,
    })
}

const DESCRIPTION: &str =
    "Reads one of a skill's files. Call it when the instructions refer to a file.";

fn forwarding_note(note: &str) -> String {
    format!("[The next message holds {note}.]")
}

fn label(note: &str) -> String {
    format!("From the tool \"read_resource\": {note}")
}

#[tokio::test]
async fn the_openai_chat_request_has_the_documented_shape() {
    let Received { path, headers, body } = converse(Format::Chat, "messages").await;
    assert_eq!(
        (&*path, headers["authorization"].to_str().unwrap()),
        ("/v1/chat/completions", &*format!("Bearer {KEY}"))
    );
    let call = |id, path| {
        json!({
            "type": "function",
            "id": id,
            "function": { "name": "read_resource", "arguments": json!({ "path": path }).to_string() },
        })
    };
    let expected = json!({
        "model": "gpt-4.1", "stream": true, "stream_options": { "include_usage": true }, "temperature": 0.5, "max_tokens": 100,
        "tools": [{ "type": "function", "function": { "name": "read_resource", "description": DESCRIPTION, "parameters": schema() } }],
        "messages": [
            { "role": "system", "content": "Sort it by street." },
            { "role": "user", "content": "Look." },
            { "role": "assistant", "content": "", "tool_calls": [call("call_0", "a.png"), call("call_1", "b.pdf"), call("call_2", "c.zip")] },
            { "role": "tool", "tool_call_id": "call_0", "content": forwarding_note(PNG_NOTE) },
            { "role": "tool", "tool_call_id": "call_1", "content": forwarding_note(PDF_NOTE) },
            { "role": "tool", "tool_call_id": "call_2", "content": ZIP_RESULT },
            { "role": "user", "content": [
                { "type": "text", "text": label(PNG_NOTE) },
                { "type": "image_url", "image_url": { "url": format!("data:image/png;base64,{PNG_BASE64}") } },
                { "type": "text", "text": label(PDF_NOTE) },
                { "type": "file", "file": { "filename": "b.pdf", "file_data": format!("data:application/pdf;base64,{PDF_BASE64}") } },
            ] },
            { "role": "assistant", "content": "A logo." },
            { "role": "user", "content": "Thanks." },
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn the_openai_responses_request_has_the_documented_shape() {
    let Received { path, headers, body } = converse(Format::Responses, "input").await;
    assert_eq!(
        (&*path, headers["authorization"].to_str().unwrap()),
        ("/v1/responses", &*format!("Bearer {KEY}"))
    );
    let call = |id, path| {
        json!({
            "type": "function_call",
            "call_id": id,
            "name": "read_resource",
            "arguments": json!({ "path": path }).to_string(),
        })
    };
    let result = |id, output: &str| {
        json!({
            "type": "function_call_output",
            "call_id": id,
            "output": output,
        })
    };
    let expected = json!({
        "model": "gpt-5.5", "stream": true, "store": false, "temperature": 0.5, "max_output_tokens": 100,
        "instructions": "Sort it by street.", "include": ["reasoning.encrypted_content"],
        "tools": [{ "type": "function", "name": "read_resource", "description": DESCRIPTION, "parameters": schema(), "strict": false }],
        "input": [
            { "role": "user", "content": "Look." },
            { "type": "reasoning", "id": "rs_1", "encrypted_content": "U0lHTkVE", "summary": [] },
            call("call_0", "a.png"), call("call_1", "b.pdf"), call("call_2", "c.zip"),
            result("call_0", &forwarding_note(PNG_NOTE)), result("call_1", &forwarding_note(PDF_NOTE)), result("call_2", ZIP_RESULT),
            { "role": "user", "content": [
                { "type": "input_text", "text": label(PNG_NOTE) },
                { "type": "input_image", "detail": "auto", "image_url": format!("data:image/png;base64,{PNG_BASE64}") },
                { "type": "input_text", "text": label(PDF_NOTE) },
                { "type": "input_file", "filename": "b.pdf", "file_data": format!("data:application/pdf;base64,{PDF_BASE64}") },
            ] },
            { "role": "assistant", "content": "A logo." },
            { "role": "user", "content": "Thanks." },
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn the_anthropic_request_has_the_documented_shape() {
    let Received { path, headers, body } = converse(Format::Anthropic, "messages").await;
    assert_eq!(path, "/v1/messages");
    assert_eq!([&headers["x-api-key"], &headers["anthropic-version"]], [KEY, "2023-06-01"]);
    let call = |id, path| {
        json!({
            "type": "tool_use",
            "id": id,
            "name": "read_resource",
            "input": { "path": path },
        })
    };
    let result =
        |id, content: &str| json!({ "type": "tool_result", "tool_use_id": id, "content": content });
    let expected = json!({
        "model": "claude-sonnet-5-5", "stream": true, "temperature": 0.5, "max_tokens": 100,
        "system": [{ "type": "text", "text": "Sort it by street.", "cache_control": { "type": "ephemeral" } }],
        "tools": [{ "name": "read_resource", "description": DESCRIPTION, "input_schema": schema() }],
        "messages": [
            { "role": "user", "content": [{ "type": "text", "text": "Look." }] },
            { "role": "assistant", "content": [
                { "type": "thinking", "thinking": "Hm.", "signature": "U0lHTkVE" },
                { "type": "redacted_thinking", "data": "SElEREVO" },
                call("call_0", "a.png"), call("call_1", "b.pdf"), call("call_2", "c.zip"),
            ] },
            { "role": "user", "content": [result("call_0", &forwarding_note(PNG_NOTE)), result("call_1", &forwarding_note(PDF_NOTE)), result("call_2", ZIP_RESULT)] },
            { "role": "user", "content": [
                { "type": "text", "text": label(PNG_NOTE) },
                { "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": PNG_BASE64 } },
                { "type": "text", "text": label(PDF_NOTE) },
                { "type": "document", "source": { "type": "base64", "media_type": "application/pdf", "data": PDF_BASE64 } },
            ] },
            { "role": "assistant", "content": [{ "type": "text", "text": "A logo." }] },
            { "role": "user", "content": [{ "type": "text", "text": "Thanks.", "cache_control": { "type": "ephemeral" } }] },
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn the_gemini_request_has_the_documented_shape() {
    let Received { path, headers, body } = converse(Format::Gemini, "contents").await;
    assert_eq!(
        (&*path, headers["x-goog-api-key"].to_str().unwrap()),
        ("/v1/models/gemini-3-pro:streamGenerateContent?alt=sse", KEY)
    );
    let call = |path| json!({ "name": "read_resource", "args": { "path": path } });
    let result = |content: &str| {
        json!({
            "functionResponse": { "name": "read_resource", "response": { "output": content } },
        })
    };
    let expected = json!({
        "systemInstruction": { "parts": [{ "text": "Sort it by street." }] },
        "generationConfig": { "temperature": 0.5, "maxOutputTokens": 100 },
        "tools": [{ "functionDeclarations": [{ "name": "read_resource", "description": DESCRIPTION, "parametersJsonSchema": schema() }] }],
        "contents": [
            { "role": "user", "parts": [{ "text": "Look." }] },
            { "role": "model", "parts": [
                { "functionCall": call("a.png"), "thoughtSignature": "U0lHTkVE" },
                { "functionCall": call("b.pdf") },
                { "functionCall": call("c.zip") },
            ] },
            { "role": "user", "parts": [result(&forwarding_note(PNG_NOTE)), result(&forwarding_note(PDF_NOTE)), result(ZIP_RESULT)] },
            { "role": "user", "parts": [
                { "text": label(PNG_NOTE) },
                { "inlineData": { "mimeType": "image/png", "data": PNG_BASE64 } },
                { "text": label(PDF_NOTE) },
                { "inlineData": { "mimeType": "application/pdf", "data": PDF_BASE64 } },
            ] },
            { "role": "model", "parts": [{ "text": "A logo." }] },
            { "role": "user", "parts": [{ "text": "Thanks." }] },
        ],
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn ollama_gets_every_result_in_a_message_of_its_own() {
    let Received { path, body, .. } = converse(Format::Ollama, "messages").await;
    assert_eq!(path, "/v1/api/chat");
    assert_eq!([&body["truncate"], &body["shift"]], [false, false]);
    assert_eq!(body["options"], json!({ "num_ctx": 8192, "temperature": 0.5, "num_predict": 100 }));
    let result = |call: usize, text: &str| {
        let id = &body["messages"][2]["tool_calls"][call]["id"];
        json!({ "role": "tool", "content": text, "tool_name": "read_resource", "tool_call_id": id })
    };
    let expected = [
        result(0, &forwarding_note(PNG_NOTE)),
        result(1, &format!("[You cannot be shown {PDF_NOTE}.]")),
        result(2, ZIP_RESULT),
        json!({ "role": "user", "content": label(PNG_NOTE), "images": [PNG_BASE64] }),
    ];
    assert_eq!(body["messages"].as_array().unwrap()[3..7], expected);
}

#[tokio::test]
async fn ollama_is_given_a_context_that_fits() {
    let overflow = json!({ "error": "the input length exceeds the context length" }).to_string();
    let server =
        Server::start([Answer::Status(400, &[], overflow), Format::Ollama.says("Hi")]).await;
    bare_agent(provider("ollama::m", &server)).call("7 ".repeat(25_000)).await.unwrap();
    let sizes =
        server.received().into_iter().map(|request| request.body["options"]["num_ctx"].clone());
    assert_eq!(Vec::from_iter(sizes), [32_768, 65_536]);
}
