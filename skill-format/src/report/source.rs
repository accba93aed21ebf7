//! Converting byte offsets in a file to lines, columns and underlined excerpts.

use std::cell::OnceCell;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::data::{Excerpt, floor_char_boundary, line_ending, printable};
use crate::secrets::mask_tokens;

/// A long line is truncated to this many characters before and after the start of the underline.
const SHOWN_BEFORE: usize = 60;
const SHOWN_AFTER: usize = 80;

/// A source text. Its line index is built lazily, for the first excerpt.
#[derive(Debug)]
pub struct Source<'a> {
    pub(crate) text: &'a str,
    line_starts: OnceCell<Vec<usize>>,
    /// `text` with its secrets masked. Excerpts quote this copy, so no token reaches a build log.
    masked: OnceCell<String>,
}

impl<'a> Source<'a> {
    /// Wraps `text`, without indexing it yet.
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, line_starts: OnceCell::new(), masked: OnceCell::new() }
    }

    /// The line that `span` starts in, with the part of `span` on that line underlined.
    #[inline]
    pub fn excerpt(&self, span: Range<usize>) -> Excerpt {
        let starts = self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(line_ending(self.text) as u8, self.text.as_bytes());
            std::iter::once(0).chain(ends.map(|offset| offset + 1)).collect()
        });
        let start = floor_char_boundary(self.text, span.start);
        let line = starts.partition_point(|&offset| offset <= start);
        let line_end = starts.get(line).map_or(self.text.len(), |next| next - 1);

        let masked = self.masked.get_or_init(|| mask_tokens(self.text).into_owned());
        let before = masked[starts[line - 1]..start].trim_start_matches('\u{feff}');
        let after = masked[start..line_end].trim_end_matches('\r');
        let column = before.chars().count() + 1;
        let before = match before.char_indices().nth_back(SHOWN_BEFORE) {
            Some((cut, _)) => format!("…{}", for_display(&before[cut..])),
            None => for_display(before),
        };
        let (after, ellipsis) = match after.char_indices().nth(SHOWN_AFTER) {
            Some((cut, _)) => (&after[..cut], "…"),
            None => (after, ""),
        };
        let marked = &after[..floor_char_boundary(after, span.len())];
        Excerpt {
            line,
            column,
            text: format!("{before}{}{ellipsis}", for_display(after)).into(),
            mark_offset: before.width(),
            mark_width: for_display(marked).width().max(1),
        }
    }
}

#[inline]
fn for_display(text: &str) -> String {
    printable(text).replace('\t', "    ").replace(is_tag_character, "\u{fffd}")
}

/// Whether `c` is a Unicode tag character: an invisible counterpart of an ASCII character.
#[inline]
pub(crate) fn is_tag_character(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// The byte range of `part` in `whole`. `part` must be a subslice of `whole`.
#[inline]
pub(crate) fn span_of(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
