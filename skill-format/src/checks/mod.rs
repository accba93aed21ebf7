//! The rules that look at a whole skill, one in each file.

pub(crate) mod folder_name;
mod links;
mod packaging;
mod possible_secret;

use std::ops::Range;

use crate::data::Resource;
use crate::files::walk::Place;
use crate::frontmatter::Fields;
use crate::report::fault::Fault;
use crate::report::source::Source;

/// The skill that is being checked.
pub(crate) struct Subject<'a> {
    pub(crate) place: Place<'a>,
    /// SKILL.md.
    pub(crate) source: &'a Source<'a>,
    /// `None` if the frontmatter is not readable.
    pub(crate) fields: Option<&'a Fields>,
    /// Where the instructions are in SKILL.md.
    pub(crate) body: Range<usize>,
    /// Sorted by path.
    pub(crate) resources: &'a [Resource],
}

type Check = fn(&Subject<'_>) -> Vec<Fault>;

/// The faults that can refuse a skill. Every reading looks for them.
pub(crate) fn rules(subject: &Subject<'_>) -> Vec<Fault> {
    run(&[folder_name::check], subject)
}

/// The faults that only an author needs to hear of.
pub(crate) fn advice(subject: &Subject<'_>) -> Vec<Fault> {
    run(&[links::check, packaging::check, possible_secret::check], subject)
}

fn run(checks: &[Check], subject: &Subject<'_>) -> Vec<Fault> {
    checks.iter().flat_map(|check| check(subject)).collect()
}
