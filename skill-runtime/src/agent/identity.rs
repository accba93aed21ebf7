//! An agent's name, description and metadata.

use std::collections::BTreeMap;

use crate::Skill;

/// An agent's name, description and metadata. Nothing in it is random, so it is the same in every
/// run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// The agent's name in traces, and when it is used as a tool.
    pub name: String,
    /// What the agent does. Another agent that uses it as a tool is shown this.
    pub description: String,
    /// Any other data that your program wants to attach. The model is not shown it.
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
