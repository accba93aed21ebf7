//! A whole skill.

use std::borrow::Cow;

use super::{Diagnostic, Handle, Resource, Span, Tables};

/// A validated skill. Most fields are spans into its [`Tables`].
#[derive(Debug)]
pub struct SkillData {
    /// The storage that the other fields index into.
    pub tables: Handle<Tables>,
    /// The `name` field, in the tables' text.
    pub name: Span,
    /// The `description` field.
    pub description: Location,
    /// The `license` field, in the text. It is empty if there is none.
    pub license: Span,
    /// The `compatibility` field, in the text. It is empty if there is none.
    pub compatibility: Span,
    /// The value of `skill_source`, in the text.
    pub source: Span,
    /// The `allowed-tools` field, as a list.
    pub allowed_tools: Span,
    /// The entries of `meta()` except `skill_source`, as a list of alternating keys and values.
    pub meta: Span,
    /// For an installed copy, a list: the receipt's text, and then the paths that were left out of
    /// the skill. It is empty for any other skill.
    pub installed: Span,
    /// The Markdown after the frontmatter.
    pub instructions: Location,
    /// The files, sorted by path.
    pub resources: Span,
    /// The warnings about tolerated faults and about files that were left out.
    pub warnings: Span,
    /// For an embedded skill, a hash of its files. It shows whether an installed copy came from
    /// this build, without reading the files of either. A check sets it too. Zero otherwise.
    pub fingerprint: u64,
}

/// Where a string is stored. A string that is in SKILL.md verbatim need not be stored twice.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    /// In the tables' text.
    InText(Span),
    /// In the text file at this index of the tables' `resources`.
    InResource(u32, Span),
}

/// The value of a field, if it is a boolean in any of YAML's spellings.
pub fn parse_boolean(text: &str) -> Option<bool> {
    match &*text.to_ascii_lowercase() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

impl SkillData {
    /// The `name` field.
    #[inline]
    pub fn name(&self) -> &str {
        self.tables.text(self.name)
    }

    /// The `description` field.
    #[inline]
    pub fn description(&self) -> &str {
        self.text_at(self.description)
    }

    /// The value of `skill_source`.
    pub fn source(&self) -> &str {
        self.tables.text(self.source)
    }

    /// The skill's folder, as diagnostics name it.
    pub fn folder_label(&self) -> &str {
        self.source().strip_prefix("embedded:").unwrap_or(self.source())
    }

    /// Whether the skill was read from a folder that has an install receipt and the skill's name.
    /// A copy of such a folder under another name is the user's own.
    pub fn is_installed_copy(&self) -> bool {
        !self.installed.range().is_empty()
    }

    /// The text of the instructions.
    pub fn instructions(&self) -> &str {
        self.text_at(self.instructions)
    }

    /// The files. Unlike `Deref`, this works at compile time, for an embedded skill.
    pub const fn embedded_resources(&self) -> &'static [Resource] {
        match &self.tables {
            Handle::Static(Tables { resources: Cow::Borrowed(all), .. }) => {
                all.split_at(self.resources.1 as usize).0.split_at(self.resources.0 as usize).1
            }
            _ => &[],
        }
    }

    /// The files.
    #[inline]
    pub fn resources(&self) -> &[Resource] {
        &self.tables.resources[self.resources.range()]
    }

    /// The warnings about tolerated faults and about files that were left out.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.tables.warnings[self.warnings.range()]
    }

    fn text_at(&self, location: Location) -> &str {
        match location {
            Location::InText(span) => self.tables.text(span),
            Location::InResource(position, span) => {
                let text = self.tables.resources[position as usize].text();
                &text.expect("the reader accepts only text as SKILL.md")[span.range()]
            }
        }
    }
}
