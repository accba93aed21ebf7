//! Cutting a long text into pages, at line ends where it can.

/// About 6,000 tokens.
const PAGE_BYTES: usize = 24_000;

/// How far a page break may move back to fall at the end of a line.
const SLACK_BYTES: usize = 1_000;

pub(super) fn count(text: &str) -> usize {
    text.len().div_ceil(PAGE_BYTES).max(1)
}

/// Page `number`, from 1. The pages together are the whole text.
pub(super) fn get(text: &str, number: usize) -> Option<&str> {
    (1..=count(text)).contains(&number).then(|| &text[end(text, number - 1)..end(text, number)])
}

/// The number of the page that holds the byte at `offset`.
pub(super) fn number_at(text: &str, offset: usize) -> usize {
    let number = offset / PAGE_BYTES + 1;
    (number + usize::from(offset >= end(text, number))).min(count(text))
}

/// Where page `number` ends. No earlier page affects this, so any page is found in constant time.
fn end(text: &str, number: usize) -> usize {
    let limit = text.floor_char_boundary(number * PAGE_BYTES);
    if limit == text.len() {
        return limit;
    }
    let earliest = text.floor_char_boundary(limit.saturating_sub(SLACK_BYTES));
    text[earliest..limit].rfind('\n').map_or(limit, |offset| earliest + offset + 1)
}
