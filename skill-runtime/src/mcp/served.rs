//! What is worked out once for a set of skills.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rmcp::model;

use super::activation::Activate;
use super::entries;
use crate::{Skill, SkillSet, Tool, ToolContext};

pub(super) struct Served {
    pub(super) skills: SkillSet,
    /// For each skill, in order. A skill is not unpacked or hashed until a client asks about it.
    entries: Vec<OnceLock<Option<model::Skill>>>,
    /// For each skill, whether a user has asked for its prompt. The tools then reach its files.
    prompted: Vec<AtomicBool>,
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
            prompted: skills.iter().map(|_| AtomicBool::new(false)).collect(),
            tools,
        }
    }

    pub(super) fn entry(&self, position: usize) -> Option<&model::Skill> {
        let skill = &self.skills.iter().as_slice()[position];
        self.entries[position].get_or_init(|| entries::entry(skill)).as_ref()
    }

    /// The skill whose prompt is `name`, which counts as activated from now on.
    pub(super) fn take_up(&self, name: &str) -> Option<&Skill> {
        let skill = self.skills.get(name).filter(|skill| entries::has_prompt(skill))?;
        self.prompted[self.skills.position(name)?].store(true, Ordering::Relaxed);
        Some(skill)
    }

    pub(super) fn context(&self) -> ToolContext {
        let prompted =
            self.skills.iter().zip(&self.prompted).filter(|(_, is)| is.load(Ordering::Relaxed));
        prompted.fold(ToolContext::default(), |context, (skill, _)| {
            context.with_active_skill(skill.name())
        })
    }
}
