//! Links from one skill of a set into another, which are checked once all have been read.

use std::sync::Arc;

use super::MAX_REPORTED;
use crate::data::{Code, Diagnostic, SkillData, path};
use crate::report::fault::Fault;
use crate::suggest::Suggester;
use crate::{Reader, Reading};

/// A link or a path that leads to no file of its own skill.
#[derive(Debug)]
pub(crate) struct Unresolved {
    pub(super) target: Target,
    /// The fault to report, unless the target is in a sibling skill.
    pub(super) fault: Fault,
}

#[derive(Debug)]
pub(super) enum Target {
    /// A path that leaves the skill, relative to the skill's folder.
    Outside(String),
    /// A path that may belong to any skill that is named in `line`.
    Missing { path: String, line: String },
}

impl Reader {
    pub(crate) fn check_links_between(&self, readings: &mut [Reading]) {
        if readings.iter().all(|reading| reading.unresolved.is_empty()) {
            return;
        }
        // Skills are installed side by side, each under its name.
        let sibling = |reading: &Reading| (reading.name().into_owned(), reading.skill.clone());
        let mut siblings: Vec<Sibling> = readings.iter().map(sibling).collect();
        crate::sort_by(&mut siblings, &|a, b| a.0.cmp(&b.0));

        let mut suggester = Suggester::default();
        for reading in readings {
            let mut reported = [0, 0];
            for link in std::mem::take(&mut reading.unresolved) {
                let count = &mut reported[usize::from(matches!(link.target, Target::Outside(_)))];
                if *count == MAX_REPORTED {
                    continue;
                }
                let Some(fault) = check_link(link, &siblings, &mut suggester) else { continue };
                *count += 1;
                let level = self.level(&fault);
                reading.add(fault.in_folder(level, &reading.label, &reading.main_file));
            }
        }
    }
}

type Sibling = (String, Option<Arc<SkillData>>);

fn check_link(link: Unresolved, siblings: &[Sibling], suggester: &mut Suggester) -> Option<Fault> {
    let Unresolved { target, fault } = link;
    let sibling = |name: &str| {
        let position = siblings.binary_search_by(|(found, _)| found.as_str().cmp(name)).ok()?;
        Some(&siblings[position].1)
    };
    let target = match target {
        Target::Outside(target) => target,
        Target::Missing { path, line } => {
            let words = line.split(|c: char| !c.is_alphanumeric() && c != '-');
            let mut named = words.filter_map(|word| sibling(word)?.as_ref());
            return (!named.any(|skill| path::holds(skill.resources(), &path))).then_some(fault);
        }
    };
    let Some(beside) = target.strip_prefix("../") else { return Some(fault) };
    let (name, file) = beside.split_once('/').unwrap_or((beside, ""));
    let Some(skill) = sibling(name) else { return Some(fault) };
    // A sibling that could not be read has its own errors.
    let resources = skill.as_ref()?.resources();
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
