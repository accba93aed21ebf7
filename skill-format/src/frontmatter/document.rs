//! The steps of reading SKILL.md: text, fences, repairs, YAML, fields.

use std::ops::Range;

use super::Dialect;
use super::fences::{self, Sections};
use super::fields::{self, Fields};
use super::repair::{self, Repair};
use super::span_map::SpanMap;
use super::yaml::{self, Entry, Value};
use crate::Limits;
use crate::data::{Code, Resource};
use crate::report::fault::Fault;
use crate::report::source::Source;

/// A parsed SKILL.md.
pub(crate) struct Document {
    /// `None` if the frontmatter is not readable.
    pub(crate) fields: Option<Fields>,
    /// The byte range between the two `---` lines.
    pub(crate) frontmatter: Range<usize>,
    pub(crate) body: Range<usize>,
}

/// The text of SKILL.md, or why it is not text.
#[inline]
pub(crate) fn text_of(skill_md: &Resource) -> Result<&str, Fault> {
    skill_md.text().ok_or_else(|| not_text(skill_md.bytes()))
}

#[inline]
fn not_text(bytes: &[u8]) -> Fault {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let offset = valid.find('\0').unwrap_or(valid.len());
    let message = match (bytes, bytes.get(offset)) {
        ([0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..], _) => {
            "SKILL.md is not UTF-8: it looks like UTF-16".to_owned()
        }
        (_, Some(byte)) => format!("SKILL.md is not UTF-8 text: it has the byte 0x{byte:02X} here"),
        (_, None) => "SKILL.md is not text".to_owned(),
    };
    let at = Source::new(&String::from_utf8_lossy(bytes)).excerpt(offset..offset);
    Fault::new(Code::NotUtf8, message, "save it as UTF-8").at(at)
}

/// Reads SKILL.md, adding what is wrong with it to `faults`. `None` if its fences are missing.
#[inline]
pub(crate) fn read(
    source: &Source<'_>,
    limits: &Limits,
    dialect: &Dialect,
    faults: &mut Vec<Fault>,
) -> Option<Document> {
    let sections = fences::split(source).map_err(|fault| faults.push(fault)).ok()?;
    // The first excerpt indexes and masks the whole source, so leave the body out of it.
    let head = Source::new(&source.text[..sections.closing_fence.end]);
    let fields = with_frontmatter(&head, &sections, limits, faults, |entries, spans, faults| {
        fields::check(entries, spans, dialect, faults)
    });
    Some(Document { fields, frontmatter: sections.frontmatter, body: sections.body })
}

/// The frontmatter of a valid SKILL.md as a JSON object, with every field as it was written.
#[cfg(feature = "read")]
#[inline]
pub fn frontmatter_json(skill_md: &str) -> Option<String> {
    let source = Source::new(skill_md);
    let sections = fences::split(&source).ok()?;
    with_frontmatter(&source, &sections, &Limits::highest(), &mut Vec::new(), |entries, _, _| {
        super::json::to_json(&Value::Map(entries))
    })
}

/// Parses the frontmatter, repairing it if necessary, and passes its entries to `consume`.
#[inline]
fn with_frontmatter<T>(
    source: &Source<'_>,
    sections: &Sections,
    limits: &Limits,
    faults: &mut Vec<Fault>,
    consume: impl FnOnce(Vec<Entry<'_>>, &SpanMap<'_>, &mut Vec<Fault>) -> T,
) -> Option<T> {
    let written = &source.text[sections.frontmatter.clone()];
    let unrepaired = SpanMap { source, sections, repairs: &[] };
    if written.len() as u64 > limits.max_frontmatter_bytes {
        faults.push(too_large("the frontmatter is too large", limits).at(unrepaired.at(0..0)));
        return None;
    }

    let mut repairs = Vec::from_iter(repair::truncated_description(written));
    let (first_try, second_try);
    first_try = repair::apply(written, &repairs);
    let mut tree = yaml::parse(&first_try, limits);
    if let Err(yaml::Error::Invalid { .. } | yaml::Error::RepeatedKey { .. }) = tree {
        repairs.extend(repair::unquoted_values(written, limits));
        // If a value has two repairs, the truncated description's sorts first and is kept.
        crate::sort_by(&mut repairs, &|a, b| a.value.start.cmp(&b.value.start));
        repairs.dedup_by(|later, earlier| later.value.start < earlier.value.end);
        second_try = repair::apply(written, &repairs);
        tree = yaml::parse(&second_try, limits);
    }
    faults.extend(
        repairs
            .iter()
            .map(|repair| explain(repair, written).at(unrepaired.at(repair.mark.clone()))),
    );

    let spans = SpanMap { repairs: &repairs, ..unrepaired };
    let (fault, span) = match tree {
        Ok(Value::Map(entries)) => return Some(consume(entries, &spans, faults)),
        Ok(value) if value.is_null() => return Some(consume(Vec::new(), &spans, faults)),
        Ok(_) => (invalid("the frontmatter is not a map of `key: value` lines", written), 0..0),
        Err(yaml::Error::Invalid { message, span }) => {
            (invalid(&format!("invalid YAML: {message}"), written), span)
        }
        Err(yaml::Error::RepeatedKey { key, span }) => {
            let message = format!("invalid YAML: the key `{key}` is repeated");
            (Fault::new(Code::InvalidYaml, message, "keep one of them"), span)
        }
        Err(yaml::Error::TooLarge) => {
            (too_large("aliases make the frontmatter too large", limits), 0..0)
        }
        Err(yaml::Error::AliasOfItself) => {
            let message = "an alias is inside its own anchor, so the frontmatter has no end";
            (Fault::new(Code::LimitExceeded, message, "remove that alias"), 0..0)
        }
        Err(yaml::Error::TooDeep) => {
            let what = "the frontmatter is nested too deeply";
            (Fault::limit(what, "max_frontmatter_depth", limits.max_frontmatter_depth), 0..0)
        }
    };
    faults.push(fault.at(spans.at(span)));
    None
}

#[inline]
fn too_large(what: &str, limits: &Limits) -> Fault {
    Fault::limit(what, "max_frontmatter_bytes", limits.max_frontmatter_bytes)
}

#[inline]
fn explain(repair: &Repair, frontmatter: &str) -> Fault {
    let message = match repair.code {
        Code::TruncatedValue => {
            "YAML takes this `#` for a comment, and drops the rest of the description"
        }
        _ => "this value is not valid YAML without quotes",
    };
    let help = if frontmatter[repair.value.clone()].contains(['"', '\\']) {
        "quote this value: put all of it between `'` and `'`, and double each `'` inside"
    } else {
        "quote this value: put all of it between `\"` and `\"`"
    };
    Fault::new(repair.code, message, help)
}

/// An `invalid-yaml` fault. Its help names any hard-to-see cause in the frontmatter, such as a tab.
#[inline]
fn invalid(message: &str, frontmatter: &str) -> Fault {
    let help = if frontmatter.lines().any(|line| line.trim_start_matches(' ').starts_with('\t')) {
        "indent with spaces, not tabs"
    } else if frontmatter.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        "remove the control characters, such as colour codes pasted from a terminal"
    } else if frontmatter.contains(['\u{a0}', '\u{3000}', '：']) {
        "replace no-break and full-width spaces and colons with plain ones"
    } else {
        "write `key: value` with a space after the colon, and quote values that hold punctuation"
    };
    Fault::new(Code::InvalidYaml, message.to_owned(), help)
}
