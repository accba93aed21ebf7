//! Writing frontmatter values as JSON. `serde_json` would add a second to every cold build for this.

use std::borrow::Cow;

use super::yaml::Node;

pub(super) fn to_json(node: &Node<'_>) -> String {
    match node {
        Node::Text(text) => quote(text),
        // `1.10` is the same number as `1.1`, but a version to its author.
        Node::Typed { written, json } if is_padded(written, json) => written.to_string(),
        Node::Typed { json, .. } => json.clone(),
        Node::List(items) => {
            format!("[{}]", items.iter().map(to_json).collect::<Vec<_>>().join(","))
        }
        Node::Map(entries) => {
            let entry =
                |(key, value): &(_, _)| format!("{}:{}", quote(Cow::as_ref(key)), to_json(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(","))
        }
    }
}

fn is_padded(written: &str, json: &str) -> bool {
    json.contains('.')
        && written.strip_prefix(json).is_some_and(|rest| rest.bytes().all(|b| b == b'0'))
}

/// `text` in double quotes, as both JSON and YAML read it back.
pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            // YAML also takes these for line ends, or refuses them.
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
