//! Parsing Markdown of any length in bounded memory.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

/// The parser can take a hundred times the size of its input, so a longer text is parsed in parts.
const WINDOW_BYTES: usize = 128 << 10;

/// Calls `visit` with each event of `markdown` and its place.
///
/// A long text is cut between blocks where it can be. A reference link is found only if its
/// definition is in the same part.
pub(super) fn parse(markdown: &str, visit: &mut dyn FnMut(Event<'_>, Range<usize>)) {
    let mut start = 0;
    while start < markdown.len() {
        let mut part = &markdown[start..markdown.floor_char_boundary(start + WINDOW_BYTES)];
        if start + part.len() < markdown.len() {
            part = &part[..last_block(part).unwrap_or(part.len())];
        }
        for (event, span) in events(part) {
            visit(event, start + span.start..start + span.end);
        }
        start += part.len();
    }
}

fn events(markdown: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let extensions = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, extensions).into_offset_iter()
}

/// The start of the line on which the last top-level block begins, if that is past the middle.
fn last_block(part: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut last = 0;
    for (event, span) in events(part) {
        match event {
            Event::Start(_) if depth == 0 => (depth, last) = (1, span.start),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    part[..last].rfind('\n').map(|end| end + 1).filter(|start| *start > part.len() / 2)
}
