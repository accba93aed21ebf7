//! Why a skill did not load.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use embed_skill_format::data::Handle;
use embed_skill_format::{Reading, folder_name};

use crate::{Diagnostic, Skill, printable};

/// Every reason why a skill was refused.
///
/// `Display` draws them as rustc would, and so does `Debug`, which is what `?` in `main` prints.
/// If I/O failed, that error is the [`source`](Error::source).
pub struct LoadError {
    directory: PathBuf,
    skill: String,
    diagnostics: Vec<Diagnostic>,
    cause: Option<io::Error>,
}

impl LoadError {
    /// The errors, in reading order. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The folder, as it was given.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The folder's name, which is what the skill should be called.
    pub fn skill(&self) -> &str {
        &self.skill
    }

    pub(super) fn new(
        directory: PathBuf,
        mut diagnostics: Vec<Diagnostic>,
        cause: Option<io::Error>,
    ) -> Self {
        diagnostics.retain(Diagnostic::is_error);
        Self {
            skill: folder_name(&super::Disk, &directory).unwrap_or_default(),
            directory,
            diagnostics,
            cause,
        }
    }
}

/// The skill of a reading, or why it has none.
pub(super) fn outcome(reading: Reading) -> Result<Skill, LoadError> {
    match reading.skill {
        Some(data) => Ok(Skill(Handle::Shared(data))),
        None => Err(LoadError::new(reading.directory, reading.diagnostics, reading.cause)),
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load the skill in `{}`", printable(&self.directory.to_string_lossy()))?;
        self.diagnostics.iter().try_for_each(|diagnostic| write!(f, "\n\n{diagnostic}"))
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for LoadError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause.as_ref().map(|cause| cause as _)
    }
}
