//! The rules for each frontmatter field.

use std::ops::Range;

use super::allowed_tools;
use super::dialect::{Dialect, FieldType, STANDARD};
use super::json::to_json;
use super::name;
use super::span_map::SpanMap;
use super::yaml::{Entry, Value};
use crate::data::{Code, parse_boolean};
use crate::report::fault::Fault;

/// The frontmatter's values. They are filled in even when invalid, for lenient mode to use.
#[derive(Default)]
pub(crate) struct Fields {
    pub(crate) name: String,
    /// Where the name is in SKILL.md. `None` if it is blank or unsafe.
    pub(crate) name_span: Option<Range<usize>>,
    pub(crate) description: String,
    /// Where the description is in SKILL.md.
    pub(crate) description_span: Range<usize>,
    /// Where the keys under `metadata` are in SKILL.md.
    pub(crate) metadata_keys: Vec<Range<usize>>,
    /// `license` and `compatibility` are empty if they are absent.
    pub(crate) license: String,
    pub(crate) compatibility: String,
    pub(crate) allowed_tools: Vec<String>,
    pub(crate) meta: Vec<(String, String)>,
}

#[inline]
pub(super) fn check(
    entries: Vec<Entry<'_>>,
    spans: &SpanMap<'_>,
    dialect: &Dialect,
    faults: &mut Vec<Fault>,
) -> Fields {
    let mut fields = Fields::default();
    let mut metadata = Vec::new();
    let mut others = Vec::new();
    for entry in &entries {
        let mut field = Field::new(entry, spans, faults);
        match field.key {
            known if field.value.is_null() && STANDARD.contains(&known) => {}
            "name" => (fields.name, fields.name_span) = field.name(),
            "description" => {
                fields.description = field.text_up_to(1024);
                fields.description_span = spans.span(entry.node.span.clone());
            }
            "license" => fields.license = field.text(),
            "compatibility" => fields.compatibility = field.compatibility(),
            "allowed-tools" => fields.allowed_tools = field.tools(),
            "metadata" => metadata = field.metadata(&mut fields.metadata_keys),
            _ => others.push(field.other(dialect)),
        }
    }
    for (key, value, example) in [
        ("name", &fields.name, "the folder's name"),
        ("description", &fields.description, "what the skill does, and when to use it"),
    ] {
        if value.is_empty() {
            let (state, place) = match entries.iter().find(|entry| entry.key == key) {
                Some(blank) => ("blank", spans.at(blank.key_span.clone())),
                None => ("missing", spans.end()),
            };
            let help = format!("write `{key}:` and then {example}");
            let fault = Fault::new(Code::MissingField, format!("`{key}` is {state}"), help);
            faults.push(fault.at(place));
        }
    }
    metadata.append(&mut others);
    fields.meta = merge(&fields, metadata);
    fields
}

/// Builds the entries of `meta()`. For a repeated key the last value wins. `skill_source` is
/// dropped, because `meta()` appends its own.
#[inline]
fn merge(fields: &Fields, mut meta: Vec<(String, String)>) -> Vec<(String, String)> {
    for (key, value) in [
        ("license", fields.license.clone()),
        ("compatibility", fields.compatibility.clone()),
        ("allowed-tools", fields.allowed_tools.join(" ")),
    ] {
        if !value.is_empty() {
            meta.push((key.to_owned(), value));
        }
    }
    let mut keys = Vec::with_capacity(meta.len());
    for (position, (key, _)) in meta.iter().enumerate() {
        keys.push((key.as_str(), position));
    }
    crate::sort_by(&mut keys, &Ord::cmp);
    let mut is_replaced = vec![false; meta.len()];
    for pair in keys.windows(2) {
        is_replaced[pair[0].1] = pair[0].0 == pair[1].0;
    }
    let mut is_replaced = is_replaced.into_iter();
    meta.retain(|(key, _)| is_replaced.next() == Some(false) && key != "skill_source");
    meta
}

/// One entry being checked.
struct Field<'a> {
    entry: &'a Entry<'a>,
    key: &'a str,
    value: &'a Value<'a>,
    spans: &'a SpanMap<'a>,
    faults: &'a mut Vec<Fault>,
}

impl<'a> Field<'a> {
    #[inline]
    fn new(entry: &'a Entry<'a>, spans: &'a SpanMap<'a>, faults: &'a mut Vec<Fault>) -> Self {
        Self { entry, key: &entry.key, value: &entry.node.value, spans, faults }
    }

    /// Adds `fault`, pointing at the value if it is text on the key's line, or else at the key.
    #[inline]
    fn report(&mut self, fault: Fault) {
        let [key, value] =
            [&self.entry.key_span, &self.entry.node.span].map(|span| self.spans.at(span.clone()));
        let is_on_key_line = self.value.text().is_some() && key.line == value.line;
        self.faults.push(fault.at(if is_on_key_line { value } else { key }));
    }

