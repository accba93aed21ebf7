//! Markdown's block structure: quotes, list items, code blocks, comments and paragraphs.

use std::ops::Range;

use super::{Piece, inline};
use crate::data::line_ending;

/// A line that is indented by this many columns is code.
const CODE_INDENT: usize = 4;
/// Deeper quotes and lists are read as text, which bounds the work for a blank line.
const MAX_NESTING: usize = 32;

pub(super) fn scan<'a>(markdown: &'a str, visit: &mut dyn FnMut(Piece<'a>)) {
    let mut scanner = Scanner { markdown, visit, containers: Vec::new(), open: Open::Nothing };
    let mut start = 0;
    let bytes = markdown.as_bytes();
    for ending in memchr::memchr_iter(line_ending(markdown) as u8, bytes).chain([bytes.len()]) {
        let end = ending - usize::from(matches!(bytes[start..ending], [.., b'\r']));
        scanner.line(Line { bytes: &bytes[..end], at: start });
        start = ending + 1;
    }
    scanner.close();
}

#[derive(Clone, Copy)]
enum Container {
    Quote,
    /// A list item, whose lines are indented by this many columns.
    Item(usize),
}

/// The block that the next line may continue.
enum Open<'a> {
    Nothing,
    Paragraph(Range<usize>),
    Fence { mark: u8, length: usize, indent: usize, language: &'a str, start: usize },
    Indented { start: usize },
    Comment,
}

struct Scanner<'a, 'v> {
    markdown: &'a str,
    visit: &'v mut dyn FnMut(Piece<'a>),
    containers: Vec<Container>,
    open: Open<'a>,
}

impl Scanner<'_, '_> {
    fn line(&mut self, mut line: Line<'_>) {
        let mut continued = 0;
        while continued < self.containers.len() && line.continues(self.containers[continued]) {
            continued += 1;
        }
        if continued == self.containers.len() && self.continues_raw_block(line) {
            return;
        }
        // Lazy continuation: a paragraph's later lines may omit the indent and the `>`.
        let is_text = || line.indent() >= CODE_INDENT || !line.starts_block();
        match &mut self.open {
            Open::Paragraph(paragraph) if !line.is_blank() && is_text() => {
                paragraph.end = line.bytes.len();
                return;
            }
            _ => {}
        }
        if continued < self.containers.len() || !matches!(self.open, Open::Indented { .. }) {
            self.close();
        }
        self.containers.truncate(continued);
        while self.containers.len() < MAX_NESTING {
            let Some(container) = line.open_container() else { break };
            self.containers.push(container);
        }
        if !line.is_blank() {
            self.open_block(line);
        }
    }

    /// Consumes `line` and returns true if a fenced block or an HTML comment is open.
    fn continues_raw_block(&mut self, mut line: Line<'_>) -> bool {
        match self.open {
            Open::Fence { mark, length, indent, language, start } => {
                let is_closing = |(found, count): (u8, usize)| {
                    found == mark && count >= length && line.text()[count..].trim_ascii().is_empty()
                };
                if line.fence().is_some_and(is_closing) {
                    self.open = Open::Nothing;
                } else {
                    line.skip_indent(indent);
                    (self.visit)(Piece::CodeLine { language, block: start, text: line.range() });
                }
            }
            Open::Comment if self.markdown[line.range()].contains("-->") => {
                self.open = Open::Nothing
            }
            Open::Comment => {}
            _ => return false,
        }
        true
    }

    fn open_block(&mut self, mut line: Line<'_>) {
        let indent = line.indent();
        if indent >= CODE_INDENT {
            let start = if let Open::Indented { start } = self.open { start } else { line.at };
            self.open = Open::Indented { start };
            line.skip_indent(CODE_INDENT);
            return (self.visit)(Piece::CodeLine {
                language: "",
                block: start,
                text: line.range(),
            });
        }
        line.skip_indent(indent);
        let text = &self.markdown[line.range()];
        self.open = Open::Nothing;
        if let Some((mark, length)) = line.fence() {
            let language = text[length..].split_whitespace().next().unwrap_or_default();
            self.open = Open::Fence { mark, length, indent, language, start: line.at };
        } else if text.starts_with("<!--") {
            self.open = Open::Comment;
            self.continues_raw_block(line);
        } else if let Some(target) = inline::definition(text) {
            (self.visit)(Piece::Link {
                span: line.range(),
                target: line.at + target.start..line.at + target.end,
            });
        } else if line.is_single_line_block() {
            inline::scan(self.markdown, line.range(), self.visit);
        } else {
            self.open = Open::Paragraph(line.range());
        }
    }

