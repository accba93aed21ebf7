//! Quoting values that the author meant as text, but that YAML would reject or truncate.

use std::borrow::Cow;
use std::ops::Range;

use super::yaml;
use crate::Limits;
use crate::data::Code;
use crate::report::source::span_of;

/// A value to put in quotes.
pub(super) struct Repair {
    /// `unquoted-value` or `truncated-value`.
    pub(super) code: Code,
    pub(super) value: Range<usize>,
    /// The range that the diagnostic underlines.
    pub(super) mark: Range<usize>,
}

/// The repair for an unquoted `description` with a ` #word`, which YAML takes for a comment.
#[inline]
pub(super) fn truncated_description(frontmatter: &str) -> Option<Repair> {
    if !frontmatter.contains('#') {
        return None;
    }
    let entry =
        entries(frontmatter).find(|entry| entry.is_top_level && entry.key == "description")?;
    let value = without_comment(without_anchor_and_comments(entry.value));
    if value.starts_with(['"', '\'', '|', '>', '[', '{', '*', '!']) {
        return None;
    }
    let hash = comment_starts(value).next()?;
    let word = value[hash..].split_whitespace().next()?;
    let (value, mark) = (span_of(value, frontmatter), span_of(word, frontmatter));
    Some(Repair { code: Code::TruncatedValue, value, mark })
}

/// The repairs, in order, for one-line values that are invalid YAML even when parsed alone.
#[inline]
pub(super) fn unquoted_values(frontmatter: &str, limits: &Limits) -> Vec<Repair> {
    let broken = |entry: Entry<'_>| {
        let value = without_comment(entry.value);
        if value.contains('\n') || entry.starts_below || !reads_as_prose(value) {
            return None;
        }
        let line = format!("key: {value}");
        let is_broken = matches!(
            yaml::parse(&line, limits),
            Err(yaml::Error::Invalid { .. } | yaml::Error::RepeatedKey { .. })
        );
        let value = span_of(value, frontmatter);
        is_broken.then(|| Repair { code: Code::UnquotedValue, mark: value.clone(), value })
    };
    entries(frontmatter).filter_map(broken).collect()
}

/// Puts each repair's value in single quotes. `repairs` must be sorted. Line numbers do not change.
#[inline]
pub(super) fn apply<'a>(frontmatter: &'a str, repairs: &[Repair]) -> Cow<'a, str> {
    if repairs.is_empty() {
        return Cow::Borrowed(frontmatter);
    }
    let mut repaired = String::new();
    let mut copied = 0;
    for Repair { value, .. } in repairs {
        let escaped = frontmatter[value.clone()].replace('\'', "''");
        repaired.extend([&frontmatter[copied..value.start], "'", &escaped, "'"]);
        copied = value.end;
    }
    Cow::Owned(repaired + &frontmatter[copied..])
}

/// Maps `offset` in the output of [`apply`] back to an offset in `frontmatter`.
#[inline]
pub(super) fn original_offset(frontmatter: &str, repairs: &[Repair], mut offset: usize) -> usize {
    for Repair { value, .. } in repairs {
        let added = 2 + frontmatter[value.clone()].matches('\'').count();
        if offset < value.end + added {
            return offset.min(value.start);
        }
        offset -= added;
    }
    offset
}

/// A `key: value` that starts a line.
struct Entry<'a> {
    key: &'a str,
    is_top_level: bool,
    /// The trimmed value, including its indented continuation lines.
    value: &'a str,
    starts_below: bool,
}

/// The entries that have a scalar or flow value. Text inside a value is never taken for an entry.
#[inline]
fn entries(frontmatter: &str) -> impl Iterator<Item = Entry<'_>> {
    let is_blank_or_comment =
        |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let mut lines = frontmatter.lines().filter(|line| !line.trim().is_empty()).peekable();
    let mut margin = None;
    std::iter::from_fn(move || {
        loop {
            let line = lines.find(|line| !is_blank_or_comment(line))?;
            let is_top_level = indent(line) <= *margin.get_or_insert(indent(line));
            let item = line.trim_start_matches([' ', '-']);
            let (key, first) = key_and_value(item).unwrap_or(("", item));
            let starts_below = without_comment(first).is_empty();
            let opens_block =
                |next: &str| next.trim().starts_with("- ") || key_and_value(next.trim()).is_some();
            if starts_below
                && lines.clone().find(|line| !is_blank_or_comment(line)).is_none_or(opens_block)
            {
                continue;
            }
            let mut span = span_of(first, frontmatter);
            let depth = if key.is_empty() { indent(line) } else { line.len() - item.len() };
            while let Some(next) = lines.next_if(|next| indent(next) > depth) {
                span.end = span_of(next, frontmatter).end;
            }
            if !key.is_empty() {
                return Some(Entry {
                    key,
                    is_top_level,
                    value: frontmatter[span].trim(),
                    starts_below,
                });
            }
        }
    })
}

#[inline]
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_./ ".contains(c));
    (is_key && (value.is_empty() || value.starts_with([' ', '\t']))).then(|| (key, value.trim()))
}

/// The offsets of each `#` that YAML takes for the start of a comment.
#[inline]
fn comment_starts(value: &str) -> impl Iterator<Item = usize> {
    let offsets = value.match_indices('#').map(|(offset, _)| offset);
    offsets.filter(|&offset| offset == 0 || value[..offset].ends_with([' ', '\t', '\n']))
}

/// Strips a deliberate comment: `# note`, but not `#word`.
#[inline]
fn without_comment(value: &str) -> &str {
    let is_deliberate =
        |&offset: &usize| value[offset + 1..].chars().next().is_none_or(char::is_whitespace);
    value[..comment_starts(value).find(is_deliberate).unwrap_or(value.len())].trim_end()
}

/// Drops the anchor and the comments that may stand between a key and its value.
#[inline]
fn without_anchor_and_comments(mut value: &str) -> &str {
    loop {
        let end = match value.chars().next() {
            Some('&') => value.find(char::is_whitespace),
            Some('#') if without_comment(value).is_empty() => value.find('\n'),
            _ => return value,
        };
        value = value[end.unwrap_or(value.len())..].trim_start();
    }
}

/// Distinguishes prose, such as `"Deep" research` or `[file] [flags]`, from a malformed string,
/// list or map.
#[inline]
fn reads_as_prose(value: &str) -> bool {
    let balanced = |open, close| value.matches(open).count() == value.matches(close).count();
    match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].contains(quote) && !value.ends_with(quote),
        Some('[') => balanced('[', ']'),
        Some('{') => {
            value.starts_with("{{")
                || (balanced('{', '}') && !(value.ends_with('}') && value.contains(':')))
        }
        Some(_) => true,
        None => false,
    }
}
