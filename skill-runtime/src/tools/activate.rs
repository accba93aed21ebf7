//! The `activate_skill` tool.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::target::{reachable, relabel};
use super::tool::parse_arguments;
use super::{BoxError, Tool, ToolContext, ToolOutput};
use crate::{Skill, SkillSet};

/// The `activate_skill(name)` tool, which returns a skill's [`activation`](Skill::activation).
#[derive(Clone, Debug)]
pub struct ActivateSkill {
    skills: SkillSet,
    name: String,
    description: String,
}

impl SkillSet {
    /// The tool with which a model takes up a skill from the [`catalog`](Self::catalog).
    pub fn activation_tool(&self) -> ActivateSkill {
        let description = "Loads a skill's instructions and lists its files. Call it before a task that the skill covers.";
        ActivateSkill {
            skills: self.clone(),
            name: "activate_skill".into(),
            description: description.into(),
        }
    }
}

impl Skill {
    /// The key under which a thread keeps this skill's instructions.
    pub(crate) fn pin(&self) -> Arc<str> {
        format!("skill:{}", self.name()).into()
    }
}

impl ActivateSkill {
    relabel!();
}

#[derive(Deserialize)]
struct Arguments {
    name: String,
}

#[async_trait]
impl Tool for ActivateSkill {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn schema(&self) -> Value {
        let names: Vec<&str> = self.skills.offered().map(Skill::name).collect();
        json!({
            "type": "object",
            "properties": { "name": { "type": "string", "description": "The skill's name.", "enum": names } },
            "required": ["name"],
            "additionalProperties": false,
        })
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        let Arguments { name } = parse_arguments(arguments)?;
        let skill = reachable(&self.skills, &name, &context)?;
        Ok(ToolOutput { content: vec![skill.activation().into()], pin: Some(skill.pin()) })
    }
}
