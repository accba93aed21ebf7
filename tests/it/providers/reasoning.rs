//! Reasoning is sent back unchanged, for as long as the provider accepts it.

use embed_skill::{Agent, Event, InMemory, Memory, Message, Output, SkillSet};
use serde_json::{Value, json};

use super::formats::Format::{Anthropic, Chat, Gemini, Ollama, Responses};
use super::formats::{Ending, Format};
use super::provider;
use crate::support::demo;
use crate::support::server::{Answer, Server};

/// The second request of a turn whose first answer is `events`, and then a call.
async fn request_after(format: Format, events: Vec<Value>) -> Value {
    let first = format.events(events) + &format.read(1, "a.md") + &format.end(Ending::ToolCalls);
    let server = Server::start([Answer::Stream(first), format.says("Done.")]).await;
    let agent = Agent::from_skill(&demo(&[("a.md", b"x")]), provider(format.model(), &server));
    agent.build().unwrap().call("Go").await.unwrap();
    server.received().remove(1).body
}

#[tokio::test]
async fn chat_reasoning_is_sent_back_in_its_original_field_and_form() {
    let detail = |text, signature| {
        json!({
            "reasoning_details": [
                { "type": "reasoning.text", "index": 0, "text": text, "signature": signature },
            ],
        })
    };
    let thinking = |text| {
        json!({
            "content": [{ "type": "thinking", "thinking": [{ "type": "text", "text": text }] }],
        })
    };
    let cases = [
        (
            [json!({ "reasoning_content": "H" }), json!({ "reasoning_content": "m" })],
            json!({ "reasoning_content": "Hm" }),
        ),
        (
            [json!({ "reasoning": "H" }), json!({ "reasoning": "m", "reasoning_content": null })],
            json!({ "reasoning": "Hm" }),
        ),
        ([detail("H", None), detail("m", Some("SEAL"))], detail("Hm", Some("SEAL"))),
        ([thinking("H"), thinking("m")], thinking("Hm")),
    ];
    for (deltas, mut expected) in cases {
        let events = deltas.map(|delta| json!({ "choices": [{ "delta": delta }] }));
        let mut sent = request_after(Chat, events.into()).await["messages"][2].take();
        expected.as_object_mut().unwrap().entry("content").or_insert(json!(""));
        sent.as_object_mut().unwrap().retain(|key, _| key != "role" && key != "tool_calls");
        assert_eq!(sent, expected);
    }
    let extra = json!({ "google": { "thought_signature": "SEAL" } });
    let call = json!({
        "index": 0,
        "id": "a",
        "function": { "name": "read_resource", "arguments": "{}" },
        "extra_content": extra,
    });
    let sent =
        request_after(Chat, vec![json!({ "choices": [{ "delta": { "tool_calls": [call] } }] })])
            .await;
    assert_eq!(sent["messages"][2]["tool_calls"][0]["extra_content"], extra);
}

#[tokio::test]
async fn commentary_is_sent_back_but_is_no_part_of_the_answer() {
    let message = |index, phase, text| {
        let item = json!({
            "type": "message",
            "id": phase,
            "phase": phase,
            "content": [{ "type": "output_text", "text": text }],
        });
        [
            json!({
                "type": "response.output_item.added",
                "output_index": index,
                "item": { "type": "message", "id": phase, "phase": phase },
            }),
            json!({
                "type": "response.output_text.delta",
                "output_index": index,
                "item_id": phase,
                "delta": text,
            }),
            json!({ "type": "response.output_item.done", "output_index": index, "item": item }),
        ]
    };
    let events =
        [message(0, "commentary", "Thinking."), message(1, "final_answer", "Yes.")].concat();
    let stream = Responses.events(events) + &Responses.end(Ending::Answer);
    let server = Server::start([Answer::Stream(stream), Responses.says("Bye.")]).await;
    let agent = agent_with_memory(Responses, &server, &InMemory::default(), "");

    let mut events = agent.call("Well?").thread("t").stream();
    assert_eq!(events.next().await.unwrap().unwrap(), Event::Commentary("Thinking.".into()));
    assert_eq!(crate::agent::summarise(events).await, ["Yes.", "usage 7+3", "finished Yes."]);
    agent.call("Thanks.").thread("t").await.unwrap();
    let said = |phase, text| json!({ "role": "assistant", "phase": phase, "content": text });
    assert_eq!(
        server.received()[1].body["input"].as_array().unwrap()[1..3],
        [said("commentary", "Thinking."), said("final_answer", "Yes.")]
    );
}

