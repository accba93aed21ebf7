//! Parsing a receipt of any version.

use std::borrow::Cow;

use embed_skill_format::data::RESERVED_PREFIX;
use hifijson::token::Lex;
use hifijson::{SliceLexer, value};

use super::publisher::{Publisher, UNKNOWN_PATH};
use super::{Receipt, Record, VERSION};

type Value<'a> = value::Value<&'a str, Cow<'a, str>>;

/// A receipt nests three levels deep. The rest is room for fields that a later release adds.
const MAX_DEPTH: usize = 16;

/// The owner that earlier releases recorded for every skill that no package embedded.
const SHARED_OWNER: &str = "embed-skill";

impl Receipt {
    /// Returns `None` if the receipt is damaged, or is in a later format.
    pub(crate) fn parse(json: &[u8]) -> Option<Self> {
        // Some editors on Windows put a byte-order mark in front.
        let mut lexer = SliceLexer::new(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json));
        let parse = |next, lexer: &mut _| value::parse_bounded(MAX_DEPTH, next, lexer);
        let root: Value<'_> = lexer.exactly_one(Lex::ws_peek, parse).ok()?;
        let field = |key| text(member(&root, key)?);
        number(member(&root, "version")?).filter(|found| (1..=VERSION.into()).contains(found))?;

        let mut publisher = Publisher {
            owner: field("owner"),
            version: field("owner_version"),
            package: field("package"),
            built: member(&root, "built").and_then(number),
            source: field("source"),
            source_alias: field("source_alias"),
            path_in_set: field("path_in_set"),
            sibling: field("sibling"),
        };
        if !publisher.is_embedded() && publisher.owner.as_deref() == Some(SHARED_OWNER) {
            publisher.owner = None;
            publisher.source.get_or_insert_with(|| UNKNOWN_PATH.to_owned());
        }
        let (name, fingerprint) = (field("name"), field("fingerprint"));
        let mut receipt = Self { name, publisher, fingerprint, ..Self::default() };
        for (path, record) in members(member(&root, "files")?)? {
            let Value::Bool(executable) = *member(record, "executable")? else { return None };
            let sha256 = text(member(record, "sha256")?)?;
            receipt.files.push(Record { path: safe(path)?.to_owned(), sha256, executable });
        }
        for (path, digests) in member(&root, "unfinished").map_or(Some(&[][..]), members)? {
            let Value::Array(digests) = digests else { return None };
            for digest in digests {
                receipt.add_unfinished(safe(path)?, &text(digest)?);
            }
        }
        receipt.sort();
        Some(receipt)
    }
}

/// The listed paths will be deleted, so none may lead out of the skill's folder.
fn safe(path: &str) -> Option<&str> {
    let is_name = |name: &str| match cfg!(windows) {
        true => !name.is_empty() && embed_skill_format::data::path::is_windows_name(name),
        false => !matches!(name, "" | "." | "..") && !name.contains('\0'),
    };
    (!path.starts_with(RESERVED_PREFIX) && path.split('/').all(is_name)).then_some(path)
}

fn members<'v, 'a>(object: &'v Value<'a>) -> Option<&'v [(Cow<'a, str>, Value<'a>)]> {
    if let Value::Object(members) = object { Some(members) } else { None }
}

#[inline(never)]
fn member<'v, 'a>(object: &'v Value<'a>, key: &str) -> Option<&'v Value<'a>> {
    members(object)?.iter().find(|(found, _)| found == key).map(|(_, value)| value)
}

#[inline(never)]
fn text(value: &Value<'_>) -> Option<String> {
    if let Value::String(text) = value { Some(String::from(&**text)) } else { None }
}

fn number(value: &Value<'_>) -> Option<u64> {
    if let Value::Number((digits, _)) = value { digits.parse().ok() } else { None }
}
