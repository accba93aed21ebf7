//! One agent as another's tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::toolkit::{MAX_TOOL_NAME, is_tool_name_char};
use super::{Agent, Event};
use crate::{BoxError, Content, FnTool, ToolContext};

#[derive(Deserialize, JsonSchema)]
struct Question {
    /// The question or task, with all that is needed for it. The agent sees nothing else.
    input: String,
}

impl Agent {
    /// Wraps this agent as a tool, with the agent's name and description.
    ///
    /// Each call has a fresh thread, and the caller's data. This agent's tools run under its own
    /// policy, and are reported to the caller as progress. Its tokens count towards the caller's.
    pub fn as_tool(&self) -> FnTool {
        let agent = self.clone();
        let identity = self.identity();
        let name = identity.name.chars().map(|c| if is_tool_name_char(c) { c } else { '_' });
        let name: String = name.take(MAX_TOOL_NAME).collect();
        FnTool::with_context(name, &identity.description, move |Question { input }, context| {
            ask(agent.clone(), input, context)
        })
    }
}

async fn ask(agent: Agent, input: String, context: ToolContext) -> Result<Vec<Content>, BoxError> {
    let mut call = agent.call(input);
    call.context.data.clone_from(&context.data);
    let mut events = call.stream();
    let mut answer = Vec::new();
    while let Some(event) = events.next().await {
        match event? {
            Event::ToolStarted(call) => context.progress(format!("calling {}", call.name)),
            Event::Progress { message, .. } => context.progress(message),
            Event::Usage(usage) => context.add_usage(usage),
            Event::Finished(reply) => answer = reply.content,
            _ => {}
        }
    }
    Ok(answer)
}
