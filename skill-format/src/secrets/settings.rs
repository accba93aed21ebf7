//! Finding a credential in JSON, YAML, TOML, INI, XML or env style.
//!
//! All of these formats have a key, then `:`, `=` or `>`, then a value. Scanning for that pattern
//! also finds credentials in malformed files.

use super::keys::starts_as_key;
use super::values::{Credential, Strictness, key_before, looks_random};
use crate::data::floor_char_boundary;

/// A longer value is truncated, which keeps the search linear.
const LONGEST_VALUE: usize = 256;
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Whether `text` gives some credential a value that looks real.
pub(super) fn has_credential(text: &str, strictness: Strictness) -> bool {
    let head = &text[..floor_char_boundary(text, 512)];
    let declares_api = |at| {
        matches!(key_before(head, at), "openapi" | "swagger")
            && value_after(head, at).starts_with(['2', '3'])
    };
    let is_schema = head.contains("json-schema.org") || separators(head).any(declares_api);
    let is_example = |at: usize| {
        let before = &text[floor_char_boundary(text, at.saturating_sub(1000))..at];
        let is_example_key = |at| key_before(before, at).trim_end_matches('s').ends_with("example");
        is_schema && separators(before).any(is_example_key)
    };
    let mut setting_name = "";
    let is_real = |&at: &usize| {
        let value = || value_after(text, at);
        let key = match key_before(text, at) {
            _ if text[at..].starts_with("://") => {
                return password_in_url(&text[at + 3..]).is_some_and(|password| {
                    Credential::Password.has_real_value(password, strictness)
                });
            }
            // Kubernetes, NuGet and Postman write `name: KEY`, and then `value: VALUE`.
            "name" | "key" => {
                setting_name = value();
                "key"
            }
            "value" => std::mem::take(&mut setting_name),
            key => key,
        };
        match Credential::named_by(key) {
            Some(credential) => {
                credential.has_real_value(value(), strictness) || starts_as_key(value())
            }
            None if strictness != Strictness::Logins || key.is_empty() => false,
            None => !key.to_ascii_lowercase().ends_with("id") && looks_random(value()),
        }
    };
    separators(text).filter(is_real).any(|at| !is_example(at))
}

/// Whether `text` is nothing but the value of a credential, in a file such as `api_key.txt`.
pub(super) fn is_bare_credential(stem: &str, text: &str) -> bool {
    Credential::named_by(stem)
        .is_some_and(|credential| credential.has_real_value(text.trim(), Strictness::Usual))
}

/// Whether `text` is curl's cookie jar, or a browser session that Playwright or Puppeteer saved.
pub(super) fn is_cookie_jar(text: &str) -> bool {
    let is_session = text.starts_with(['{', '['])
        && (text.contains("\"origins\"") || text.contains("\"httpOnly\""));
    let is_cookie = |at| key_before(text, at) == "value" && looks_random(value_after(text, at));
    text.starts_with("# Netscape HTTP Cookie File") || is_session && separators(text).any(is_cookie)
}

fn separators(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr3_iter(b':', b'=', b'>', text.as_bytes())
}

/// The value that follows the separator at `at`, without its quotes.
fn value_after(text: &str, at: usize) -> &str {
    let after = &text[at + 1..floor_char_boundary(text, at + LONGEST_VALUE)];
    // In YAML, a value may start on the next line.
    let is_before_value = |c: char| {
        matches!(c, ' ' | '\t')
            || (text[at..].starts_with(':') && matches!(c, '\r' | '\n' | '|' | '>'))
    };
    let after = after.trim_start_matches(is_before_value);
    let after = after
        .strip_prefix('-')
        .filter(|rest| rest.starts_with(['\r', '\n']))
        .map_or(after, str::trim_start);
    let value = match after.strip_prefix(QUOTES) {
        Some(quoted) => {
            let (quote, mut is_escaped) = (char::from(after.as_bytes()[0]), false);
            let is_end = |c: char| {
                let was_escaped = is_escaped;
                is_escaped = c == '\\' && !was_escaped;
                c == '\n' || (c == quote && !was_escaped)
            };
            quoted.split(is_end).next()
        }
        None => after.get(
            ..(0..after.len())
                .find(|&end| ends_value(&after.as_bytes()[end..]))
                .unwrap_or(after.len()),
        ),
    };
    let value = value.unwrap_or_default().trim_end_matches([' ', '\t', '"', '\'']);
    // A name that ends in a colon is the next key, not a value.
    if value.ends_with(':') && key_before(value, value.len() - 1).len() == value.len() - 1 {
        ""
    } else {
        without_scheme(value)
    }
}

/// Whether a value without quotes ends at the start of `rest`. A password may hold a `,` or a `;`.
fn ends_value(rest: &[u8]) -> bool {
    match rest {
        [b'\r' | b'\n', ..] | [b' ', b'#', ..] | [b'<', b'/', ..] | [b',' | b';' | b'}'] => true,
        // A connection string goes on with `;Key=`.
        [b';', key @ ..] if key.iter().find(|byte| !byte.is_ascii_alphabetic()) == Some(&b'=') => {
            true
        }
        [b',' | b';' | b'}', next, ..] => next.is_ascii_whitespace() || b"\"}".contains(next),
        _ => false,
    }
}

/// The credential in the value of an `Authorization` header.
fn without_scheme(value: &str) -> &str {
    ["Bearer ", "Basic ", "Token ", "token "]
        .iter()
        .find_map(|scheme| value.strip_prefix(scheme))
        .unwrap_or(value)
}

/// The password in `user:password@host`.
fn password_in_url(rest: &str) -> Option<&str> {
    let authority =
        rest.split(|c: char| c == '/' || c.is_whitespace() || QUOTES.contains(&c)).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}
