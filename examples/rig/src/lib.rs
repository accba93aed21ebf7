//! Giving a set of skills to a rig agent.

use std::sync::Arc;

use embed_skill::{BoxError, SkillSet, Tool, ToolContext};
use rig::message::ToolName;
use rig::tool::{DynamicTool, ToolExecutionError, ToolOutput};

/// Builds a rig agent with the catalogue as its preamble, and with the skill tools.
///
/// Pass `rig::AgentBuilder::new(model)` as `builder`.
pub fn with_skills(builder: rig::AgentBuilder, skills: &SkillSet) -> Result<rig::Agent, BoxError> {
    let tools = skills.tools().into_iter().map(for_rig).collect::<Result<_, _>>()?;
    Ok(builder.preamble(skills.prompt()).dynamic_tools(tools).build())
}

fn for_rig(tool: Arc<dyn Tool>) -> Result<DynamicTool, BoxError> {
    let (name, description) = (ToolName::new(tool.name())?, tool.description().to_owned());
    Ok(DynamicTool::new(name, description, tool.schema(), move |arguments| {
        let tool = Arc::clone(&tool);
        Box::pin(async move {
            match tool.call(arguments, ToolContext::default()).await {
                Ok(output) => Ok(ToolOutput::text(output.text())),
                Err(error) => Err(ToolExecutionError::other(error.to_string())),
            }
        })
    }))
}
