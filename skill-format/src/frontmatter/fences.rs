//! Splitting SKILL.md at its two lines of `---`.

use std::ops::Range;

use crate::checkout;
use crate::data::Code;
use crate::report::fault::Fault;
use crate::report::source::{Source, span_of};

const FENCE: &str = "---";

/// The parts of SKILL.md, as byte ranges.
pub(super) struct Sections {
    pub(super) frontmatter: Range<usize>,
    pub(super) closing_fence: Range<usize>,
    /// The body, without surrounding white space.
    pub(super) body: Range<usize>,
}

#[inline]
pub(super) fn split(source: &Source<'_>) -> Result<Sections, Fault> {
    let text = source.text;
    let is_fence = |line: &&str| line.trim_end() == FENCE;
    let mut lines = text.trim_start_matches('\u{feff}').split_inclusive('\n');

    let first = lines.find(|line| !line.trim().is_empty());
    let Some(opening) = first.filter(is_fence).map(|line| span_of(line, text)) else {
        let help = match first {
            Some(line) if line.starts_with("---\r") => {
                "lines end with CR alone: save with LF or CRLF"
            }
            Some(line) if line.trim() == FENCE => "remove the spaces before `---`",
            _ if checkout::is_lfs_pointer(text) => checkout::LFS_HELP,
            _ if checkout::link_target(text).is_some() => checkout::LINK_HELP,
            _ => "start the file with a line of `---`, then `name:` and `description:`, then `---`",
        };
        let at = source.excerpt(first.map_or(0..0, |line| span_of(line, text)));
        let message = "SKILL.md does not start with frontmatter";
        return Err(Fault::new(Code::MissingFrontmatter, message, help).at(at));
    };
    let Some(closing) = lines.find(is_fence).map(|line| span_of(line, text)) else {
        let help = "end it with a line of exactly `---`, not indented";
        let fault = Fault::new(Code::UnclosedFrontmatter, "the frontmatter is never closed", help);
        return Err(fault.at(source.excerpt(opening)));
    };
    Ok(Sections {
        frontmatter: opening.end..closing.start,
        body: span_of(text[closing.end..].trim(), text),
        closing_fence: closing,
    })
}
