//! Mapping offsets in the repaired frontmatter back to SKILL.md.

use std::ops::Range;

use super::fences::Sections;
use super::repair::{self, Repair};
use crate::data::Excerpt;
use crate::report::source::Source;

/// Maps the YAML parser's spans to spans in SKILL.md.
pub(super) struct SpanMap<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) sections: &'a Sections,
    pub(super) repairs: &'a [Repair],
}

impl SpanMap<'_> {
    #[inline]
    pub(super) fn span(&self, span: Range<usize>) -> Range<usize> {
        let frontmatter = self.sections.frontmatter.clone();
        let written = &self.source.text[frontmatter.clone()];
        let start = frontmatter.start + repair::original_offset(written, self.repairs, span.start);
        start..start + span.len()
    }

    #[inline]
    pub(super) fn at(&self, span: Range<usize>) -> Excerpt {
        self.source.excerpt(self.span(span))
    }

    /// The closing `---`, which is where a missing field is reported.
    #[inline]
    pub(super) fn end(&self) -> Excerpt {
        self.source.excerpt(self.sections.closing_fence.clone())
    }
}
