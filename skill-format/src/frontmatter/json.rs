//! Writing frontmatter values as JSON. `serde_json` would add a second to every cold build.

use super::yaml::Value;
use crate::data::quote;

#[inline]
pub(super) fn to_json(value: &Value<'_>) -> String {
    let (mut json, [open, close]) = match value {
        _ if value.is_null() => return "null".to_owned(),
        Value::Text(text) => return quote(text),
        Value::Plain(text) => return boolean_or_number(text).unwrap_or_else(|| quote(text)),
        Value::List(items) => {
            (String::from_iter(items.iter().map(|item| to_json(&item.value) + ",")), ['[', ']'])
        }
        Value::Map(entries) => {
            let members = entries
                .iter()
                .map(|entry| format!("{}:{},", quote(&entry.key), to_json(&entry.node.value)));
            (String::from_iter(members), ['{', '}'])
        }
    };
    json.pop();
    format!("{open}{json}{close}")
}

/// The JSON for `plain`, if it is a boolean or a number in YAML's core schema. A number that is
/// already valid JSON keeps its spelling: `1.10` equals `1.1`, but may be a version.
#[inline]
fn boolean_or_number(plain: &str) -> Option<String> {
    if matches!(plain, "true" | "True" | "TRUE" | "false" | "False" | "FALSE") {
        return Some(plain.to_lowercase());
    }
    let in_base = |prefix, radix| {
        u64::from_str_radix(
            plain.strip_prefix(prefix).filter(|rest| !rest.starts_with('+'))?,
            radix,
        )
        .ok()
    };
    if let Some(number) = in_base("0x", 16).or(in_base("0o", 8)) {
        return Some(number.to_string());
    }
    let number = plain.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let digits = plain.strip_prefix('-').unwrap_or(plain);
    match digits.as_bytes() {
        // Parsers disagree on `007`, and it is more likely a code than a number.
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9', ..]
            if digits.split('.').all(|part| part.starts_with(|c: char| c.is_ascii_digit())) =>
        {
            Some(plain.to_owned())
        }
        _ => Some(format!("{number:?}")),
    }
}
