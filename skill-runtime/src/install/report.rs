//! What an installer did.

use std::fmt;
use std::path::PathBuf;

use crate::printable_line;

/// The result of installing or uninstalling skills. `Display` prints one line for each skill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstallReport(pub(super) Vec<InstallEntry>);

/// The result for one skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstallEntry {
    /// The skill's name.
    pub name: String,
    /// The skill's folder in the destination.
    pub path: PathBuf,
    /// What was done, or why nothing was.
    pub status: InstallStatus,
    /// The files that the user changed or deleted, or created at a path that the skill needs.
    pub edited: Vec<String>,
    /// The backup folder that conflicting files were moved to, if there were any.
    pub displaced: Option<PathBuf>,
}

/// What was done with a skill, or in a dry run what would be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstallStatus {
    /// The skill was newly installed.
    Installed,
    /// Another version was there, and was replaced.
    Updated,
    /// This version was there already.
    Current,
    /// The user has edited the installed copy, so none of it was changed.
    Edited,
    /// The path holds something that this owner did not install, so it was left alone.
    Foreign,
    /// A later version of the same package installed the skill, so it was left alone.
    Newer,
    /// Two different skills have this name, so neither was installed.
    Ambiguous,
    /// The skill was uninstalled.
    Removed,
    /// The skill was not installed, so there was nothing to remove.
    Absent,
}

impl InstallReport {
    /// One entry for each skill, in the order given.
    pub fn entries(&self) -> &[InstallEntry] {
        &self.0
    }

    /// Whether no skill was skipped as edited, foreign, newer or ambiguous.
    pub fn is_complete(&self) -> bool {
        !self.0.iter().any(|entry| entry.status.is_left_alone())
    }
}

impl InstallStatus {
    pub(crate) fn is_left_alone(self) -> bool {
        matches!(self, Self::Edited | Self::Foreign | Self::Newer | Self::Ambiguous)
    }
}

impl InstallEntry {
    /// Formats the entry as one line, using `status` to describe its status.
    pub(crate) fn line(&self, status: &dyn fmt::Display) -> String {
        let mut line = format!("{}: {status}", self.name);
        if !self.edited.is_empty() {
            line += &format!(" (changed: {})", self.edited.join(", "));
        }
        if let Some(folder) = &self.displaced {
            line += &format!("; what was in the way is now in {}", folder.display());
        }
        printable_line(&line)
    }
}

impl fmt::Display for InstallStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Installed => "installed",
            Self::Updated => "updated",
            Self::Current => "current",
            Self::Edited => "edited by the user, left alone",
            Self::Foreign => "someone else's, left alone",
            Self::Newer => "from a newer version, left alone",
            Self::Ambiguous => "two skills have this name, so neither was installed",
            Self::Removed => "removed",
            Self::Absent => "not installed",
        })
    }
}

impl fmt::Display for InstallReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self.0.iter().map(|entry| entry.line(&entry.status)).collect::<Vec<_>>().join("\n"),
        )
    }
}
