//! Where agents look for skills.

use std::path::{Path, PathBuf};

pub(crate) const CONVENTIONAL: &str = ".agents/skills";

/// `~/.agents/skills`, where agents look for the user's own skills. `None` if there is no home
/// folder.
///
/// Nothing is loaded from it unless you pass it to a loader.
#[inline]
pub fn user_skills_dir() -> Option<PathBuf> {
    home_dir().map(|home| home.join(CONVENTIONAL))
}

/// `.agents/skills` in `project`. By convention its skills override the user's.
///
/// Whoever wrote the project wrote these skills, so load them only from a project that the user
/// trusts.
pub fn project_skills_dir(project: impl AsRef<Path>) -> PathBuf {
    project.as_ref().join(CONVENTIONAL)
}

#[allow(deprecated, reason = "Rust 1.85 corrected this function, and 1.87 removed the warning")]
#[inline]
pub(crate) fn home_dir() -> Option<PathBuf> {
    std::env::home_dir()
}
