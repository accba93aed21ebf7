//! The `activate_skill` tool.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::prompt::Catalog;
use super::target::{reachable, relabel};
use super::tool::parse_arguments;
use super::{BoxError, Tool, ToolContext, ToolOutput, pin};
use crate::{Skill, SkillSet};

/// The `activate_skill(name)` tool, which returns a skill's [`activation`](Skill::activation).
#[derive(Clone, Debug)]
pub struct ActivateSkill {
    skills: SkillSet,
    name: String,
    description: String,
}

impl SkillSet {
    /// The tool with which a model activates a skill from the [`catalog`](Self::catalog).
    pub fn activation_tool(&self) -> ActivateSkill {
        let description = "Loads a skill's instructions and lists its files. \
            Call it before a task that the skill covers.";
        ActivateSkill {
            skills: self.clone(),
            name: "activate_skill".into(),
            description: description.into(),
        }
    }
}

impl ActivateSkill {
    relabel!();

    /// The skill that a call with these arguments activates.
    pub(crate) fn chosen(
        &self,
        arguments: Value,
        context: &ToolContext,
    ) -> Result<&Skill, BoxError> {
        let Arguments { name } = parse_arguments(arguments)?;
        reachable(&self.skills, &name, context)
    }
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
        let mut name = json!({ "type": "string", "description": "The skill's name." });
        // If the names do not all fit in the catalogue, they are too many for an `enum` as well.
        if Catalog::of(&self.skills).has_every_name {
            name["enum"] = self.skills.offered().map(Skill::name).collect();
        }
        json!({
            "type": "object",
            "properties": { "name": name },
            "required": ["name"],
            "additionalProperties": false,
        })
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        let skill = self.chosen(arguments, &context)?;
        Ok(ToolOutput {
            content: vec![skill.activation().into()],
            pin: Some(pin::of(skill.name(), None)),
        })
    }
}
