mod approval;
mod building;
mod changing_skills;
mod failures;
mod large_sets;
mod long_threads;
mod memory;
mod output;
mod placeholders;
mod skill_sets;
mod skill_tools;
mod sql;
mod streaming;
mod user_tools;

use embed_skill::{Event, Events, Message, ScriptedModel, ScriptedReply, ToolResult};
use serde_json::Value;

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub(crate) struct NoArgs {}

pub(crate) fn says(text: &str) -> ScriptedReply {
    ScriptedReply::new().text(text)
}

pub(crate) fn calls(tool: &str, arguments: Value) -> ScriptedReply {
    ScriptedReply::new().tool_call(tool, arguments)
}

/// Every tool result in the model's latest request.
pub(crate) fn results(model: &ScriptedModel) -> Vec<ToolResult> {
    let results = |message| {
        if let Message::ToolResults(results) = message { results.to_vec() } else { Vec::new() }
    };
    model.requests().pop().unwrap().messages.into_iter().flat_map(results).collect()
}

pub(crate) fn tool_names(model: &ScriptedModel) -> Vec<String> {
    model.requests().pop().unwrap().tools.into_iter().map(|tool| tool.name).collect()
}

/// Drains the stream, and returns a short description of each event.
pub(crate) async fn summarise(mut events: Events) -> Vec<String> {
    let mut summaries = Vec::new();
    while let Some(event) = events.next().await {
        summaries.push(match event {
            Ok(Event::Text(text)) => text,
            Ok(Event::Blob(blob)) => blob.to_string(),
            Ok(Event::ToolStarted(call)) => format!("start {}", call.name),
            Ok(Event::Progress { message, .. }) => format!("progress {message}"),
            Ok(Event::ToolFinished(result)) => format!("end {}", result.name),
            Ok(Event::Usage(usage)) => {
                format!("usage {}+{}", usage.input_tokens, usage.output_tokens)
            }
            Ok(Event::Finished(reply)) => format!("finished {}", reply.text()),
            Ok(other) => panic!("{other:?}"),
            Err(error) => format!("error {error}"),
        });
    }
    summaries
}
