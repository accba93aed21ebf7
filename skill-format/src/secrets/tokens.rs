//! Finding what looks like a real token in any text.

use std::borrow::Cow;
use std::ops::Range;

use super::keys::complete_pem_keys;
use super::values::{Credential, key_before, looks_random, may_be_token};

/// No service issues a shorter token.
const MIN_TOKEN_BYTES: usize = 20;

/// How the tokens of well-known services begin.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "AGE-SECRET-KEY-1", "AIza", "ATATT3", "GOCSPX-", "SG.", "dapi", "dckr_pat_", "dop_v1_", "gho_",
    "ghp_", "ghr_", "ghs_", "ghu_", "github_pat_", "glpat-", "gsk_", "hf_", "hvs.", "lin_api_",
    "npm_", "ntn_", "pplx-", "pypi-Ag", "r8_", "rk_live_", "shpat_", "sk-", "sk_live_", "tvly-",
    "whsec_", "xai-", "xapp-", "xoxa-", "xoxb-", "xoxp-", "ya29.",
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
/// Each comes with whether it is certain, as the first two are.
pub(crate) fn find_tokens(text: &str) -> impl Iterator<Item = (Range<usize>, bool)> {
    let token_in = |run: Range<usize>| match known_token(text, run.clone()) {
        Some(token) => Some((token, true)),
        None => is_credential(text, run.clone()).then_some((run, false)),
    };
    complete_pem_keys(text).map(|key| (key, true)).chain(long_runs(text).filter_map(token_in))
}

#[inline]
pub(super) fn has_known_token(text: &str) -> bool {
    long_runs(text).any(|run| known_token(text, run).is_some())
}

/// `text` with a `*` for each byte of each token, so that it can be quoted. No offset changes.
#[inline]
pub(crate) fn mask_tokens(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for (token, _) in find_tokens(text) {
        let stars = text[token.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' });
        masked.to_mut().replace_range(token, &String::from_iter(stars));
    }
    masked
}

#[inline]
fn known_token(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    // Base64 holds every short prefix somewhere, so one counts only near the end of a run.
    const MAX_INNER_BYTES: usize = 200;
    let (bytes, mut end) = (text.as_bytes(), run.start);
    let url = text[run.clone()].trim_start_matches('/');
    let is_webhook = url.starts_with("hooks.slack.com/") || url.starts_with("discord.com/api/web");
    // A token may be one segment of a URL, or follow a `-`, or an escape such as `\n` or `%20`.
    text[run].split('/').find_map(|segment| {
        let start = end;
        end += segment.len() + 1;
        let stop = end - 1;
        let follows_sign = |at: &usize| match bytes[..*at] {
            [.., b'+'] | [.., b'\\', _] | [.., b'%', _, _] | [.., b'0'..=b'9', b'm'] => true,
            // A prefix of two letters is too common inside names, as in `locale-sk-HASH.js`.
            [.., b'-' | b'_' | b'.'] => bytes[at + 2].is_ascii_alphanumeric(),
            _ => false,
        };
        let inner = stop.saturating_sub(MAX_INNER_BYTES).max(start + 1)
            ..stop.saturating_sub(MIN_TOKEN_BYTES - 1);
        let mut starts = std::iter::once(start).chain(inner.filter(follows_sign));
        starts
            .find(|&at| is_known(&text[at..stop]) || is_webhook && looks_random(segment))
            .map(|at| at..stop)
    })
}

#[inline]
fn is_known(token: &str) -> bool {
    // An AWS key ID is too short to tell from a word, but has a fixed form.
    let is_aws_id = || {
        let id = token[4..].split(['-', '_', '.', '+']).next().unwrap_or_default();
        let is_base32 = id.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7'));
        let is_word =
            id.contains("YOUR") || token.starts_with("ASIA") && !id.contains(char::is_numeric);
        id.len() == 16 && is_base32 && !is_word && may_be_token(id)
    };
    // The shorter a prefix, the more must follow it.
    let has_prefix = |prefix: &&str| {
        (prefix.len() > 5 || token.len() >= 32)
            && token.strip_prefix(prefix).is_some_and(looks_random)
    };
    match token.get(..4) {
        Some("AKIA" | "ASIA") => is_aws_id(),
        _ => token.len() >= MIN_TOKEN_BYTES && PREFIXES.iter().any(has_prefix),
    }
}

#[inline]
fn is_credential(text: &str, run: Range<usize>) -> bool {
    let before = text[..run.start].strip_suffix("Bearer ").unwrap_or(&text[..run.start]);
    let before = before.trim_end_matches([' ', '"', '\'', '`']);
    // A name before a bracket is code: `schema.StringAttribute{`.
    before.ends_with([':', '='])
        && !text[run.end..].starts_with(['(', '{', '[', '<'])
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
