//! `not-portable`: a path to the skill in one agent's folder, such as `~/.claude/skills/NAME`.

use std::ops::Range;

use memchr::memmem::Finder;

use super::Subject;
use crate::data::{Code, path};
use crate::report::fault::Fault;
use crate::report::source::Source;

/// About two lines.
const NEARBY_BYTES: usize = 160;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let Some(fields) = subject.fields else { return Vec::new() };
    let tail = format!("/skills/{}", fields.name);
    let (finder, mut faults) = (Finder::new(&tail), Vec::new());
    for file in subject.resources {
        // A README tells people where to put the skill.
        let is_readme = path::file_name(file.path()).eq_ignore_ascii_case("readme.md");
        let Some(text) = file.text().filter(|_| !is_readme) else { continue };
        let mut spans = finder.find_iter(text.as_bytes()).filter_map(|at| {
            let start = text[..at].trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
            let dot = text[..start].strip_suffix('.')?;
            let end = at + tail.len();
            // The folder alone is usually where a command installs the skill.
            let is_used = match text[end..].strip_prefix('/') {
                Some(rest) => rest.starts_with(char::is_alphanumeric),
                None => dot.trim_end_matches(['~', '/']).ends_with("cd "),
            };
            let is_whole = start < at
                && !dot.ends_with(char::is_alphanumeric)
                && !text[end..].starts_with(|c: char| c.is_alphanumeric() || c == '-');
            (is_used && is_whole).then_some(dot.len()..end)
        });
        let Some(span) = spans.next() else { continue };
        let written = &text[span.clone()];
        // Naming the folders of several agents side by side allows for each.
        let is_alternative =
            |other: Range<usize>| other.start < span.end + NEARBY_BYTES && text[other] != *written;
        if !spans.any(is_alternative) {
            let message =
                format!("`{written}` does not exist where the skill is installed elsewhere");
            let help = "write the path from the skill's own folder, as in `scripts/run.py`";
            let fault = Fault::new(Code::NotPortable, message, help);
            faults.push(fault.at(Source::new(text).excerpt(span)).in_file(file.path()));
        }
    }
    faults
}
