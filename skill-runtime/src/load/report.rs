//! The verdict on a skill, for its author.

use std::path::{Path, PathBuf};

use embed_skill_format::data::Level;
use embed_skill_format::{LeftOut, Reading};

use crate::Diagnostic;

/// What [`Loader::check`](crate::Loader::check) found in one folder.
#[derive(Clone, Debug)]
pub struct Report {
    directory: PathBuf,
    diagnostics: Vec<Diagnostic>,
    left_out: Vec<LeftOut>,
}

impl Report {
    pub(super) fn new(reading: Reading) -> Self {
        let Reading { directory, mut diagnostics, left_out, .. } = reading;
        diagnostics.retain(|diagnostic| diagnostic.0.level != Level::Allowed);
        Self { directory, diagnostics, left_out }
    }

    /// The skill's folder.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Whether the skill would load and compile.
    pub fn passed(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Errors, warnings and advice, in reading order, less those that `allow` names.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What is in the folder but not in the skill, sorted by path.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }
}
