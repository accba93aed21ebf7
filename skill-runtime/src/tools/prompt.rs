//! The catalogue within its budget, and the prompt and the tools that go with it.

use std::sync::Arc;

use super::Tool;
use crate::skill::catalog::{enclose, entry};
use crate::{Skill, SkillSet};

pub(crate) const GUIDE: &str = "Each skill below holds instructions for one kind of task. \
    Before you start on such a task, call `activate_skill` with the skill's name, \
    and follow what it returns.";
const SEARCH_GUIDE: &str = "This list is shortened. \
    Unless a skill in it clearly fits the task, call `search_skills` to find one that does.";

/// A description truncated below this length says no more than the name.
const MIN_DESCRIPTION_BYTES: usize = 40;

/// A set's catalogue, shortened as far as its budget needs.
pub(crate) struct Catalog {
    xml: String,
    /// Whether anything was left out, so that the model needs `search_skills`.
    pub(crate) is_cut: bool,
    pub(super) has_every_name: bool,
}

impl Catalog {
    pub(crate) fn of(set: &SkillSet) -> Self {
        let skills: Vec<&Skill> = set.offered().collect();
        let room = set.catalog_budget.saturating_sub(enclose("").len());
        let whole =
            |entries: String, is_cut| Self { xml: enclose(&entries), is_cut, has_every_name: true };
        if skills.is_empty() {
            return Self { xml: String::new(), is_cut: false, has_every_name: true };
        }
        if let Some(entries) = fitting(&skills, usize::MAX, room) {
            return whole(entries, false);
        }
        let longest = skills.iter().map(|skill| skill.description().len()).max().unwrap_or(0);
        let lengths = Vec::from_iter(MIN_DESCRIPTION_BYTES..longest.min(room));
        let fit = lengths.partition_point(|length| fitting(&skills, *length, room).is_some());
        if let Some(entries) = fitting(&skills, lengths[..fit].last().copied().unwrap_or(0), room) {
            return whole(entries, true);
        }

        let unlisted = |count: usize| format!("<unlisted count=\"{count}\"/>\n");
        let room = room.saturating_sub(unlisted(skills.len()).len());
        let (mut entries, mut listed) = (String::new(), 0);
        for line in skills.iter().map(|skill| entry(skill, "")) {
            if entries.len() + line.len() > room {
                break;
            }
            (entries, listed) = (entries + &line, listed + 1);
        }
        Self { has_every_name: false, ..whole(entries + &unlisted(skills.len() - listed), true) }
    }

    pub(crate) fn prompt(&self) -> String {
        match &self.xml {
            xml if xml.is_empty() => String::new(),
            xml if self.is_cut => format!("{GUIDE} {SEARCH_GUIDE}\n\n{xml}"),
            xml => format!("{GUIDE}\n\n{xml}"),
        }
    }
}

/// The entries with descriptions of up to `length` bytes, if they fit in `room`.
fn fitting(skills: &[&Skill], length: usize, room: usize) -> Option<String> {
    skills.iter().try_fold(String::new(), |entries, skill| {
        let entries = entries + &entry(skill, &shortened(skill.description(), length));
        (entries.len() <= room).then_some(entries)
    })
}

/// Truncates `text` to `length` bytes, and appends an ellipsis if anything was left out.
pub(super) fn shortened(text: &str, length: usize) -> String {
    match length {
        0 => String::new(),
        _ if text.len() <= length => text.to_owned(),
        _ => format!("{}…", text[..text.floor_char_boundary(length)].trim_end()),
    }
}

impl SkillSet {
    /// What to put in a system prompt: how to use skills, then the [`catalog`](Self::catalog).
    ///
    /// A catalogue over its [budget](Self::with_catalog_budget) is shortened in stages: shorter
    /// descriptions, then names alone, then fewer names. The prompt is empty if the catalogue is.
    pub fn prompt(&self) -> String {
        Catalog::of(self).prompt()
    }

    /// The tools that go with [`prompt`](Self::prompt): `activate_skill`, `read_resource`,
    /// `search_resources` and, if the catalogue was shortened, `search_skills`.
    ///
    /// There are none if the catalogue is empty.
    pub fn tools(&self) -> Vec<Arc<dyn Tool>> {
        if self.offered().next().is_none() {
            return Vec::new();
        }
        self.built_in_tools(Arc::new(self.activation_tool()), Catalog::of(self).is_cut)
    }

    /// The tools for this set, with `activate` as its `activate_skill`.
    ///
    /// A set that offers no skill to the model still has the tools for files, because the program
    /// or its user may activate one.
    pub(crate) fn built_in_tools(
        &self,
        activate: Arc<dyn Tool>,
        has_skill_search: bool,
    ) -> Vec<Arc<dyn Tool>> {
        let offers_skills = self.offered().next().is_some();
        let mut tools = Vec::from_iter(offers_skills.then_some(activate));
        if !self.is_empty() {
            tools.push(Arc::new(self.resources_tool()));
            tools.push(Arc::new(self.search_tool()));
        }
        if offers_skills && has_skill_search {
            tools.push(Arc::new(self.skill_search_tool()));
        }
        tools
    }
}
