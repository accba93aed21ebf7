//! A whole skill.

use std::borrow::Cow;
use std::ops::Range;

use super::{Contents, Diagnostic, Origin, Resource, Text};

/// Everything that is known about a skill once it has passed the reader.
#[derive(Debug)]
pub struct SkillData {
    /// Holds the name and the description. The skills of one macro call share this string, so that
    /// listing them touches a few pages of the binary, and not one page for each skill.
    pub names_and_descriptions: Text,
    /// Where the `name` field is in `names_and_descriptions`.
    pub name: Range<usize>,
    /// Where the `description` field is in `names_and_descriptions`.
    pub description: Range<usize>,
    /// The `license` field.
    pub license: Option<Text>,
    /// The `compatibility` field.
    pub compatibility: Option<Text>,
    /// The `allowed-tools` field, split.
    pub allowed_tools: Cow<'static, [Text]>,
    /// The entries of `meta()` before `skill_source`, each key once.
    pub meta: Cow<'static, [(Text, Text)]>,
    /// The value of `skill_source`.
    pub source: Text,
    /// Where the skill came from.
    pub origin: Origin,
    /// For an embedded skill, a hash of its files, which tells an installed copy of this build from
    /// one of another without reading either. Zero for any other skill.
    pub fingerprint: u64,
    /// The Markdown after the frontmatter.
    pub instructions: Instructions,
    /// The files, sorted by path.
    pub resources: Cow<'static, [Resource]>,
    /// The files and folders that are there only because of `include`, sorted.
    pub explicitly_included: Cow<'static, [Text]>,
    /// What was let pass, and what was left out.
    pub warnings: Cow<'static, [Diagnostic]>,
}

/// Where the instructions are.
#[derive(Debug)]
pub enum Instructions {
    /// In SKILL.md, so that they are not stored twice.
    Within {
        /// The position of SKILL.md among the resources.
        resource: usize,
        /// The offset of the first byte.
        start: usize,
        /// The offset after the last byte.
        end: usize,
    },
    /// On their own, because SKILL.md has CRLF line ends and they do not.
    Apart(Contents),
}

impl SkillData {
    /// The `name` field.
    pub fn name(&self) -> &str {
        &self.names_and_descriptions[self.name.clone()]
    }

    /// The `description` field.
    pub fn description(&self) -> &str {
        &self.names_and_descriptions[self.description.clone()]
    }

    /// The text of the instructions.
    pub fn instructions(&self) -> &str {
        let text = match &self.instructions {
            Instructions::Within { resource, start, end } => {
                self.resources[*resource].text().map(|text| &text[*start..*end])
            }
            Instructions::Apart(contents) => contents.text(),
        };
        text.expect("the reader accepts only text as SKILL.md")
    }

    /// The files. Unlike `Deref`, this works at compile time.
    pub const fn resources(&self) -> &[Resource] {
        match &self.resources {
            Cow::Borrowed(resources) => resources,
            Cow::Owned(resources) => resources.as_slice(),
        }
    }
}
