//! What the built-in tools work on: one skill, or the one of a set that the model names.

use embed_skill_format::suggest::nearest;
use serde_json::{Map, Value, json};

use super::{BoxError, ToolContext};
use crate::{Skill, SkillSet};

#[derive(Clone, Debug)]
pub(crate) enum Target {
    One(Skill),
    Set(SkillSet),
}

impl Target {
    /// The schema of an object with these properties, and with `skill` if one has to be named.
    pub(crate) fn schema(&self, properties: Value, required: &str) -> Value {
        let mut all = Map::new();
        let mut required = vec![required];
        if let Self::Set(_) = self {
            all.insert(
                "skill".into(),
                json!({ "type": "string", "description": "The skill's name." }),
            );
            required.insert(0, "skill");
        }
        all.extend(properties.as_object().cloned().unwrap_or_default());
        json!({
            "type": "object",
            "properties": all,
            "required": required,
            "additionalProperties": false,
        })
    }

    pub(crate) fn resolve(
        &self,
        name: Option<&str>,
        context: &ToolContext,
    ) -> Result<&Skill, BoxError> {
        match self {
            Self::One(skill) => Ok(skill),
            Self::Set(set) => {
                reachable(set, name.ok_or("invalid arguments: missing field `skill`")?, context)
            }
        }
    }
}

/// The skill `name`, if the model may choose it, or the caller has activated it.
pub(super) fn reachable<'a>(
    set: &'a SkillSet,
    name: &str,
    context: &ToolContext,
) -> Result<&'a Skill, BoxError> {
    let is_reachable =
        |skill: &&Skill| skill.is_model_invocable() || context.is_active(skill.name());
    set.get(name).filter(is_reachable).ok_or_else(|| {
        match nearest(name, set.offered().map(Skill::name)).first() {
            Some(near) => format!("there is no skill {name:?}; did you mean {near:?}?").into(),
            None => format!("there is no skill {name:?}").into(),
        }
    })
}

/// Adds `with_name` and `with_description` to a tool that has `name` and `description` fields.
macro_rules! relabel {
    () => {
        /// Changes the tool's name, as the model sees it.
        #[must_use]
        pub fn with_name(mut self, name: impl Into<String>) -> Self {
            self.name = name.into();
            self
        }

        /// Changes the tool's description, as the model sees it.
        #[must_use]
        pub fn with_description(mut self, description: impl Into<String>) -> Self {
            self.description = description.into();
            self
        }
    };
}

pub(super) use relabel;
