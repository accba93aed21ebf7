//! The Markdown files of a skill.

use std::ops::Range;

use crate::data::{Resource, SKILL_MD};
use crate::report::fault::Fault;
use crate::report::source::Source;

/// A Markdown file of the skill.
pub(crate) struct Page<'a> {
    pub(crate) path: &'a str,
    pub(crate) source: Source<'a>,
    /// Where the Markdown starts in `source`, after any frontmatter.
    pub(crate) start: usize,
}

/// SKILL.md, from the offset `body`, and then the other Markdown files.
pub(crate) fn pages(resources: &[Resource], body: usize) -> Vec<Page<'_>> {
    let mut pages = Vec::new();
    for file in resources {
        let (path, source) = (file.path(), Source::new(file.text().unwrap_or_default()));
        if path == SKILL_MD {
            pages.insert(0, Page { path, source, start: body });
        } else if file.is_markdown() && is_about_the_skill(path) {
            pages.push(Page { path, source, start: 0 });
        }
    }
    pages
}

/// False for templates, examples, nested skills and the like, whose paths are not this skill's.
fn is_about_the_skill(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    !["assets/", "template", "example", "fixture", "skill.md", "changelog"]
        .iter()
        .any(|part| path.contains(part))
}

impl<'a> Page<'a> {
    pub(crate) fn markdown(&self) -> &'a str {
        &self.source.text[self.start..]
    }

    /// Points `fault` at `span`, a range in [`markdown`](Self::markdown).
    pub(crate) fn place(&self, fault: Fault, span: &Range<usize>) -> Fault {
        fault
            .at(self.source.excerpt(self.start + span.start..self.start + span.end))
            .in_file(self.path)
    }
}
