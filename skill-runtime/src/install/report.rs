//! What an installer did.

use std::fmt;
use std::path::PathBuf;

use crate::printable;

/// What became of each skill. `Display` gives a line for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstallReport(pub(super) Vec<InstallEntry>);

/// What became of one skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstallEntry {
    /// The skill's name.
    pub name: String,
    /// Its folder.
    pub path: PathBuf,
    /// What was done, or why nothing was.
    pub status: InstallStatus,
    /// The files that the user changed or deleted, or put where the skill has one.
    pub edited: Vec<String>,
}

/// What was done with a skill, or in a dry run what would be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstallStatus {
    /// It was not there, and now is.
    Installed,
    /// Another version was there, and was replaced.
    Updated,
    /// This version was there already.
    Current,
    /// The user has changed it, so it was left whole, as it is.
    Edited,
    /// Someone else put something there, so it was left alone.
    Foreign,
    /// It was uninstalled.
    Removed,
    /// It was not there to uninstall.
    Absent,
}

impl InstallReport {
    /// One entry for each skill, in the order given.
    pub fn entries(&self) -> &[InstallEntry] {
        &self.0
    }

    /// Whether no skill was left alone as [`Edited`](InstallStatus::Edited) or [`Foreign`](InstallStatus::Foreign).
    pub fn is_complete(&self) -> bool {
        !self
            .0
            .iter()
            .any(|entry| matches!(entry.status, InstallStatus::Edited | InstallStatus::Foreign))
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
            Self::Removed => "removed",
            Self::Absent => "not installed",
        })
    }
}

impl fmt::Display for InstallReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line =
            |InstallEntry { name, status, edited, .. }: &InstallEntry| match edited.as_slice() {
                [] => format!("{name}: {status}"),
                files => format!("{name}: {status} (changed: {})", files.join(", ")),
            };
        f.write_str(&printable(&self.0.iter().map(line).collect::<Vec<_>>().join("\n")))
    }
}