    #[inline]
    fn wrong_type(&mut self, wanted: &str, help: &'static str) {
        let found = match self.value {
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            Value::Text(_) | Value::Plain(_) => "text",
        };
        let message = format!("`{}` is {found}, but must be {wanted}", self.key);
        self.report(Fault::new(Code::FieldType, message, help));
    }

    #[inline]
    fn as_text_or_json(&self) -> String {
        self.value.text().map_or_else(|| to_json(self.value), |text| text.trim().to_owned())
    }

    #[inline]
    fn text(&mut self) -> String {
        if self.value.text().is_none() {
            self.wrong_type("text", "write it as one value, in quotes");
        }
        self.as_text_or_json()
    }

    #[inline]
    fn text_up_to(&mut self, max: usize) -> String {
        let text = self.text();
        let length = text.chars().count();
        if length > max {
            let message = format!("`{}` has {length} characters, and may have {max}", self.key);
            self.report(Fault::new(Code::FieldLength, message, "shorten it"));
        }
        text
    }

    #[inline]
    fn name(&mut self) -> (String, Option<Range<usize>>) {
        let name = self.text_up_to(64);
        if name.is_empty() {
            return (name, None);
        }
        if let Some(fault) = name::check_safety(&name) {
            self.report(fault);
            return (name, None);
        }
        if let Some(fault) = name::check_format(&name) {
            self.report(fault);
        }
        (name, Some(self.spans.span(self.entry.node.span.clone())))
    }

    #[inline]
    fn compatibility(&mut self) -> String {
        let text = self.text_up_to(500);
        if text.is_empty() {
            let help = "say what the skill needs, or remove the field";
            self.report(Fault::new(Code::FieldLength, "`compatibility` is empty", help));
        }
        text
    }

    #[inline]
    fn tools(&mut self) -> Vec<String> {
        let items = match self.value {
            Value::List(items) => items.as_slice(),
            _ => std::slice::from_ref(&self.entry.node),
        };
        let Some(lists) = items.iter().map(|item| item.value.text()).collect::<Option<Vec<_>>>()
        else {
            self.wrong_type("text, or a list of texts", "quote each tool that holds `: `");
            return vec![to_json(self.value)];
        };
        lists.into_iter().flat_map(allowed_tools::split).map(str::to_owned).collect()
    }

    #[inline]
    fn metadata(&mut self, keys: &mut Vec<Range<usize>>) -> Vec<(String, String)> {
        let Value::Map(entries) = self.value else {
            let text = self.as_text_or_json();
            if text.is_empty() {
                return Vec::new();
            }
            self.wrong_type("a map", "write indented `key: value` lines under it");
            return vec![(self.key.to_owned(), text)];
        };
        let mut pairs = Vec::new();
        for entry in entries {
            keys.push(self.spans.span(entry.key_span.clone()));
            pairs.push((entry.key.to_string(), Field::new(entry, self.spans, self.faults).text()));
        }
        pairs
    }

    /// Validates a field that is not in the specification, and returns its key and value.
    #[inline]
    fn other(&mut self, dialect: &Dialect) -> (String, String) {
        match dialect.type_of(self.key) {
            Some(_) if self.value.is_null() => {}
            Some(field_type) => self.check_type(field_type),
            None => {
                let key = self.spans.at(self.entry.key_span.clone());
                self.faults.push(dialect.unknown(self.key).at(key));
            }
        }
        (self.key.to_owned(), self.as_text_or_json())
    }

    #[inline]
    fn check_type(&mut self, field_type: FieldType) {
        let is_one_of = |words: &[&str]| {
            self.value.text().is_some_and(|text| words.contains(&&*text.to_ascii_lowercase()))
        };
        let wanted = match (field_type, self.value) {
            (FieldType::Text, Value::List(_) | Value::Map(_)) => "text".to_owned(),
            (FieldType::TextOrList, Value::Map(_)) => "text or a list".to_owned(),
            (FieldType::Map, value) if !matches!(value, Value::Map(_)) => "a map".to_owned(),
            (FieldType::Boolean, value) if value.text().and_then(parse_boolean).is_none() => {
                "`true` or `false`".to_owned()
            }
            (FieldType::OneOf(words), _) if !is_one_of(words) => {
                format!("`{}`", words.join("` or `"))
            }
            (FieldType::IntegerOrOneOf(words), value)
                if !is_one_of(words) && value.text().is_none_or(|n| n.parse::<i64>().is_err()) =>
            {
                format!("`{}` or an integer", words.join("` or `"))
            }
            _ => return,
        };
        let message = format!("`{}` must be {wanted}", self.key);
        self.report(Fault::new(
            Code::FieldType,
            message,
            "Claude Code would not act on this value",
        ));
    }
}
