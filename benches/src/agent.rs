//! The agent loop against rig's, each on its own scripted model, which answers at once.
//!
//! Both models record every request, and that is part of the time.

use embed_skill::{Agent, FnTool, ScriptedModel, ScriptedReply};
use futures::{Stream, StreamExt};
use rig_agent::agent::AgentBuilder;
use rig_agent::test_utils::MockAddTool;
use rig_core::test_utils::{MockCompletionModel, MockStreamEvent};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::Result;
use crate::table::{race, time};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Sum {
    x: i32,
    y: i32,
}

pub fn run() -> Result {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    for (work, input, steps, chunks) in [
        ("Agent step", "10 steps", 10, 1),
        ("Agent step", "100 steps", 100, 1),
        ("Agent step", "1,000 steps", 1000, 1),
        ("Streamed chunk", "1,000 chunks", 1, 1000),
        ("Streamed chunk", "10,000 chunks", 1, 10_000),
    ] {
        let each = |seconds: f64| seconds / steps.max(chunks) as f64;
        race(
            work,
            input,
            &|| ours(&runtime, steps, chunks).map(each),
            &[("rig", &|| rig(&runtime, steps, chunks).map(each))],
        )?;
    }
    Ok(())
}

/// A turn of `steps`: all but the last call a tool, and the last answers in `chunks`.
fn ours(runtime: &Runtime, steps: usize, chunks: usize) -> Result<f64> {
    let calls =
        (1..steps).map(|_| ScriptedReply::new().tool_call("add", json!({ "x": 1, "y": 2 })));
    let answer = (0..chunks).fold(ScriptedReply::new(), |reply, _| reply.text("word "));
    let add =
        FnTool::new("add", "Add x and y together", |Sum { x, y }| async move { Ok(json!(x + y)) });
    let agent = Agent::from_instructions("Add.", ScriptedModel::new(calls.chain([answer])))
        .tool(add)
        .max_steps(steps)
        .build()?;
    time(|| runtime.block_on(drain(agent.call("Go").stream(), steps + chunks)))
}

fn rig(runtime: &Runtime, steps: usize, chunks: usize) -> Result<f64> {
    let end = MockStreamEvent::final_response_with_default_usage;
    let calls = (1..steps).map(|n| {
        vec![
            MockStreamEvent::tool_call(format!("call_{n}"), "add", json!({ "x": 1, "y": 2 })),
            end(),
        ]
    });
    let answer = (0..chunks).map(|_| MockStreamEvent::text("word ")).chain([end()]).collect();
    let model = MockCompletionModel::from_stream_turns(calls.chain([answer]));
    let _context = runtime.enter();
    let agent = AgentBuilder::new(model).preamble("Add.").tool(MockAddTool).build();
    time(|| runtime.block_on(drain(agent.prompt("Go").max_turns(steps).stream(), steps + chunks)))
}

async fn drain<T, E: ToString>(
    events: impl Stream<Item = std::result::Result<T, E>>,
    at_least: usize,
) -> Result {
    let (mut events, mut seen) = (std::pin::pin!(events), 0);
    while let Some(event) = events.next().await {
        event.map_err(|error| error.to_string())?;
        seen += 1;
    }
    if seen >= at_least { Ok(()) } else { Err("the stream ended early".into()) }
}
