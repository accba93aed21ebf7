//! Splitting `allowed-tools`.

/// Splits at commas and white space, except inside parentheses: `Bash(make test *), Read`.
#[inline]
pub(super) fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_separator = move |c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    list.split(is_separator).map(str::trim).filter(|tool| !tool.is_empty())
}
