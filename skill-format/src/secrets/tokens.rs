//! Finding what looks like a real token in any text.

use std::borrow::Cow;
use std::ops::Range;

use super::keys::complete_pem_keys;
use super::values::{Credential, key_before, looks_random};

/// No service issues a shorter token.
const MIN_TOKEN_BYTES: usize = 20;

/// How the tokens of well-known services begin.
const PREFIXES: &[&str] = &[
    "AGE-SECRET-KEY-1",
    "AIza",
    "AKIA",
    "ASIA",
    "GOCSPX-",
    "SG.",
    "dckr_pat_",
    "dop_v1_",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "gsk_",
    "hf_",
    "npm_",
    "pplx-",
    "pypi-",
    "r8_",
    "rk_live_",
    "shpat_",
    "sk-",
    "sk_live_",
    "whsec_",
    "xai-",
    "xapp-",
    "xoxa-",
    "xoxb-",
    "xoxp-",
    "ya29.",
];

/// A lookup table, because a `match` would cause branch mispredictions.
static IS_TOKEN_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+' | b'/');
        byte += 1;
    }
    table
};

/// The ranges of private keys, known services' tokens, and random values assigned to credentials.
#[inline]
pub(crate) fn find_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let token_in = |run: Range<usize>| {
        known_token(text, run.clone()).or_else(|| is_credential(text, run.clone()).then_some(run))
    };
    complete_pem_keys(text).chain(long_runs(text).filter_map(token_in))
}

#[inline]
pub(super) fn has_known_token(text: &str) -> bool {
    long_runs(text).any(|run| known_token(text, run).is_some())
}

/// `text` with a `*` for each byte of each token, so that it can be quoted. No offset changes.
#[inline]
pub(crate) fn mask_tokens(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for token in find_tokens(text) {
        let stars = text[token.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' });
        masked.to_mut().replace_range(token, &String::from_iter(stars));
    }
    masked
}

#[inline]
fn known_token(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let mut start = run.start;
    // A token may be one segment of a URL.
    text[run].split('/').find_map(|segment| {
        let span = start..start + segment.len();
        start = span.end + 1;
        let is_token = segment.len() >= MIN_TOKEN_BYTES
            && PREFIXES
                .iter()
                .find_map(|prefix| segment.strip_prefix(prefix))
                .is_some_and(looks_random);
        is_token.then_some(span)
    })
}

#[inline]
fn is_credential(text: &str, run: Range<usize>) -> bool {
    let before = text[..run.start].strip_suffix("Bearer ").unwrap_or(&text[..run.start]);
    let before = before.trim_end_matches([' ', '"', '\'', '`']);
    before.ends_with([':', '='])
        && Credential::named_by(key_before(text, before.len() - 1)).is_some()
        && looks_random(&text[run])
}

/// The runs of token characters that are at least [`MIN_TOKEN_BYTES`] long.
///
/// Every such run covers a whole block of half that length, so blocks are tested first. The
/// test needs no branch per byte, and few blocks of prose pass it.
#[inline]
fn long_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    const BLOCK: usize = MIN_TOKEN_BYTES / 2;
    let bytes = text.as_bytes();
    let is_token_byte = |at: usize| IS_TOKEN_BYTE[bytes[at] as usize];
    let mut next = 0;
    std::iter::from_fn(move || {
        while next + BLOCK <= bytes.len() {
            let (mut start, mut is_all_token) = (next, true);
            while next < start + BLOCK {
                is_all_token &= IS_TOKEN_BYTE[bytes[next] as usize];
                next += 1;
            }
            if !is_all_token {
                continue;
            }
            while start > 0 && is_token_byte(start - 1) {
                start -= 1;
            }
            while next < bytes.len() && is_token_byte(next) {
                next += 1;
            }
            if next - start >= MIN_TOKEN_BYTES {
                return Some(start..next);
            }
        }
        None
    })
}

#[test]
fn a_run_is_found_at_any_offset_if_it_is_long_enough() {
    for (start, length) in (0..25).flat_map(|start| (1..45).map(move |length| (start, length))) {
        let text = format!("{}{} 0123456789ab", " ".repeat(start), "x".repeat(length));
        let expected = (length >= MIN_TOKEN_BYTES).then_some(start..start + length);
        assert!(long_runs(&text).eq(expected), "{text:?}");
    }
}
