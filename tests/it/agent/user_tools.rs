use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use embed_skill::{Agent, AgentError, FnTool, Identity, ScriptedModel, Tool};
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::{NoArgs, calls, results, says, summarise};
use crate::support::assert_contains;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Division {
    /// The dividend.
    a: u32,
    b: u32,
}

fn divide() -> FnTool {
    FnTool::new("divide", "Divides.", |Division { a, b }| async move {
        if a == 13 { Err("unlucky".into()) } else { Ok(json!(a / b)) }
    })
}

#[test]
fn the_schema_is_derived() {
    let schema = divide().schema();
    assert_eq!(schema["required"], json!(["a", "b"]));
    assert_eq!(schema["properties"]["a"]["description"], "The dividend.");
    assert_eq!(
        FnTool::new("n", "", |NoArgs {}| async { Ok("") }).schema()["properties"],
        json!({})
    );
}

#[tokio::test]
async fn every_tool_failure_is_sent_to_the_model_as_an_error_result() {
    let step = calls("multiply", json!({}))
        .tool_call("divide", json!({ "a": "six", "b": 2 }))
        .tool_call("divide", json!("{\"a\": 6"))
        .tool_call("divide", Value::Null)
        .tool_call("divide", json!({ "a": 13, "b": 1 }))
        .tool_call("divide", json!({ "a": 6, "b": 0 }))
        .tool_call("divide", json!({ "a": 6, "b": 2 }));
    let model = ScriptedModel::new([step, says("3")]);
    let agent = Agent::from_instructions("", model.clone()).tool(divide()).build().unwrap();
    assert_eq!(agent.call("6 / 2").text().await.unwrap(), "3");

    let expected = [
        "no tool \"multiply\"; the tools are [\"divide\"]",
        "invalid arguments: invalid type",
        "not a JSON object",
        "missing field `a`",
        "unlucky",
        "panicked: attempt to divide by zero",
        "3",
    ];
    assert_eq!(results(&model).len(), expected.len());
    for (result, expected) in results(&model).iter().zip(expected) {
        assert_contains(result.text(), expected);
        assert_eq!(result.is_error, expected != "3");
    }
}

#[tokio::test]
async fn tool_calls_in_one_step_run_concurrently_and_results_keep_their_order() {
    let sender = Arc::new(Notify::new());
    let receiver = sender.clone();
    let waits = FnTool::with_context("waits", "", move |NoArgs {}, context| {
        let receiver = receiver.clone();
        async move {
            context.progress(format!("in {}", context.thread().unwrap()));
            receiver.notified().await;
            Ok("first")
        }
    });
    let wakes = FnTool::new("wakes", "", move |NoArgs {}| {
        sender.notify_one();
        async { Ok("second") }
    });
    let model =
        ScriptedModel::new([calls("waits", json!({})).tool_call("wakes", json!({})), says("ok")]);
    let agent =
        Agent::from_instructions("", model.clone()).tool(waits).tool(wakes).build().unwrap();

    let expected = [
        "start waits",
        "start wakes",
        "progress in t",
        "end wakes",
        "end waits",
        "ok",
        "finished ok",
    ];
    assert_eq!(summarise(agent.call("go").thread("t").stream()).await, expected);
    assert_eq!(
        Vec::from_iter(results(&model).iter().map(|result| result.text())),
        ["first", "second"]
    );
}

#[tokio::test]
async fn steps_are_limited_by_default_and_the_last_steps_tools_do_not_run() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let tool = FnTool::new("again", "", move |NoArgs {}| {
        counter.fetch_add(1, Ordering::Relaxed);
        async { Ok("") }
    });
    let model = ScriptedModel::from_fn(|_| calls("again", json!({})));
    let agent = Agent::from_instructions("", model.clone()).tool(tool).build().unwrap();
    assert!(matches!(agent.call("go").await, Err(AgentError::StepLimit(25))));
    assert_eq!((model.requests().len(), runs.load(Ordering::Relaxed)), (25, 24));
}

#[tokio::test]
async fn one_agent_can_ask_another() {
    let inner_model =
        ScriptedModel::new([calls("divide", json!({ "a": 8, "b": 2 })), says("four")]);
    let inner = Agent::from_instructions("", inner_model.clone()).tool(divide());
    let inner = inner.identity(Identity::new("math whiz", "Does sums.")).build().unwrap();
    let model = ScriptedModel::new([calls("math_whiz", json!({ "input": "8 / 2" })), says("4")]);
    let outer = Agent::from_instructions("", model.clone()).tool(inner.as_tool()).build().unwrap();

    let expected =
        ["start math_whiz", "progress calling divide", "end math_whiz", "4", "finished 4"];
    assert_eq!(summarise(outer.call("go").stream()).await, expected);
    assert_eq!(results(&model)[0].text(), "four");
    assert_eq!(model.requests()[0].tools[0].description, "Does sums.");
    assert_contains(json!(inner_model.requests()[0].messages), "8 / 2");
}
