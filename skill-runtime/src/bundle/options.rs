//! Which skills a command works on, where, and how.

use std::path::PathBuf;

/// The options of [`Bundle::install`], [`Bundle::uninstall`] and [`Bundle::status`].
///
/// The default is every skill, for the user: in `~/.agents/skills`, and in the folder of each agent
/// that is present and does not read that one.
///
/// [`Bundle::install`]: super::Bundle::install
/// [`Bundle::uninstall`]: super::Bundle::uninstall
/// [`Bundle::status`]: super::Bundle::status
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) skills: Option<Vec<String>>,
    pub(crate) agents: Option<Vec<String>>,
    pub(crate) is_project: bool,
    pub(crate) dir: Option<PathBuf>,
    pub(crate) is_dry_run: bool,
    pub(crate) is_forced: bool,
}

impl Options {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Works only on the skills with these names. An empty list selects none.
    pub fn skills(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.skills.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Works only for the agents with these names, whether or not they are present. The name `all`
    /// stands for every agent, and an empty list selects none.
    pub fn agents(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.agents.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Works in the [project](super::Bundle::project_root), instead of the home folder.
    pub fn project(self) -> Self {
        Self { is_project: true, ..self }
    }

    /// Works in this folder of skills and no other, whatever `agents` and `project` say.
    pub fn dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { dir: Some(folder.into()), ..self }
    }

    /// Reports what would happen, and changes nothing.
    pub fn dry_run(self) -> Self {
        Self { is_dry_run: true, ..self }
    }

    /// Proceeds even if an installed skill was edited. `install` also replaces someone else's skill
    /// and a newer version. Conflicting files are moved to a backup folder.
    pub fn force(self) -> Self {
        Self { is_forced: true, ..self }
    }
}
