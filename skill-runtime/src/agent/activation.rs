//! A skill that the caller activates, rather than the model.

use std::sync::Arc;

use crate::tools::pin;
use crate::{Content, SkillSet};

#[derive(Clone, Debug)]
pub(super) struct Activation {
    pub(super) name: String,
    pub(super) arguments: Option<String>,
}

impl Activation {
    /// Parses a pin key. Returns `None` if the key does not name a skill.
    pub(super) fn from_key(key: &str) -> Option<Self> {
        pin::parse(key).map(|(name, arguments)| Self {
            name: name.into(),
            arguments: arguments.map(Into::into),
        })
    }

    pub(super) fn key(&self) -> Arc<str> {
        pin::of(&self.name, self.arguments.as_deref())
    }

    /// The instructions that the model is sent. `None` if `skills` has no such skill.
    pub(super) fn content(&self, skills: &SkillSet) -> Option<Arc<[Content]>> {
        let skill = skills.get(&self.name)?;
        let text = match &self.arguments {
            Some(arguments) => skill.activation_with(arguments),
            None => skill.activation(),
        };
        Some(Arc::from([text.into()]))
    }
}
