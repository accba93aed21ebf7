use std::collections::BTreeSet;
use std::sync::Arc;

use embed_skill::{
    Agent, AgentError, BoxError, Finish, FnTool, InMemory, Memory, Message, ModelError,
    ModelErrorKind, Output, Part, ScriptedModel, async_trait,
};
use serde_json::json;

use super::{NoArgs, calls, says};

/// The text of a user's or a model's message, or else "call" or "result".
fn label(message: &Message) -> String {
    match message {
        Message::User(content) => content[0].as_text().unwrap().to_owned(),
        Message::Assistant(parts) => match &parts[0] {
            Part::Content(content) => content.as_text().unwrap().to_owned(),
            _ => "call".to_owned(),
        },
        _ => "result".to_owned(),
    }
}

async fn history(memory: &InMemory, thread: &str) -> Vec<String> {
    memory.load(thread).await.unwrap().iter().map(label).collect()
}

/// Takes two steps to echo each question, and lets other tasks run in between.
fn echo(memory: &InMemory) -> Agent {
    let model = ScriptedModel::from_fn(|request| match request.messages {
        [.., question, _, Message::ToolResults(_)] => says(&format!("re {}", label(question))),
        _ => calls("pause", json!({})),
    });
    let pause = FnTool::new("pause", "", |NoArgs {}| async {
        tokio::task::yield_now().await;
        Ok("")
    });
    Agent::from_instructions("", model).tool(pause).memory(memory.clone()).build().unwrap()
}

#[tokio::test]
async fn there_is_no_memory_by_default() {
    let model = ScriptedModel::from_fn(|request| says(&request.messages.len().to_string()));
    let agent = Agent::from_instructions("", model).build().unwrap();
    for _ in 0..2 {
        assert_eq!(agent.call("hi").thread("t").text().await.unwrap(), "1");
    }
}

#[tokio::test]
async fn a_call_without_a_thread_gets_a_fresh_one_that_can_be_continued() {
    let memory = InMemory::default();
    let agent = echo(&memory);
    let (first, second) = (agent.call("a").await.unwrap(), agent.call("b").await.unwrap());
    agent.call("c").thread(first.thread()).await.unwrap();
    assert_eq!(
        history(&memory, first.thread()).await.join(" "),
        "a call result re a c call result re c"
    );
    assert_eq!(history(&memory, second.thread()).await.len(), 4);
}

#[tokio::test]
async fn trimming_drops_whole_turns_and_keeps_the_latest() {
    for (memory, kept) in [
        (InMemory::default().max_messages(11), "b call result re b c call result re c"),
        (InMemory::default().max_messages(1), "c call result re c"),
        (InMemory::default().max_thread_bytes(1), "c call result re c"),
    ] {
        for question in ["a", "b", "c"] {
            echo(&memory).call(question).thread("t").await.unwrap();
        }
        assert_eq!(history(&memory, "t").await.join(" "), kept);
    }
}

#[tokio::test]
async fn a_full_memory_evicts_the_least_recently_used_thread() {
    for memory in [InMemory::default().max_threads(2), InMemory::default().max_bytes(35)] {
        for thread in ["a", "b", "a", "c"] {
            memory
                .append(thread, vec![Message::User(Arc::from(["ten bytes.".into()]))])
                .await
                .unwrap();
        }
        assert_eq!(
            [
                history(&memory, "a").await.len(),
                history(&memory, "b").await.len(),
                history(&memory, "c").await.len()
            ],
            [2, 0, 1]
        );
        memory.forget("a");
        assert!(history(&memory, "a").await.is_empty());
    }
}

#[tokio::test]
async fn only_a_finished_turn_is_remembered() {
    let failure = ModelError::new(ModelErrorKind::Other, "down");
    let model = ScriptedModel::new([
        says("kept"),
        calls("none", json!({})),
        says("half").fail(failure),
        says("half").finish(Finish::TokenLimit),
        says("").finish(Finish::Refused),
        says("not JSON"),
        says("dropped"),
    ]);
    let memory = InMemory::default();
    let agent = Agent::from_instructions("", model).memory(memory.clone()).build().unwrap();
    let call = || agent.call("q").thread("t");

    call().await.unwrap();
    assert!(matches!(call().await, Err(AgentError::Model(_))));
    assert!(
        matches!(call().await, Err(AgentError::Truncated { partial, .. }) if partial == "half")
    );
    assert!(matches!(call().await, Err(AgentError::Refused)));
    assert!(matches!(call().output(Output::Json).await, Err(AgentError::InvalidOutput { .. })));
    call().stream().next().await.unwrap().unwrap();
    assert_eq!(history(&memory, "t").await, ["q", "kept"]);
}

#[tokio::test]
async fn a_memory_error_fails_the_call() {
    struct ReadOnly;

    #[async_trait]
    impl Memory for ReadOnly {
        async fn load(&self, _: &str) -> Result<Vec<Message>, BoxError> {
            Ok(Vec::new())
        }

        async fn append(&self, _: &str, _: Vec<Message>) -> Result<(), BoxError> {
            Err("disk full".into())
        }
    }
    let agent = Agent::from_instructions("", ScriptedModel::new([says("a")]))
        .memory(ReadOnly)
        .build()
        .unwrap();
    assert!(matches!(
        agent.call("q").await,
        Err(AgentError::Memory(cause)) if cause.to_string() == "disk full"
    ));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn concurrent_calls_neither_interleave_nor_lose_turns() {
    let memory = InMemory::default();
    let agent = echo(&memory);
    let ask =
        |n: usize| tokio::spawn(agent.call(n.to_string()).thread((n % 25).to_string()).text());
    for (n, answer) in Vec::from_iter((0..1000).map(ask)).into_iter().enumerate() {
        assert_eq!(answer.await.unwrap().unwrap(), format!("re {n}"));
    }
    for thread in 0..25 {
        let turns = history(&memory, &thread.to_string()).await;
        let turns = BTreeSet::from_iter(turns.chunks(4).map(|turn| turn.join(" ")));
        assert_eq!(
            turns,
            (thread..1000).step_by(25).map(|n| format!("{n} call result re {n}")).collect()
        );
    }
}

/// Users have stored this. It must open in every later release.
#[test]
fn the_stored_form_of_messages_is_pinned() {
    let stored = json!([
        { "pinned": { "key": "skill:post", "content": [{ "text": "Steps" }] } },
        { "user": [{ "text": "Look" }, { "blob": { "media_type": "image/png", "name": "a.png", "base64": "AAEC" } }] },
        { "assistant": [
            { "content": { "text": "Hm" } },
            { "opaque": { "provider": "anthropic", "data": { "signature": "c2ln" } } },
            { "tool_call": { "id": "1", "name": "look", "arguments": { "at": 1 } } },
        ] },
        { "tool_results": [{ "id": "1", "name": "look", "content": [{ "text": "Seen" }], "is_error": false, "pin": null }] },
    ]);
    let messages: Vec<Message> = serde_json::from_value(stored.clone()).unwrap();
    assert!(matches!(
        &messages[1],
        Message::User(content) if content[1].as_blob().unwrap().bytes() == [0, 1, 2]
    ));
    assert_eq!(json!(messages), stored);
}
