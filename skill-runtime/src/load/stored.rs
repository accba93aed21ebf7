//! Serialising a skill with serde. Only its files are stored; its fields are parsed again on load.

use std::borrow::Cow;
use std::collections::BTreeSet;

use embed_skill_format::data::{Code, SKILL_MD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Loader, Resource, Skill, SkillFile};

const VERSION: u32 = 1;

/// The rules that a stored skill must follow, unless its `allow` names them.
///
/// This list is part of version 1. Never add to it: skills that were stored before a rule
/// existed do not name that rule.
const RULES: [Code; 7] = [
    Code::NameFormat,
    Code::NameMismatch,
    Code::FieldLength,
    Code::UnknownField,
    Code::FieldType,
    Code::UnquotedValue,
    Code::TruncatedValue,
];

#[derive(Serialize, Deserialize)]
struct StoredSkill<'a> {
    version: u32,
    name: Cow<'a, str>,
    source: Cow<'a, str>,
    /// The codes of the rules that the skill broke when it was accepted.
    allow: BTreeSet<Cow<'a, str>>,
    /// Unused, and written empty: every stored file is loaded.
    include: Vec<Cow<'a, str>>,
    files: Vec<StoredFile<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredFile<'a> {
    path: Cow<'a, str>,
    executable: bool,
    contents: StoredContents<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredContents<'a> {
    Text(Cow<'a, str>),
    Base64(#[serde(with = "crate::base64_bytes")] Cow<'a, [u8]>),
}

impl Serialize for Skill {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A stored skill has no dialect, so record the rules that its SKILL.md breaks under the
        // default options. It has no folder either, so `name-mismatch` does not apply.
        let main = self.resource(SKILL_MD).map(SkillFile::from);
        let by_default = Loader::new().lenient().load_files(main).ok();
        let codes =
            by_default.as_ref().unwrap_or(self).warnings().iter().map(|warning| warning.kind());
        let still_broken = codes.filter(|code| RULES.contains(code) && *code != Code::NameMismatch);
        let stored = StoredSkill {
            version: VERSION,
            name: self.name().into(),
            source: self.0.source().into(),
            allow: still_broken.map(|code| code.as_str().into()).collect(),
            include: Vec::new(),
            files: self.resources().iter().map(StoredFile::new).collect(),
        };
        stored.serialize(serializer)
    }
}

impl<'a> StoredFile<'a> {
    fn new(resource: &'a Resource) -> Self {
        let contents = match resource.text() {
            Some(text) => StoredContents::Text(text.into()),
            None => StoredContents::Base64(resource.bytes().into()),
        };
        Self { path: resource.path().into(), executable: resource.is_executable(), contents }
    }

    fn into_file(self) -> SkillFile {
        let bytes = match self.contents {
            StoredContents::Text(text) => text.into_owned().into_bytes(),
            StoredContents::Base64(bytes) => bytes.into_owned(),
        };
        SkillFile::new(self.path, bytes).mode(if self.executable { 0o755 } else { 0o644 })
    }
}

/// Keeps every stored file, even one that a newer rule would leave out. Paths, names and sizes are
/// still validated.
impl<'de> Deserialize<'de> for Skill {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredSkill { version, name, source, allow, include: _, files } =
            StoredSkill::deserialize(deserializer)?;
        if version != VERSION {
            return Err(de::Error::custom(format_args!(
                "this skill is stored in version {version}; upgrade embed-skill"
            )));
        }
        let (allowed, denied): (Vec<_>, Vec<_>) =
            RULES.into_iter().partition(|code| allow.contains(code.as_str()));
        let mut loader = Loader::new().lenient().allow(allowed).deny(denied);
        loader.options.keep_every_file = true;
        let files = files.into_iter().map(StoredFile::into_file).collect();
        loader.load_memory(files, &name, &source).map_err(de::Error::custom)
    }
}
