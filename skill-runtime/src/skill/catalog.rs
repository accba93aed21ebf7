//! What a model is told about skills: the catalogue of a set, and one skill once it is activated.

use std::fmt::{self, Display, Write};

use embed_skill_format::data::{SKILL_MD, parse_boolean};

use super::arguments;
use crate::{Resource, Skill, SkillSet, printable};

/// A longer list of files costs more tokens than it saves.
pub(crate) const MAX_LISTED_FILES: usize = 50;

impl SkillSet {
    /// The name and description of each skill that a model may choose, as XML for a system prompt.
    ///
    /// The string is empty if there are no such skills. Skills marked `disable-model-invocation`
    /// are left out. The catalogue is never truncated: use `prompt` for one that fits a budget.
    ///
    /// ```xml
    /// <available_skills>
    /// <skill><name>pdf</name><description>Fills in PDF forms.</description></skill>
    /// </available_skills>
    /// ```
    #[inline]
    pub fn catalog(&self) -> String {
        let entries: String =
            self.offered().map(|skill| entry(skill, skill.description())).collect();
        if entries.is_empty() { entries } else { enclose(&entries) }
    }

    /// The skills that a model may choose.
    pub(crate) fn offered(&self) -> impl Iterator<Item = &Skill> {
        self.iter().filter(|skill| skill.is_model_invocable())
    }
}

impl Skill {
    /// Whether a model may choose this skill, rather than only the program or its user.
    ///
    /// False if `disable-model-invocation` is true, as a field or under `metadata`.
    #[inline]
    pub fn is_model_invocable(&self) -> bool {
        self.flag("disable-model-invocation") != Some(true)
    }

    /// The field or the `metadata` entry `key`, if it is a boolean in any of YAML's spellings.
    #[inline]
    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        parse_boolean(self.meta().get(key)?)
    }

    /// What a model is given when this skill is activated: its instructions, and a list of its
    /// files.
    ///
    /// The instructions are unchanged, except that `</skill_content` is escaped so that they cannot
    /// close the element around them.
    #[inline]
    pub fn activation(&self) -> String {
        self.activation_of(self.instructions())
    }

    /// The [`activation`](Self::activation) for a user's `/name arguments`.
    ///
    /// `$ARGUMENTS` is replaced with the arguments, and `$ARGUMENTS[0]` and so on with their
    /// individual words. If the instructions have neither, the arguments are appended. `$1` is not
    /// replaced, since it may be a price.
    ///
    /// ```
    /// let skill = embed_skill::Skill::builder("fix", "Fixes an issue.")
    ///     .instructions("Fix issue $ARGUMENTS for under $5.")
    ///     .build()?;
    /// assert!(skill.activation_with("17").contains("Fix issue 17 for under $5."));
    /// # Ok::<(), embed_skill::LoadError>(())
    /// ```
    #[inline]
    pub fn activation_with(&self, arguments: &str) -> String {
        self.activation_of(&arguments::fill(self.instructions(), arguments))
    }

    #[inline]
    pub(crate) fn activation_of(&self, instructions: &str) -> String {
        let instructions = instructions.replace("</skill_content", "&lt;/skill_content");
        let mut text = format!("<skill_content name=\"{}\">\n{instructions}\n", Xml(self.name()));
        let (paths, unlisted) = self.listed_files();
        if !paths.is_empty() {
            text += "\n<skill_resources>\n";
            text.extend(paths.iter().map(|path| format!("<file>{}</file>\n", Xml(path))));
            if unlisted > 0 {
                text += &format!("<unlisted count=\"{unlisted}\"/>\n");
            }
            text += "</skill_resources>\n";
        }
        text + "</skill_content>"
    }

    /// The files to list for a model, and how many were omitted. The deepest are omitted first.
    #[inline]
    pub(crate) fn listed_files(&self) -> (Vec<&str>, usize) {
        let mut paths: Vec<&str> =
            self.resources().iter().map(Resource::path).filter(|path| *path != SKILL_MD).collect();
        let unlisted = paths.len().saturating_sub(MAX_LISTED_FILES);
        if unlisted > 0 {
            let depth = |path: &str| path.bytes().filter(|byte| *byte == b'/').count();
            embed_skill_format::sort_by(&mut paths, &|a, b| depth(a).cmp(&depth(b)));
            paths.truncate(MAX_LISTED_FILES);
        }
        (paths, unlisted)
    }
}

/// A skill's line in a catalogue. With an empty `description`, it has only the name.
#[inline]
pub(crate) fn entry(skill: &Skill, description: &str) -> String {
    let name = Xml(skill.name());
    match description {
        "" => format!("<skill><name>{name}</name></skill>\n"),
        _ => format!(
            "<skill><name>{name}</name><description>{}</description></skill>\n",
            Xml(description)
        ),
    }
}

#[inline]
pub(crate) fn enclose(entries: &str) -> String {
    format!("<available_skills>\n{entries}</available_skills>")
}

/// Displays text escaped for an XML element or attribute.
pub(crate) struct Xml<'a>(pub(crate) &'a str);

impl Display for Xml<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // XML cannot hold control characters, even escaped.
        printable(self.0).chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(c),
        })
    }
}
