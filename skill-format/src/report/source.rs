//! From byte offsets in a file to lines, columns and marked excerpts.

use std::cell::OnceCell;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::data::{Excerpt, printable};
use crate::files::secrets::mask_tokens;

/// How many characters of a long line are shown before the mark, and from the mark on.
const SHOWN_BEFORE: usize = 60;
const SHOWN_AFTER: usize = 80;

/// A text whose lines are indexed when the first fault asks for it.
#[derive(Debug)]
pub struct Source<'a> {
    pub(crate) text: &'a str,
    line_starts: OnceCell<Vec<usize>>,
    /// The text that is quoted, so that no diagnostic puts a token in a build log.
    masked: OnceCell<String>,
}

impl<'a> Source<'a> {
    /// Nothing is indexed yet.
    pub fn new(text: &'a str) -> Self {
        Self { text, line_starts: OnceCell::new(), masked: OnceCell::new() }
    }

    /// The line that `span` starts in, with a mark under the part of `span` that is in it.
    pub fn excerpt(&self, span: Range<usize>) -> Excerpt {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|offset| offset + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        let start = self.text.floor_char_boundary(span.start);
        let line = starts.partition_point(|&offset| offset <= start);
        let line_end = starts.get(line).map_or(self.text.len(), |next| next - 1);

        let masked = self.masked.get_or_init(|| mask_tokens(self.text).into_owned());
        let before = masked[starts[line - 1]..start].trim_start_matches('\u{feff}');
        let after = masked[start..line_end].trim_end_matches('\r');
        let column = before.chars().count() + 1;
        let before = match before.char_indices().nth_back(SHOWN_BEFORE) {
            Some((cut, _)) => format!("…{}", shown(&before[cut..])),
            None => shown(before),
        };
        let (after, ellipsis) = match after.char_indices().nth(SHOWN_AFTER) {
            Some((cut, _)) => (&after[..cut], "…"),
            None => (after, ""),
        };
        let marked = &after[..after.floor_char_boundary(span.len())];
        Excerpt {
            line,
            column,
            text: format!("{before}{}{ellipsis}", shown(after)).into(),
            mark_offset: before.width(),
            mark_width: shown(marked).width().max(1),
        }
    }
}

fn shown(text: &str) -> String {
    printable(text).replace('\t', "    ").replace(is_tag_character, "\u{fffd}")
}

/// Whether `c` is one of the invisible copies of ASCII.
pub(crate) fn is_tag_character(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// Where `part`, which must be a slice of `whole`, lies in it.
pub(crate) fn span_of(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
