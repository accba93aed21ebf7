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
    /// This version was there already. If the copy had no receipt, it has one now.
    Current,
    /// The user has edited the installed copy, so none of it was changed.
    Edited,
    /// The path holds something that this owner did not install, so it was left alone.
    Foreign,
    /// A later version or build of the same program installed the skill, so it was left alone.
    Newer,
    /// Two different skills have this name, so neither was installed.
    Ambiguous,
    /// The skill was uninstalled.
    Removed,
    /// The skill is not installed.
    Absent,
    /// The folder was one that the program [supersedes](crate::Bundle::supersedes), so it was moved
    /// to the backup folder.
    Superseded,
    /// From [`Bundle::status`](crate::Bundle::status): `install` would update the copy.
    Outdated,
    /// From [`Bundle::status`](crate::Bundle::status): `install` would remove the copy.
    Retired,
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
    /// The status as one lower-case word, such as `edited`. It is the keyword that `--json` prints.
    pub fn as_str(self) -> &'static str {
        self.labels().0
    }

    /// The keyword, and the text for people.
    fn labels(self) -> (&'static str, &'static str) {
        match self {
            Self::Installed => ("installed", "installed"),
            Self::Updated => ("updated", "updated"),
            Self::Current => ("current", "current"),
            Self::Edited => ("edited", "edited by the user, left alone"),
            Self::Foreign => ("foreign", "someone else's, left alone"),
            Self::Newer => ("newer", "from a newer version, left alone"),
            Self::Ambiguous => ("ambiguous", "two skills have this name, so neither was installed"),
            Self::Removed => ("removed", "removed"),
            Self::Absent => ("absent", "not installed"),
            Self::Superseded => ("superseded", "superseded"),
            Self::Outdated => ("outdated", "out of date"),
            Self::Retired => ("retired", "out of date: it is no longer shipped"),
        }
    }

    pub(crate) fn is_left_alone(self) -> bool {
        matches!(self, Self::Edited | Self::Foreign | Self::Newer | Self::Ambiguous)
    }
}

impl InstallEntry {
    /// Formats the entry as one line, with `place` after its status.
    pub(crate) fn line(&self, place: &str) -> String {
        let mut line = format!("{}: {}{place}", self.name, self.status);
        if !self.edited.is_empty() {
            line += &format!(" (changed: {})", self.edited.join(", "));
        }
        if let Some(folder) = &self.displaced {
            line += &format!("; what was there is now in {}", folder.display());
        }
        printable_line(&line)
    }
}

impl fmt::Display for InstallStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.labels().1)
    }
}

impl fmt::Display for InstallReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_lines(f, &mut self.0.iter().map(|entry| entry.line("")))
    }
}

/// Writes `lines` with a line feed between them, and none at the end.
pub(crate) fn write_lines(
    f: &mut fmt::Formatter<'_>,
    lines: &mut dyn Iterator<Item = String>,
) -> fmt::Result {
    lines.enumerate().try_for_each(|(position, line)| {
        write!(f, "{}{line}", if position == 0 { "" } else { "\n" })
    })
}
