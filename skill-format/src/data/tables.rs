//! The shared text, lists and files that skills refer to by index.
//!
//! A pointer in a binary takes 32 bytes, counting its relocation entry. So the skills of a macro
//! call share a few long lists, and each skill stores only its ranges in them.

use std::borrow::Cow;
use std::ops::Range;

use super::{Diagnostic, Origin, Resource, Text};

/// A start and an end offset, in half the size of a `Range<usize>`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span(pub u32, pub u32);

impl Span {
    /// Converts `range`, which must end below 4 GiB.
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        let narrow = |offset| u32::try_from(offset).expect("the limits keep offsets small");
        Self(narrow(range.start), narrow(range.end))
    }

    /// The span as a range, for indexing.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

/// The storage for one loaded skill, or for several embedded ones.
#[derive(Debug)]
pub struct Tables {
    /// Where the skills came from.
    pub origin: Origin,
    /// Names and other fields, one after another.
    pub text: Text,
    /// The items of all lists of strings, as parts of `text`.
    pub list_items: Cow<'static, [Span]>,
    /// The files of each skill in turn.
    pub resources: Cow<'static, [Resource]>,
    /// The warnings of each skill in turn.
    pub warnings: Cow<'static, [Diagnostic]>,
}

impl Tables {
    /// Tables with nothing in them.
    #[inline]
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            text: Cow::Borrowed(""),
            list_items: Cow::Borrowed(&[]),
            resources: Cow::Borrowed(&[]),
            warnings: Cow::Borrowed(&[]),
        }
    }

    /// Appends a string, and returns its span in `text`.
    #[inline]
    pub fn add_text(&mut self, text: &str) -> Span {
        let start = self.text.len();
        self.text.to_mut().push_str(text);
        Span::new(start..self.text.len())
    }

    /// Appends a list of strings, and returns its span in `list_items`.
    #[inline]
    pub fn add_list(&mut self, items: &mut dyn Iterator<Item = &str>) -> Span {
        let start = self.list_items.len();
        for item in items {
            let item = self.add_text(item);
            self.list_items.to_mut().push(item);
        }
        Span::new(start..self.list_items.len())
    }

    /// The string that [`add_text`](Self::add_text) put at `span`.
    #[inline]
    pub fn text(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The strings that [`add_list`](Self::add_list) put at `span`.
    pub fn list(&self, span: Span) -> impl ExactSizeIterator<Item = &str> {
        self.list_items[span.range()].iter().map(|item| self.text(*item))
    }
}
