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
        let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
        if !skills.is_empty() {
            tools = vec![Arc::new(skills.resources_tool()), Arc::new(skills.search_tool())];
        }
        if skills.offered().next().is_some() {
            tools.insert(0, Arc::new(Activate::new(skills, reveals_folders)));
            tools.push(Arc::new(skills.skill_search_tool()));
        }
        Self {
            skills: skills.clone(),
            entries: skills.iter().map(|_| OnceLock::new()).collect(),
            tools,
        }
    }

    pub(super) fn entry(&self, position: usize) -> Option<&model::Skill> {
        let skill = &self.skills.iter().as_slice()[position];
        self.entries[position].get_or_init(|| entries::entry(skill)).as_ref()
    }
}
