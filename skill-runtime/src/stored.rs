//! A skill as serde data. Only its files are stored; the rest is read from them again.

use std::borrow::Cow;
use std::collections::BTreeSet;

use embed_skill_format::data::{Class, Code};
use embed_skill_format::{File, Origin, literal_glob};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Loader, Resource, Skill};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct StoredSkill<'a> {
    version: u32,
    name: Cow<'a, str>,
    source: Cow<'a, str>,
    /// The faults that the skill was accepted with.
    allow: BTreeSet<Cow<'a, str>>,
    /// The files that `include` took back.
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
        let codes = self.warnings().iter().map(|warning| warning.0.code);
        // The stored skill has no folder to disagree with, and its SKILL.md is spelt right.
        let lasting = codes.filter(|code| {
            code.class() == Class::Strict
                && !matches!(code, Code::NameMismatch | Code::FileNameCase)
        });
        let stored = StoredSkill {
            version: VERSION,
            name: self.name().into(),
            source: Cow::Borrowed(&self.0.source),
            allow: lasting.map(|code| code.as_str().into()).collect(),
            include: embed_skill_format::taken_back(self.resources())
                .into_iter()
                .map(Cow::from)
                .collect(),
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

    fn into_file(self) -> File<'a> {
        let bytes = match self.contents {
            StoredContents::Text(text) => text.into_owned().into_bytes().into(),
            StoredContents::Base64(bytes) => bytes,
        };
        File { path: self.path.into_owned(), bytes, is_executable: self.executable }
    }
}

/// Applies the rules for a folder, with the exceptions that the skill had when it was stored.
impl<'de> Deserialize<'de> for Skill {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredSkill { version, name, source, allow, include, files } =
            StoredSkill::deserialize(deserializer)?;
        if version != VERSION {
            return Err(de::Error::custom(format_args!(
                "this skill is stored in version {version}; upgrade embed-skill"
            )));
        }
        let include = Vec::from_iter(include.iter().map(|path| literal_glob(path)));
        let loader = Loader::new().allow(Vec::from_iter(allow)).include(include);
        let files = files.into_iter().map(StoredFile::into_file).collect();
        loader
            .load_files(files, Origin { label: &source, folder: Some(&name) })
            .map_err(de::Error::custom)
    }
}
