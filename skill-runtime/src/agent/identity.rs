//! Who an agent is.

use std::collections::BTreeMap;

use crate::Skill;

/// An agent's name, description and metadata. Nothing in it is random, so it is the same in every run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// Its name in traces, and as a tool.
    pub name: String,
    /// What it does, for another agent that has it as a tool.
    pub description: String,
    /// Anything else that your program wants to keep with it. The model is not shown this.
    pub meta: BTreeMap<String, String>,
}

impl Identity {
    /// An identity without metadata.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into(), meta: BTreeMap::new() }
    }
}

impl From<&Skill> for Identity {
    fn from(skill: &Skill) -> Self {
        let mut identity = Self::new(skill.name(), skill.description());
        identity
            .meta
            .extend(skill.meta().iter().map(|(key, value)| (key.to_owned(), value.to_owned())));
        identity
    }
}
