//! The listing entries and the tools that are cached for a set of skills.

use std::sync::{Arc, OnceLock};

use rmcp::model;

use super::activation::Activate;
use super::entries;
use crate::{SkillSet, Tool};

pub(super) struct Served {
    pub(super) skills: SkillSet,
    /// One entry per skill, in order. A skill is not unpacked or hashed until a client asks for it.
    entries: Vec<OnceLock<Option<model::Skill>>>,
    pub(super) tools: Vec<Arc<dyn Tool>>,
}

impl Served {
    pub(super) fn new(skills: &SkillSet, reveals_folders: bool) -> Self {
        Self {
            skills: skills.clone(),
            entries: skills.iter().map(|_| OnceLock::new()).collect(),
            tools: skills.built_in_tools(Arc::new(Activate::new(skills, reveals_folders)), true),
        }
    }

    pub(super) fn entry(&self, position: usize) -> Option<&model::Skill> {
        let skill = &self.skills.iter().as_slice()[position];
        self.entries[position].get_or_init(|| entries::entry(skill)).as_ref()
    }
}