    fn close(&mut self) {
        if let Open::Paragraph(paragraph) = std::mem::replace(&mut self.open, Open::Nothing) {
            inline::scan(self.markdown, paragraph, self.visit);
        }
    }
}

/// The unconsumed part of a line: `bytes[at..]`.
#[derive(Clone, Copy)]
struct Line<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Line<'a> {
    fn range(self) -> Range<usize> {
        self.at..self.bytes.len()
    }

    /// The line after its indent.
    fn text(self) -> &'a [u8] {
        self.bytes[self.at..].trim_ascii_start()
    }

    fn is_blank(self) -> bool {
        self.text().is_empty()
    }

    fn indent(mut self) -> usize {
        self.skip_indent(usize::MAX)
    }

    /// Skips up to `columns` of white space, and returns the number of columns skipped.
    fn skip_indent(&mut self, columns: usize) -> usize {
        let mut skipped = 0;
        while skipped < columns && self.at < self.bytes.len() {
            skipped += match self.bytes[self.at] {
                b' ' => 1,
                b'\t' => 4 - skipped % 4,
                _ => break,
            };
            self.at += 1;
        }
        skipped
    }

    /// Whether this line is inside `container`. If so, skips the container's `>` or indent.
    fn continues(&mut self, container: Container) -> bool {
        let is_inside = match container {
            Container::Quote => self.text().starts_with(b">") && self.indent() < CODE_INDENT,
            Container::Item(width) => self.is_blank() || self.indent() >= width,
        };
        match container {
            Container::Quote if is_inside => drop(self.open_container()),
            Container::Item(width) if is_inside => drop(self.skip_indent(width)),
            _ => {}
        }
        is_inside
    }

    /// Skips a `>`, or the marker of a list item.
    fn open_container(&mut self) -> Option<Container> {
        let mut rest = *self;
        let indent = rest.skip_indent(CODE_INDENT);
        let text = &rest.bytes[rest.at..];
        let marker = match text {
            _ if indent >= CODE_INDENT => return None,
            [b'>', ..] => {
                self.at = rest.at + 1;
                self.skip_indent(1);
                return Some(Container::Quote);
            }
            [b'-' | b'*' | b'+', ..] if !rest.is_rule() => 1,
            [b'0'..=b'9', ..] => {
                let digits = text.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
                matches!(text.get(digits), Some(b'.' | b')')).then_some(digits + 1)?
            }
            _ => return None,
        };
        rest.at += marker;
        let gap = match rest.indent() {
            _ if rest.is_blank() => 1,
            0 => return None,
            gap if gap > CODE_INDENT => 1,
            gap => gap,
        };
        rest.skip_indent(gap);
        *self = rest;
        Some(Container::Item(indent + marker + gap))
    }

    /// The fence character and its count, if this line is a code fence.
    fn fence(self) -> Option<(u8, usize)> {
        let text @ [mark @ (b'`' | b'~'), ..] = self.text() else { return None };
        let length = text.iter().take_while(|byte| *byte == mark).count();
        let is_code_span = *mark == b'`' && text[length..].contains(&b'`');
        (length >= 3 && !is_code_span && self.indent() < CODE_INDENT).then_some((*mark, length))
    }

    fn is_rule(self) -> bool {
        let text @ [mark @ (b'-' | b'*' | b'_' | b'='), _, _, ..] = self.text() else {
            return false;
        };
        text.iter().all(|byte| byte == mark || *byte == b' ')
    }

    /// Whether this line is a heading, a horizontal rule or a table row.
    fn is_single_line_block(self) -> bool {
        match self.text() {
            text @ [b'#', ..] => {
                text.iter().find(|byte| **byte != b'#').is_none_or(u8::is_ascii_whitespace)
            }
            [b'|', ..] => true,
            _ => self.is_rule(),
        }
    }

    /// Whether this line ends the paragraph before it.
    fn starts_block(mut self) -> bool {
        !self.text().first().is_some_and(u8::is_ascii_alphabetic)
            && (self.is_single_line_block()
                || self.fence().is_some()
                || self.text().starts_with(b"<!--")
                || self.open_container().is_some())
    }
}