fn agent_with_memory(
    format: Format,
    server: &Server,
    memory: &InMemory,
    instructions: &str,
) -> Agent {
    Agent::from_instructions(instructions, provider(format.model(), server))
        .memory(memory.clone())
        .build()
        .unwrap()
}

/// What Claude binds a thinking block in message number `position` to.
fn expected_signature(request: &Value, position: usize) -> String {
    let mut prefix = request["messages"].as_array().unwrap()[..position].to_vec();
    for block in prefix.iter_mut().flat_map(|message| message["content"].as_array_mut().unwrap()) {
        block.as_object_mut().unwrap().remove("cache_control");
    }
    json!([request["system"], request["tools"], prefix]).to_string()
}

/// The signature of each thinking block, with the number of its message.
fn signatures(request: &Value) -> Vec<(usize, &str)> {
    let messages = request["messages"].as_array().unwrap().iter().enumerate();
    messages
        .filter_map(|(position, message)| {
            Some((position, message["content"][0]["signature"].as_str()?))
        })
        .collect()
}

/// A mock Claude that rejects a thinking block whose prefix has changed. If the request has tools,
/// its first answer activates `demo`.
async fn strict_claude() -> Server {
    Server::answering(|request| {
        let is_stale = |(position, signature)| signature != expected_signature(request, position);
        if signatures(request).into_iter().any(is_stale) {
            let message = "messages.1.content.0: Invalid `signature` in `thinking` block.";
            return Answer::Status(
                400,
                &[],
                json!({ "error": { "message": message } }).to_string(),
            );
        }
        let count = request["messages"].as_array().unwrap().len();
        let (block, reason) = match request.get("tools") {
            Some(_) if count == 1 => (
                json!({
                    "type": "tool_use",
                    "id": "a",
                    "name": "activate_skill",
                    "input": { "name": "demo" },
                }),
                "tool_use",
            ),
            _ => (json!({ "type": "text", "text": "{}" }), "end_turn"),
        };
        let thinking = json!({
            "type": "thinking",
            "thinking": "",
            "signature": expected_signature(request, count),
        });
        Answer::Stream(
            json!({
                "type": "message",
                "content": [thinking, block],
                "stop_reason": reason,
            })
            .to_string(),
        )
    })
    .await
}

fn blocks_sent(server: &Server) -> Vec<usize> {
    server.received().iter().map(|request| signatures(&request.body).len()).collect()
}

#[tokio::test]
async fn activating_a_skill_leaves_claudes_prefix_as_it_was() {
    let server = strict_claude().await;
    let builder =
        Agent::from_skills(&SkillSet::from(demo(&[])), provider(Anthropic.model(), &server));
    let agent = builder.memory(InMemory::default()).build().unwrap();
    for _ in 0..2 {
        agent.call("Sort").thread("t").await.unwrap();
    }
    assert_eq!(blocks_sent(&server), [0, 1, 2]);
}

#[tokio::test]
async fn thinking_is_left_out_while_its_prefix_is_different() {
    let (server, memory) = (strict_claude().await, InMemory::default());
    let agent = agent_with_memory(Anthropic, &server, &memory, "Old.");
    for output in [Output::Auto, Output::Json, Output::Auto] {
        agent.call("Hi").thread("t").output(output).await.unwrap();
    }
    for _ in 0..2 {
        agent_with_memory(Anthropic, &server, &memory, "New.")
            .call("Hi")
            .thread("t")
            .await
            .unwrap();
    }
    assert_eq!(blocks_sent(&server), [0, 0, 1, 0, 1]);
}

