//! Why a command could not start.

use std::fmt;
use std::path::PathBuf;

use embed_skill_format::suggest::nearest;

use crate::Diagnostic;

/// Why a [`Bundle`](super::Bundle) did nothing. `Debug` prints the same as `Display`.
#[non_exhaustive]
pub enum Error {
    /// The bundle has no skill of this name.
    #[non_exhaustive]
    UnknownSkill {
        /// The name that was given.
        name: String,
        /// The names that are valid.
        known: Vec<String>,
    },
    /// The bundle has a skill of this name, but [`installs`](super::Bundle::installs) leaves it out.
    NotInstallable(String),
    /// The bundle knows no agent of this name.
    #[non_exhaustive]
    UnknownAgent {
        /// The name that was given.
        name: String,
        /// The names that are valid.
        known: Vec<String>,
    },
    /// The user has no home folder.
    NoHome,
    /// The project's root, or the current folder, does not exist.
    NoProject(PathBuf),
    /// A path given to `supersedes` or to a [`CodingAgent`](super::CodingAgent) is not a relative
    /// path without `..`.
    InvalidPath(String),
    /// A skill is no longer valid after [`replace`](super::Bundle::replace).
    InvalidReplacement(Vec<Diagnostic>),
}

impl Error {
    pub(crate) fn unknown_skill(name: &str, known: &mut dyn Iterator<Item = &str>) -> Self {
        Self::UnknownSkill { name: name.to_owned(), known: owned(known) }
    }

    pub(super) fn unknown_agent(name: &str, known: &mut dyn Iterator<Item = &str>) -> Self {
        Self::UnknownAgent { name: name.to_owned(), known: owned(known) }
    }
}

fn owned(names: &mut dyn Iterator<Item = &str>) -> Vec<String> {
    names.map(str::to_owned).collect()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name, known) = match self {
            Self::UnknownSkill { name, known } => ("skill", name, known),
            Self::UnknownAgent { name, known } => ("agent", name, known),
            Self::NotInstallable(name) => {
                return write!(
                    f,
                    "the skill {name:?} is not one that is installed: `show` prints it"
                );
            }
            Self::NoHome => return f.write_str("there is no home folder"),
            Self::NoProject(root) => {
                return write!(f, "the project's folder {root:?} does not exist");
            }
            Self::InvalidPath(path) => {
                return write!(f, "{path:?} is not a relative path, such as \".acme/skills\"");
            }
            Self::InvalidReplacement(diagnostics) => {
                f.write_str("a skill is not valid after its placeholders are replaced")?;
                return diagnostics.iter().try_for_each(|found| write!(f, "\n\n{found}"));
            }
        };
        write!(f, "there is no {kind} {name:?}")?;
        match nearest(name, known.iter().map(String::as_str)).first() {
            Some(near) => write!(f, "; did you mean {near:?}?"),
            None if known.is_empty() || known.len() > 60 => Ok(()),
            None => write!(f, "; the choices are {}", crate::printable_line(&known.join(", "))),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
