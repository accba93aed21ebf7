//! Which fields a skill may have: the specification's, an agent's own, and the user's.

use crate::data::Code;
use crate::report::fault::Fault;
use crate::suggest::nearest;

pub(super) const STANDARD: [&str; 6] =
    ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/// From <https://code.claude.com/docs/en/skills#frontmatter-reference>.
const CLAUDE_CODE: [(&str, FieldType); 14] = [
    ("agent", FieldType::Text),
    // YAML parses the usual form of this field, `[file]`, as a list.
    ("argument-hint", FieldType::TextOrList),
    ("arguments", FieldType::TextOrList),
    ("background", FieldType::Boolean),
    ("context", FieldType::OneOf(&["fork", "inline"])),
    ("disable-model-invocation", FieldType::Boolean),
    ("disallowed-tools", FieldType::TextOrList),
    ("effort", FieldType::IntegerOrOneOf(&["low", "medium", "high", "xhigh", "max"])),
    ("hooks", FieldType::Map),
    ("model", FieldType::Text),
    ("paths", FieldType::TextOrList),
    ("shell", FieldType::OneOf(&["bash", "powershell"])),
    ("user-invocable", FieldType::Boolean),
    ("when_to_use", FieldType::Text),
];

#[derive(Clone, Copy)]
pub(super) enum FieldType {
    Any,
    Text,
    TextOrList,
    Boolean,
    Map,
    OneOf(&'static [&'static str]),
    IntegerOrOneOf(&'static [&'static str]),
}

/// The fields that are known besides the standard ones.
#[derive(Debug, Default)]
pub(crate) struct Dialect {
    is_claude_code: bool,
    user_fields: Vec<String>,
}

impl Dialect {
    #[inline]
    pub(crate) fn new(name: Option<&str>, user_fields: &[String]) -> Result<Self, Fault> {
        match name {
            None | Some("claude-code") => {
                Ok(Self { is_claude_code: name.is_some(), user_fields: user_fields.to_vec() })
            }
            Some(other) => {
                let help = "the only dialect is `claude-code`: name other fields in `fields`";
                Err(Fault::new(Code::InvalidOption, format!("unknown dialect `{other}`"), help))
            }
        }
    }

    /// `None` if the field is not known.
    #[inline]
    pub(super) fn type_of(&self, key: &str) -> Option<FieldType> {
        if self.user_fields.iter().any(|field| field == key) {
            return Some(FieldType::Any);
        }
        claude_code_type(key).filter(|_| self.is_claude_code)
    }

    /// The `unknown-field` fault for `key`, with a suggestion if there is one.
    #[inline]
    pub(super) fn unknown(&self, key: &str) -> Fault {
        let fault = |help| Fault::new(Code::UnknownField, format!("unknown field `{key}`"), help);
        if claude_code_type(key).is_some() {
            let help = "it is a field of Claude Code: set `dialect = \"claude-code\"`, \
                        or `--dialect claude-code`";
            return fault(help.to_owned());
        }
        let mut known = STANDARD.to_vec();
        known.extend(CLAUDE_CODE.map(|(name, _)| name));
        known.extend(self.user_fields.iter().map(String::as_str));
        if let Some(meant) = known.iter().find(|known| is_near_miss(key, known)) {
            return fault(format!("did you mean `{meant}`?")).always_shown();
        }
        fault(match nearest(key, STANDARD).first() {
            Some(near) => format!("did you mean `{near}`?"),
            None => "move it under `metadata:`, or name it in `fields`".to_owned(),
        })
    }
}

#[inline]
fn claude_code_type(key: &str) -> Option<FieldType> {
    CLAUDE_CODE.iter().find(|(name, _)| *name == key).map(|(_, field_type)| *field_type)
}

/// Whether `key` differs from `known` only in case, in separators, or by a small typo.
#[inline]
fn is_near_miss(key: &str, known: &str) -> bool {
    let normalise = |name: &str| name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let (key, known) = (normalise(key), normalise(known));
    // In a short word, one edit makes a different word: `mode` is not a typo of `model`.
    let max_edits = match known.len() {
        ..=5 => 0,
        6..=11 => 1,
        _ => 3,
    };
    key.len().abs_diff(known.len()) <= max_edits && strsim::osa_distance(&key, &known) <= max_edits
}
