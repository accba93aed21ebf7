//! Where agents look for skills.

use std::path::{Path, PathBuf};

pub(crate) const CONVENTIONAL: &str = ".agents/skills";

/// `~/.agents/skills`, where agents look for the user's own skills. `None` if there is no home
/// folder.
///
/// Nothing is loaded from it unless you pass it to a loader.
#[inline]
pub fn user_skills_dir() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(CONVENTIONAL))
}

/// `.agents/skills` in `project`. By convention its skills override the user's.
///
/// Whoever wrote the project wrote these skills, so load them only from a project that the user
/// trusts.
pub fn project_skills_dir(project: impl AsRef<Path>) -> PathBuf {
    project.as_ref().join(CONVENTIONAL)
}
