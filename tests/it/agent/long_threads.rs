//! Threads that outgrow the model's context window.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use embed_skill::{
    Agent, AgentBuilder, FnTool, InMemory, Memory, Message, ModelError, ModelErrorKind, Part,
    Request, ScriptedModel, ScriptedReply, Skill, SkillSet,
};
use futures::executor::block_on;
use proptest::collection::vec;
use serde_json::json;

use super::{calls, results, says};
use crate::support::{assert_contains, property};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Size {
    bytes: usize,
}

fn agent(model: &ScriptedModel, memory: &InMemory) -> AgentBuilder {
    let skill =
        |name| Skill::builder(name, "Helps.").instructions(format!("RULES {name}. ").repeat(400));
    let skills = SkillSet::from_iter(["a", "b", "c"].map(|name| skill(name).build().unwrap()));
    let fetch =
        FnTool::new("fetch", "Fetches.", |Size { bytes }| async move { Ok("x".repeat(bytes)) });
    Agent::from_skills(&skills, model.clone()).tool(fetch).memory(memory.clone())
}

fn text(messages: &[Message]) -> String {
    json!(messages).to_string()
}

/// Fetches `bytes` once in each turn, and refuses a request over `limit` bytes.
fn fetcher(bytes: usize, limit: usize) -> ScriptedModel {
    ScriptedModel::from_fn(move |request: Request<'_>| match request.messages.last() {
        _ if text(request.messages).len() > limit => {
            ScriptedReply::new().fail(ModelError::new(ModelErrorKind::ContextOverflow, "too long"))
        }
        Some(Message::User(_)) => calls("fetch", json!({ "bytes": bytes })),
        _ => says("Done."),
    })
}

#[tokio::test]
async fn an_overflow_lowers_the_budget_and_trimming_rarely_changes_the_request_prefix() {
    let (model, memory) = (fetcher(4_000, 100_000), InMemory::default().max_messages(1000));
    let agent = agent(&model, &memory).build().unwrap();
    for turn in 0..100 {
        agent.call(format!("Question {turn}")).thread("t").await.unwrap();
    }
    let requests = model.requests();
    assert!(requests.len() <= 202, "{}", requests.len());
    let prefix_changes =
        requests.windows(2).filter(|pair| !pair[1].messages.starts_with(&pair[0].messages)).count();
    assert!(prefix_changes < 20, "{prefix_changes}");
    assert_contains(text(&requests.last().unwrap().messages), "result is left out");
    assert_eq!(text(&memory.load("t").await.unwrap()).matches(&"x".repeat(4_000)).count(), 100);
}

#[tokio::test]
async fn an_oversized_question_fails_without_affecting_later_turns() {
    let model = fetcher(4_000, 50_000);
    let agent = agent(&model, &InMemory::default()).build().unwrap();
    agent.call("First").thread("t").await.unwrap();
    agent.call("y".repeat(60_000)).thread("t").await.unwrap_err();
    agent.call("Again").thread("t").await.unwrap();
    assert_eq!(results(&model)[0].text().len(), 4_000);
}

#[tokio::test]
async fn trimming_drops_old_turns_first_and_then_the_oldest_skill() {
    let model = ScriptedModel::from_fn(|_| says("Done."));
    let agent = agent(&model, &InMemory::default()).context_budget(3_000).build().unwrap();
    let ask = async |question: &str, skill: Option<&str>| {
        skill
            .into_iter()
            .fold(agent.call(question).thread("t"), |call, name| call.activate(name))
            .await
            .unwrap();
        text(&model.requests().pop().unwrap().messages)
    };
    ask(&"FIRST ".repeat(800), Some("a")).await;
    let sent = ask("Second", Some("b")).await;
    assert!(
        !sent.contains("FIRST") && sent.contains("RULES a") && sent.contains("Earlier parts"),
        "{sent}"
    );
    let sent = ask(&"Third ".repeat(200), Some("c")).await;
    assert!(
        !sent.contains("RULES a") && sent.contains("RULES c") && sent.contains("Activate it again")
    );
    assert_contains(ask("Fourth", Some("a")).await, "RULES a");
}

#[tokio::test]
async fn a_large_result_is_capped_for_the_model_and_stored_whole() {
    let (model, memory) = (fetcher(1_000_000, usize::MAX), InMemory::default());
    agent(&model, &memory).build().unwrap().call("Go").thread("t").await.unwrap();
    assert!(results(&model)[0].text().ends_with("x\n[900000 more bytes are left out.]"));
    assert!(text(&memory.load("t").await.unwrap()).len() > 1_000_000);

    let small = fetcher(90_000, 20_000);
    agent(&small, &memory).build().unwrap().call("Go").await.unwrap();
}

#[tokio::test]
async fn pinned_skills_count_against_a_memorys_limits() {
    let memory = InMemory::default().max_thread_bytes(1_000);
    for turn in 0..50 {
        let pinned = Message::Pinned {
            key: format!("k{turn}").into(),
            content: Arc::from(["p".repeat(300).into()]),
        };
        memory.append("t", vec![pinned, Message::user("q")]).await.unwrap();
    }
    assert_eq!(memory.load("t").await.unwrap().iter().flat_map(Message::pinned).count(), 3);
}

#[test]
fn trimming_never_separates_a_tool_call_from_its_result() {
    // Each step is a list of numbers, one per tool call. A number below 1,800 activates a skill,
    // and any other fetches that many bytes. An empty step ends the turn.
    property::check(
        120,
        (vec(vec(0..9_000_usize, 0..3), 1..40), 300..6_000_usize),
        |(steps, budget)| {
            let (turns, next) =
                (steps.iter().filter(|step| step.is_empty()).count() + 1, AtomicUsize::new(0));
            let model = ScriptedModel::from_fn(move |_| {
                let step = steps.get(next.fetch_add(1, Ordering::Relaxed)).into_iter().flatten();
                step.fold(says("Next."), |reply, size| match ["a", "b", "c"].get(size / 600) {
                    Some(name) => reply.tool_call("activate_skill", json!({ "name": name })),
                    None => reply.tool_call("fetch", json!({ "bytes": size })),
                })
            });
            let agent = agent(&model, &InMemory::default())
                .context_budget(budget)
                .max_steps(50)
                .build()
                .unwrap();
            (0..turns).for_each(|_| drop(block_on(agent.call("Go").thread("t").text()).unwrap()));

            for messages in model.requests().into_iter().map(|request| request.messages) {
                let mut open: Vec<&str> = Vec::new();
                for message in &messages {
                    let answered = match message {
                        Message::ToolResults(results) => {
                            results.iter().map(|result| &*result.id).collect()
                        }
                        _ => Vec::new(),
                    };
                    assert_eq!(std::mem::take(&mut open), answered);
                    if let Message::Assistant(parts) = message {
                        open = parts
                            .iter()
                            .filter_map(Part::as_tool_call)
                            .map(|call| &*call.id)
                            .collect();
                    }
                }
                assert!(
                    open.is_empty()
                        && matches!(messages[0], Message::User(_) | Message::Pinned { .. })
                );
                assert!(messages.contains(&Message::user("Go")));
                // The bound is loose because this length includes JSON syntax.
                assert!(
                    text(&messages).len() < 12 * budget + 2_000,
                    "{budget}: {}",
                    text(&messages)
                );
            }
        },
    );
}
