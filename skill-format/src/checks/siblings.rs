//! Links from one skill of a set into another, which are checked once all have been read.

use std::sync::Arc;

use super::MAX_REPORTED;
use crate::data::{Code, Diagnostic, SkillData, path};
use crate::report::fault::Fault;
use crate::suggest::Suggester;
use crate::{Reader, Reading};

/// A link that leaves its skill.
#[derive(Debug)]
pub(crate) struct LinkOut {
    /// The link's target, relative to the skill's folder.
    pub(super) target: String,
    /// The `outside-link` fault to report, unless the link points into a sibling skill.
    pub(super) fault: Fault,
}

impl Reader {
    pub(crate) fn check_links_between(&self, readings: &mut [Reading]) {
        if readings.iter().all(|reading| reading.links_out.is_empty()) {
            return;
        }
        // Skills are installed side by side, each under its name.
        let sibling = |reading: &Reading| (reading.name().into_owned(), reading.skill.clone());
        let mut siblings: Vec<Sibling> = readings.iter().map(sibling).collect();
        crate::sort_by(&mut siblings, &|a, b| a.0.cmp(&b.0));

        let mut suggester = Suggester::default();
        for reading in readings {
            let links = std::mem::take(&mut reading.links_out).into_iter();
            let faults = links.filter_map(|link| check_link(link, &siblings, &mut suggester));
            for fault in faults.take(MAX_REPORTED) {
                let level = self.level(&fault);
                reading.add(fault.in_folder(level, &reading.label, &reading.main_file));
            }
        }
    }
}

type Sibling = (String, Option<Arc<SkillData>>);

fn check_link(link: LinkOut, siblings: &[Sibling], suggester: &mut Suggester) -> Option<Fault> {
    let LinkOut { target, fault } = link;
    let Some(beside) = target.strip_prefix("../") else { return Some(fault) };
    let (name, file) = beside.split_once('/').unwrap_or((beside, ""));
    let Ok(position) = siblings.binary_search_by(|(found, _)| found.as_str().cmp(name)) else {
        return Some(fault);
    };
    // A sibling that could not be read has its own errors.
    let resources = siblings[position].1.as_ref()?.resources();
    if path::holds(resources, file) {
        return None;
    }
    let message = format!("the skill `{name}` has no `{file}`");
    let help = suggester.help(file, resources).unwrap_or_else(|| "correct the link".into());
    Some(fault.reworded(Code::BrokenLink, message).with_help(help))
}

impl Reading {
    /// Inserts a diagnostic in reading order. An error also discards the skill.
    fn add(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_error() {
            self.skill = None;
        }
        let main = crate::report::fault::join(&self.label, &self.main_file);
        let order = |found: &Diagnostic| {
            (found.0.file != main, found.0.file.clone(), found.line(), found.column())
        };
        let position = self.diagnostics.partition_point(|found| order(found) <= order(&diagnostic));
        self.diagnostics.insert(position, diagnostic);
    }
}