/// A memory with a step as version 0.1 stored it. Users have these: never edit them.
async fn stored_by_version_1(provider: &str, reasoning: Value) -> InMemory {
    let opaque = reasoning
        .as_array()
        .unwrap()
        .iter()
        .map(|data| json!({ "opaque": { "provider": provider, "data": data } }));
    let call = json!({ "tool_call": { "id": "call#read#0", "name": "read", "arguments": {} } });
    let parts =
        [json!({ "content": { "text": "Reading." } })].into_iter().chain(opaque).chain([call]);
    let result = json!({ "id": "call#read#0", "name": "read", "content": [], "is_error": false, "pin": null });
    let turn = json!([{ "user": [{ "text": "Go" }] }, { "assistant": Value::from_iter(parts) }, { "tool_results": [result] }]);
    let memory = InMemory::default();
    memory.append("t", serde_json::from_value::<Vec<Message>>(turn).unwrap()).await.unwrap();
    memory
}

#[tokio::test]
async fn reasoning_that_version_1_stored_is_replayed() {
    let redacted = json!({ "type": "redacted_thinking", "data": "R" });
    let cases = [
        (Chat, "openai", json!([{ "text": "Hm." }]), "/messages/1/reasoning_content", json!("Hm.")),
        (Ollama, "ollama", json!([{ "text": "Hm." }]), "/messages/1/thinking", json!("Hm.")),
        (
            Responses,
            "openai_resp",
            json!([{ "signature": "S" }, { "call_signatures": ["S"] }]),
            "/input/1",
            json!({ "type": "reasoning", "encrypted_content": "S", "summary": [] }),
        ),
        (
            Gemini,
            "gemini",
            json!([{ "signature": "S" }, { "call_signatures": ["S"] }]),
            "/contents/1/parts",
            json!([{ "text": "Reading." }, { "functionCall": { "name": "read", "args": {} }, "thoughtSignature": "S" }]),
        ),
        (
            Anthropic,
            "anthropic",
            json!([{ "signature": "S" }, { "text": "Hm." }, { "block": redacted }, { "call_signatures": ["S"] }]),
            "/messages/1/content",
            json!([
                { "type": "thinking", "thinking": "Hm.", "signature": "S" },
                redacted,
                { "type": "text", "text": "Reading." },
                { "type": "tool_use", "id": "call_read_0", "name": "read", "input": {} },
            ]),
        ),
    ];
    for (format, name, reasoning, pointer, expected) in cases {
        let server = Server::start([format.says("Hi")]).await;
        let memory = stored_by_version_1(name, reasoning).await;
        agent_with_memory(format, &server, &memory, "").call("And?").thread("t").await.unwrap();
        assert_eq!(server.received()[0].body.pointer(pointer), Some(&expected));
    }
}

#[tokio::test]
async fn rejected_thinking_costs_only_one_extra_request() {
    let server = strict_claude().await;
    let memory = stored_by_version_1("anthropic", json!([{ "signature": "from before" }])).await;
    for _ in 0..3 {
        agent_with_memory(Anthropic, &server, &memory, "").call("Hi").thread("t").await.unwrap();
    }
    assert_eq!(blocks_sent(&server), [1, 0, 1, 2]);
}

#[tokio::test]
async fn one_providers_reasoning_is_not_sent_to_another() {
    let (from, to) = (Format::Anthropic, Format::Responses);
    let first = Answer::Stream(from.reasoning() + &from.text("Hi.") + &from.end(Ending::Answer));
    let server = Server::start([first, to.says("Bye.")]).await;
    let memory = InMemory::default();
    for format in [from, to] {
        agent_with_memory(format, &server, &memory, "").call("Hi").thread("t").await.unwrap();
    }
    let sent = server.received()[1].body.to_string();
    assert!(sent.contains("Hi.") && !sent.contains("U0lHTkVE"), "{sent}");
}
