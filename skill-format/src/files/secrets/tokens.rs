//! Finding what looks like a real token in any text.

use std::borrow::Cow;
use std::ops::Range;

use super::keys::whole_keys;
use super::settings::key_before;
use super::values::{Credential, looks_random};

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

/// Each private key, each token of a known service, and each random value given to a credential's name.
pub(crate) fn find_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let token_in = |run: Range<usize>| {
        known_token(text, run.clone()).or_else(|| is_credential(text, run.clone()).then_some(run))
    };
    whole_keys(text).chain(long_runs(text).filter_map(token_in))
}

pub(super) fn has_known_token(text: &str) -> bool {
    long_runs(text).any(|run| known_token(text, run).is_some())
}

/// `text` with a `*` for each byte of each token, so that it can be quoted. No offset changes.
pub(crate) fn mask_tokens(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for token in find_tokens(text) {
        let stars = text[token.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' });
        masked.to_mut().replace_range(token, &String::from_iter(stars));
    }
    masked
}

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

fn is_credential(text: &str, run: Range<usize>) -> bool {
    let before = text[..run.start].strip_suffix("Bearer ").unwrap_or(&text[..run.start]);
    let before = before.trim_end_matches([' ', '"', '\'', '`']);
    before.ends_with([':', '='])
        && Credential::named_by(key_before(text, before.len() - 1)).is_some()
        && looks_random(&text[run])
}

/// The runs of token characters that are long enough to be one.
///
/// Macros are built without optimisation, so this looks at as few bytes as it can: it jumps a
/// token's length ahead, and walks back to the nearest byte that no token has.
fn long_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    fn is_token_byte(byte: u8) -> bool {
        matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'+' | b'/')
    }
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let mut end = start + MIN_TOKEN_BYTES;
            if end > bytes.len() {
                return None;
            }
            let mut first = end;
            while first > start && is_token_byte(bytes[first - 1]) {
                first -= 1;
            }
            if first > start {
                start = first;
                continue;
            }
            while end < bytes.len() && is_token_byte(bytes[end]) {
                end += 1;
            }
            return Some(std::mem::replace(&mut start, end)..end);
        }
    })
}
