//! Skills as an archive, to pass around or to upload.

use std::{fmt, io};

use embed_skill_format::data::{Level, SKILL_MD};
use embed_skill_format::{Fault, write_archive};

use crate::{Code, Diagnostic, Resource, Skill, SkillSet};

// From the limits in the skills guides of Claude's and OpenAI's APIs.
const CLAUDE_MAX_BYTES: usize = 30_000_000;
const CLAUDE_RESERVED_WORDS: [&str; 2] = ["anthropic", "claude"];
const OPENAI_MAX_ARCHIVE_BYTES: usize = 50_000_000;
const OPENAI_MAX_FILE_BYTES: usize = 25_000_000;
const OPENAI_MAX_FILES: usize = 500;
// Users report this limit of the upload form on claude.ai. No guide states it.
const CLAUDE_MAX_FILES: usize = 200;

/// A zip archive of skills, from [`Skill::pack`] or [`SkillSet::pack`].
#[derive(Clone)]
pub struct Archive {
    bytes: Vec<u8>,
    warnings: Vec<Diagnostic>,
}

impl Skill {
    /// The skill as a `.skill` file: a zip archive with one folder, named for the skill.
    ///
    /// Equal skills give equal bytes. SKILL.md is written without a byte-order mark or blank lines
    /// before its frontmatter.
    ///
    /// ```
    /// # use embed_skill::Skill;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("greeter.skill");
    /// let skill = Skill::from_directory("doc-skills/greeter")?;
    /// std::fs::write(&path, skill.pack()?.bytes())?;
    ///
    /// assert_eq!(Skill::from_directory(&path)?, skill);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a path is longer than the 64 KiB that the format allows.
    pub fn pack(&self) -> io::Result<Archive> {
        SkillSet::from(self).pack()
    }
}

impl SkillSet {
    /// The skills as one archive, with a folder for each. See [`Skill::pack`].
    ///
    /// # Errors
    ///
    /// As for [`Skill::pack`].
    pub fn pack(&self) -> io::Result<Archive> {
        let bytes = write_archive(&Vec::from_iter(self.iter().map(|skill| &*skill.0)))?;
        let mut warnings = Vec::new();
        for (position, skill) in self.iter().enumerate() {
            let whole = archive_faults(self.len(), bytes.len()).filter(|_| position == 0);
            let faults = whole.into_iter().chain(skill_faults(skill));
            warnings.extend(
                faults.map(|fault| fault.into_diagnostic(Level::Warning, skill.0.source())),
            );
        }
        Ok(Archive { bytes, warnings })
    }
}

impl Archive {
    /// The contents of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The reasons why Claude or OpenAI would reject this archive as an upload. Each has
    /// the code `not-portable`.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive")
            .field("size", &self.bytes.len())
            .field("warnings", &self.warnings)
            .finish()
    }
}

fn upload_fault(message: impl Into<String>, help: &'static str) -> Fault {
    Fault::new(Code::NotPortable, message.into(), help)
}

fn archive_faults(skills: usize, size: usize) -> Option<Fault> {
    if skills > 1 {
        let message = "Claude and OpenAI take one skill in each upload";
        return Some(upload_fault(message, "to upload them, pack each skill alone"));
    }
    (size > OPENAI_MAX_ARCHIVE_BYTES).then(|| {
        upload_fault("OpenAI refuses an archive of more than 50 MB", "leave out large files")
    })
}

fn skill_faults(skill: &Skill) -> Vec<Fault> {
    let (files, mut faults) = (skill.resources(), Vec::new());
    if files.iter().map(Resource::size).sum::<usize>() > CLAUDE_MAX_BYTES {
        faults.push(upload_fault(
            "Claude refuses a skill of more than 30 MB",
            "leave out large files",
        ));
    }
    for (service, max) in [("Claude", CLAUDE_MAX_FILES), ("OpenAI", OPENAI_MAX_FILES)] {
        if files.len() > max {
            let count = files.len();
            let message = format!("{service} refuses more than {max} files, and this has {count}");
            faults.push(upload_fault(message, "leave some out, or join them"));
        }
    }
    for (field, text) in [("name", skill.name()), ("description", skill.description())] {
        if text.contains(['<', '>']) {
            let message = format!("Claude refuses angle brackets in the {field}");
            faults.push(upload_fault(message, "write it without `<` and `>`").in_file(SKILL_MD));
        }
    }
    if let Some(word) = CLAUDE_RESERVED_WORDS.iter().find(|word| skill.name().contains(*word)) {
        let message = format!("Claude refuses the reserved word `{word}` in a name");
        faults.push(upload_fault(message, "rename the skill").in_file(SKILL_MD));
    }
    for file in files {
        let fault = match file.path() {
            _ if file.size() > OPENAI_MAX_FILE_BYTES => upload_fault(
                "OpenAI refuses a file of more than 25 MB",
                "leave it out, or split it",
            ),
            path if path.contains('\\') => {
                upload_fault("in an archive, `\\` starts a folder", "rename it")
            }
            path if path.to_ascii_lowercase().ends_with("/skill.md") => {
                upload_fault("OpenAI refuses a skill with a second SKILL.md", "rename it")
            }
            _ => continue,
        };
        faults.push(fault.in_file(file.path()));
    }
    faults
}
