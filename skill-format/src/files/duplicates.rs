//! Deciding between the skills of one search that have the same name.

use crate::Reading;
use crate::data::{Code, Level, SKILL_MD, SkillData};
use crate::report::fault::Fault;

/// Keeps one of several identical copies, and drops an installed copy whose source is there too.
/// If different skills are left with one name, none of them loads: any might be the stale one.
pub(super) fn without_duplicates(mut readings: Vec<Reading>) -> Vec<Reading> {
    let mut order = Vec::from_iter(0..readings.len());
    crate::sort_by(&mut order, &|a, b| readings[*a].name().cmp(&readings[*b].name()));
    let mut is_dropped = vec![false; readings.len()];
    let mut conflicts = Vec::new();
    for namesakes in order.chunk_by(|a, b| readings[*a].name() == readings[*b].name()) {
        if namesakes.len() > 1 {
            conflicts.push(choose(&readings, namesakes.to_vec(), &mut is_dropped));
        }
    }
    for rivals in conflicts.iter().filter(|rivals| rivals.len() > 1) {
        for &position in rivals {
            let other = readings[rivals[usize::from(position == rivals[0])]].label.clone();
            readings[position].refuse_as_duplicate(&other);
        }
    }
    let mut is_dropped = is_dropped.into_iter();
    readings.retain(|_| is_dropped.next() == Some(false));
    readings
}

/// Marks the `namesakes` that only repeat another, and returns those that compete for the name.
fn choose(readings: &[Reading], mut namesakes: Vec<usize>, is_dropped: &mut [bool]) -> Vec<usize> {
    let skill = |position: &usize| readings[*position].skill.as_deref();
    let is_source =
        |position: &usize| skill(position).is_some_and(|skill| !skill.is_installed_copy());
    let has_source = namesakes.iter().any(is_source);
    // Of identical copies, `skills/a` is kept before `plugins/b/skills/a` and `.agents/skills/a`.
    let rank = |position: &usize| {
        let label = &readings[*position].label;
        (
            label.matches("/.").count() + usize::from(label.starts_with('.')),
            label.matches('/').count(),
        )
    };
    crate::sort_by(&mut namesakes, &|a, b| rank(a).cmp(&rank(b)));
    let mut rivals: Vec<usize> = Vec::new();
    for position in &namesakes {
        is_dropped[*position] = skill(position).is_some_and(|copy| {
            let is_repeat =
                |rival: &usize| skill(rival).is_some_and(|rival| is_identical(copy, rival));
            // With two different skills the name is lost anyway, so more are not compared.
            (has_source && copy.is_installed_copy()) || rivals.iter().take(2).any(is_repeat)
        });
        // A broken skill competes too, or a stale copy would take its place.
        let is_broken_skill = has_source && readings[*position].main_file == SKILL_MD;
        if !is_dropped[*position] && (is_broken_skill || skill(position).is_some()) {
            rivals.push(*position);
        }
    }
    rivals
}

/// A check drops the files' contents, and keeps their fingerprint.
fn is_identical(a: &SkillData, b: &SkillData) -> bool {
    a.fingerprint == b.fingerprint && a.resources() == b.resources()
}

impl Reading {
    fn refuse_as_duplicate(&mut self, other: &str) {
        let Some(skill) = self.skill.take() else { return };
        let message = format!("another skill is named `{}` too, in `{other}`", skill.name());
        let help = "rename one of them, or name one in `exclude`";
        let fault = Fault::new(Code::DuplicateName, message, help);
        self.diagnostics.insert(0, fault.into_diagnostic(Level::Error, &self.label));
        self.duplicate_name = Some(skill.name().to_owned());
    }
}
