//! `skill://NAME/PATH`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const SCHEME: &str = "skill://";
pub(super) const INDEX: &str = "skill://index.json";

/// Every character is escaped except RFC 3986's unreserved ones and `/`.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The URI of a file or folder in a skill.
pub(super) fn format(skill: &str, path: &str) -> String {
    let mut uri = String::with_capacity(SCHEME.len() + skill.len() + 1 + path.len());
    uri.push_str(SCHEME);
    uri.extend(
        utf8_percent_encode(skill, ESCAPED).chain(["/"]).chain(utf8_percent_encode(path, ESCAPED)),
    );
    uri
}

/// The skill's name and the path, which is empty for the skill's own folder.
pub(super) fn parse(uri: &str) -> Option<(String, String)> {
    let rest = uri.strip_prefix(SCHEME)?;
    let (skill, path) = rest.split_once('/').unwrap_or((rest, ""));
    let decode = |part| percent_decode_str(part).decode_utf8().ok().map(String::from);
    Some((decode(skill)?, decode(path)?))
}
