//! The result of validating a skill, for its author.

use std::path::{Path, PathBuf};

use embed_skill_format::data::Level;
use embed_skill_format::{LeftOut, Reading};

use crate::Diagnostic;

/// What [`Loader::check`](crate::Loader::check) found in one folder.
///
/// ```
/// for report in embed_skill::Loader::new().check("doc-skills/greeter")? {
///     for diagnostic in report.diagnostics() {
///         eprintln!("{diagnostic}");
///     }
///     assert!(report.passed());
/// }
/// # Ok::<(), embed_skill::LoadError>(())
/// ```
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

    /// Errors, warnings and advice, in reading order, except for those that `allow` names.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files and folders that were left out of the skill, sorted by path.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }
}
