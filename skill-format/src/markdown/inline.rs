//! Markdown's inline structure: code spans and links.

use std::ops::Range;

use super::Piece;

/// Lookahead limits, which keep the scan linear.
const MAX_BACKTICKS: usize = 8;
const MAX_PARENTHESES: usize = 8;
const MAX_LINK_BYTES: usize = 1024;

pub(super) fn scan<'a>(
    markdown: &'a str,
    paragraph: Range<usize>,
    visit: &mut dyn FnMut(Piece<'a>),
) {
    let bytes = &markdown.as_bytes()[..paragraph.end];
    let (mut at, mut prose) = (paragraph.start, paragraph.start);
    let mut open_brackets = Vec::new();
    // An unclosed run of backticks is plain text, and so is every later run of that length.
    let mut is_unclosed = [false; MAX_BACKTICKS + 1];
    while at < bytes.len() {
        let (end, piece) = match bytes[at] {
            b'\\' => (at + 2, None),
            b'`' => {
                let length = backticks(bytes, at);
                let may_close = length <= MAX_BACKTICKS && !is_unclosed[length];
                match may_close.then(|| closing_backticks(bytes, at + length, length)).flatten() {
                    Some(close) => (close + length, Some(Piece::CodeSpan(at + length..close))),
                    None => {
                        if may_close {
                            is_unclosed[length] = true;
                        }
                        (at + length, None)
                    }
                }
            }
            b'[' => {
                open_brackets.push(at - usize::from(at > paragraph.start && bytes[at - 1] == b'!'));
                (at + 1, None)
            }
            b']' => match (open_brackets.pop(), destination(bytes, at + 1)) {
                (Some(start), Some((target, end))) => {
                    (end, Some(Piece::Link { span: start..end, target }))
                }
                _ => (at + 1, None),
            },
            _ => {
                at += 1;
                // Skip ahead: the four bytes matched above all lie in this range.
                while at < bytes.len() && !matches!(bytes[at], b'['..=b'`') {
                    at += 1;
                }
                continue;
            }
        };
        if let Some(piece) = piece {
            visit(Piece::Prose(prose..at));
            visit(piece);
            prose = end;
        }
        at = end;
    }
    visit(Piece::Prose(prose..paragraph.end));
}

fn backticks(bytes: &[u8], at: usize) -> usize {
    let mut end = at;
    while end < bytes.len() && bytes[end] == b'`' {
        end += 1;
    }
    end - at
}

fn closing_backticks(bytes: &[u8], mut at: usize, length: usize) -> Option<usize> {
    while at < bytes.len() {
        match if bytes[at] == b'`' { backticks(bytes, at) } else { 0 } {
            found if found == length => return Some(at),
            found => at += found.max(1),
        }
    }
    None
}

/// The target of the `(target "title")` at `at`, and the offset after its `)`.
fn destination(bytes: &[u8], at: usize) -> Option<(Range<usize>, usize)> {
    let bytes = &bytes[..bytes.len().min(at + MAX_LINK_BYTES)];
    let after_space = |at: usize| bytes.len() - bytes[at..].trim_ascii_start().len();
    if bytes.get(at) != Some(&b'(') {
        return None;
    }
    let (target, end) = target(bytes, after_space(at + 1))?;
    let mut at = after_space(end);
    if let Some(open @ (b'"' | b'\'' | b'(')) = bytes.get(at).filter(|_| at > end) {
        let close = if *open == b'(' { b')' } else { *open };
        at = after_space(at + 2 + bytes[at + 1..].iter().position(|byte| *byte == close)?);
    }
    (bytes.get(at) == Some(&b')')).then_some((target, at + 1))
}

/// The bare or `<bracketed>` target at `start`, and the offset after it.
fn target(bytes: &[u8], start: usize) -> Option<(Range<usize>, usize)> {
    if bytes.get(start) == Some(&b'<') {
        let end = start + 1 + bytes[start + 1..].iter().position(|byte| b"<>\n".contains(byte))?;
        return (bytes[end] == b'>').then_some((start + 1..end, end + 1));
    }
    let (mut at, mut depth) = (start, 0);
    while at < bytes.len() && bytes[at] > b' ' {
        match bytes[at] {
            b'\\' if bytes.get(at + 1).is_some_and(u8::is_ascii_punctuation) => at += 1,
            b'(' if depth == MAX_PARENTHESES => return None,
            b'(' => depth += 1,
            b')' if depth == 0 => break,
            b')' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    (depth == 0).then_some((start..at, at))
}

/// The target's range, if `line` is a link reference definition (`[label]: target "title"`) whose
/// target looks like a path or a URL.
pub(super) fn definition(line: &str) -> Option<Range<usize>> {
    let (label, rest) = line.strip_prefix('[')?.split_once(']')?;
    let rest = rest.strip_prefix(':')?.trim_start();
    let (target, end) = target(line.as_bytes(), line.len() - rest.len())?;
    let after = line[end..].trim_start();
    let is_footnote = label.starts_with('^');
    let is_path = line[target.clone()].contains(['.', '/']);
    (!is_footnote && is_path && (after.is_empty() || after.starts_with(['"', '\'', '('])))
        .then_some(target)
}
