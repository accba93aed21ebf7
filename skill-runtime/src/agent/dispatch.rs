//! Running the tool calls of one step. Whatever goes wrong becomes that call's result.

use std::sync::Arc;

use futures::future::join_all;
use serde_json::{Value, json};
use tracing::{Instrument, info_span};

use super::event::Emitter;
use super::{Event, Part, ToolCall, ToolResult};
use crate::tools::guarded;
use crate::{Tool, ToolContext, ToolOutput};

/// Runs the calls among `parts` at the same time, and gives their results in order.
pub(super) async fn run(
    tools: &[Arc<dyn Tool>],
    parts: &[Part],
    context: ToolContext,
    emitter: &Emitter,
) -> Vec<ToolResult> {
    let calls: Vec<&ToolCall> = parts
        .iter()
        .filter_map(|part| if let Part::ToolCall(call) = part { Some(call) } else { None })
        .collect();
    for &call in &calls {
        emitter.emit(|| Event::ToolStarted(call.clone()));
    }
    emitter.settle().await;
    let running: Vec<_> =
        calls.into_iter().map(|call| run_one(tools, call, context.clone(), emitter)).collect();
    let results = join_all(running).await;
    emitter.settle().await;
    results
}

async fn run_one(
    tools: &[Arc<dyn Tool>],
    call: &ToolCall,
    mut context: ToolContext,
    emitter: &Emitter,
) -> ToolResult {
    context = context.with_call_id(&call.id);
    if emitter.is_heard() {
        let (emitter, id) = (emitter.clone(), call.id.clone());
        context = context.on_progress(move |message| {
            emitter.emit(|| Event::Progress { id: id.clone(), message })
        });
    }
    let outcome = match tools.iter().find(|tool| tool.name() == call.name) {
        Some(tool) => {
            invoke(&**tool, &call.arguments, context)
                .instrument(info_span!("tool_call", tool = tool.name()))
                .await
        }
        None => {
            let names: Vec<&str> = tools.iter().map(|tool| tool.name()).collect();
            Err(format!("there is no tool {:?}; the tools are {}", call.name, json!(names)))
        }
    };
    let is_error = outcome.is_err();
    let ToolOutput { content, pin } = outcome.unwrap_or_else(ToolOutput::from);
    let result = ToolResult {
        id: call.id.clone(),
        name: call.name.clone(),
        content: content.into(),
        is_error,
        pin,
    };
    emitter.emit(|| Event::ToolFinished(result.clone()));
    result
}

async fn invoke(
    tool: &dyn Tool,
    arguments: &Value,
    context: ToolContext,
) -> Result<ToolOutput, String> {
    let arguments = match arguments {
        Value::Object(_) => arguments.clone(),
        // Both are how some providers write "no arguments".
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        _ => return Err("invalid arguments: they are not a JSON object".into()),
    };
    guarded::run(async { tool.call(arguments, context).await }).await
}
