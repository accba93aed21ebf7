//! What is in a skill's folder but not in the skill, and the warning for it.

use std::fmt;

use crate::data::Code;
use crate::report::fault::Fault;

/// A file or folder that is not part of the skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// The path relative to the skill's folder.
    pub path: String,
    /// Why it was left out.
    pub reason: Reason,
}

/// Why a file or folder is not part of the skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It matches `exclude`.
    Excluded,
    /// Tools leave it behind: `.git`, `__pycache__`, a Python environment, swap files and the like.
    Litter,
    /// It is part of a Python environment that was created among the skill's own files.
    Environment,
    /// It is the `evals` folder, which holds the expected answers to the skill's test cases.
    Evals,
    /// It looks like a private key or a credential.
    Secret,
    /// A `.gitignore` in the skill, or above it in its repository, names it.
    Ignored,
    /// It is a symlink, and `follow_links` is off.
    Link,
    /// It is a symlink whose target does not exist.
    DanglingLink,
    /// It is a pipe, a socket or a device.
    Special,
    /// It could not be looked up by path: its name is not UTF-8, or starts with `~`.
    Unnameable,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Excluded => "it is excluded",
            Self::Litter => "it is a cache, editor or version-control file",
            Self::Environment => "it is part of a Python environment",
            Self::Evals => "it holds the expected answers to the skill's test cases",
            Self::Secret => "it looks like a secret",
            Self::Ignored => "a .gitignore names it",
            Self::Link => "it is a link",
            Self::DanglingLink => "it is a link to nothing",
            Self::Special => "it is not a regular file",
            Self::Unnameable => "its name is not UTF-8, or starts with `~`",
        })
    }
}

pub(super) const LINK_HELP: &str = "put a copy in its place, or set `follow_links`";

impl LeftOut {
    /// The warning, if this reason has one.
    pub(crate) fn warning(&self) -> Option<Fault> {
        let (code, help) = match self.reason {
            Reason::Excluded | Reason::Litter | Reason::Evals => return None,
            Reason::Environment => (
                Code::SkippedEnvironment,
                "create the environment in a folder of its own, such as `.venv`; if this is your own, name it in `include`",
            ),
            Reason::Secret => (
                Code::SkippedSecret,
                "move it out of the skill; if it is no secret, name it in `include`",
            ),
            Reason::Ignored => (
                Code::SkippedIgnored,
                "name it in `include` to ship it, or in `exclude` to silence this warning",
            ),
            Reason::Link => (Code::SkippedLink, LINK_HELP),
            Reason::DanglingLink => (Code::SkippedLink, "repair the link, or remove it"),
            Reason::Special => (Code::UnportablePath, "remove it, or name it in `exclude`"),
            Reason::Unnameable => (Code::UnportablePath, "rename it"),
        };
        let message = format!("`{}` was left out, because {}", self.path, self.reason);
        Some(Fault::new(code, message, help).in_file(&self.path))
    }
}
