//! Why a skill did not load.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use embed_skill_format::data::Handle;
use embed_skill_format::{Reading, folder_name};

use crate::{Diagnostic, Skill, printable};

/// Why a skill failed to load, with a [`Diagnostic`] for each error.
///
/// `Display` formats the diagnostics like rustc's errors. So does `Debug`, which `?` in `main`
/// prints. If I/O failed, the I/O error is the [`source`](Error::source).
///
/// ```
/// use embed_skill::Loader;
///
/// let text = "---\nname: clock\ndescription: Tells the time.\nlicence: MIT\n---\nRun `date`.";
/// let error = Loader::new().load_files([("SKILL.md", text)]).unwrap_err();
///
/// assert_eq!(error.diagnostics()[0].code(), "unknown-field");
/// ```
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

/// Converts the reader's result into a skill or an error.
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
