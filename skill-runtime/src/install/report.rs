//! What an installer did.

use std::fmt;
use std::path::PathBuf;

use crate::printable_line;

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
    /// The folder that now holds what was in the way, if anything was moved.
    pub displaced: Option<PathBuf>,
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
    /// A later version of the same package installed it, so it was left alone.
    Newer,
    /// Two different skills have this name, so neither was installed.
    Ambiguous,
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

    /// Whether no skill was left alone, be it edited, foreign, newer or ambiguous.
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
    /// The entry's line, with `status` as the words for its status.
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
