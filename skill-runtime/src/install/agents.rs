//! Where coding agents look for skills.

use std::path::{Path, PathBuf};

use crate::skill::locations::CONVENTIONAL;

#[derive(Debug)]
pub(crate) struct CodingAgent {
    #[cfg_attr(not(feature = "clap"), expect(dead_code))]
    pub(crate) name: &'static str,
    /// The agent's configuration folder, relative to the home folder. If it exists, the agent
    /// counts as present.
    config: &'static str,
    /// The environment variable that overrides `config`.
    config_variable: Option<&'static str>,
    /// The user's skills folder, relative to the home folder. `None` means `skills` in `config`.
    user: Option<&'static str>,
    /// A project's skills folder, relative to the project's root.
    #[cfg_attr(not(feature = "clap"), expect(dead_code))]
    project: &'static str,
}

pub(crate) static AGENTS: [CodingAgent; 12] = [
    CodingAgent {
        config_variable: Some("CLAUDE_CONFIG_DIR"),
        ..own("claude-code", ".claude", ".claude/skills")
    },
    conventional("codex", ".codex"),
    conventional("gemini-cli", ".gemini"),
    conventional("opencode", ".config/opencode"),
    conventional("cursor", ".cursor"),
    conventional("copilot", ".copilot"),
    conventional("windsurf", ".codeium/windsurf"),
    conventional("cline", ".cline"),
    conventional("goose", ".config/goose"),
    CodingAgent { user: Some(".config/agents/skills"), ..conventional("amp", ".config/amp") },
    own("antigravity", ".gemini/antigravity", CONVENTIONAL),
    own("kiro", ".kiro", ".kiro/skills"),
];

const fn own(name: &'static str, config: &'static str, project: &'static str) -> CodingAgent {
    CodingAgent { name, config, config_variable: None, user: None, project }
}

const fn conventional(name: &'static str, config: &'static str) -> CodingAgent {
    CodingAgent { user: Some(CONVENTIONAL), ..own(name, config, CONVENTIONAL) }
}

impl CodingAgent {
    fn config_override(&self) -> Option<PathBuf> {
        std::env::var_os(self.config_variable?).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    fn config(&self, home: &Path) -> PathBuf {
        self.config_override().unwrap_or_else(|| join(home, self.config))
    }

    pub(crate) fn user_folder(&self, home: &Path) -> PathBuf {
        self.user.map_or_else(|| self.config(home).join("skills"), |folder| join(home, folder))
    }
}

#[cfg(feature = "clap")]
impl CodingAgent {
    pub(crate) fn project_folder(&self, root: &Path) -> PathBuf {
        join(root, self.project)
    }

    pub(crate) fn is_present(&self, home: &Path) -> bool {
        self.config_override().is_some() || self.config(home).is_dir()
    }
}

/// Each folder in which some agent looks for the user's skills.
pub(super) fn user_folders(home: &Path) -> Vec<PathBuf> {
    let is_repeat = |position: usize, agent: &CodingAgent| {
        agent.user.is_some() && AGENTS[..position].iter().any(|earlier| earlier.user == agent.user)
    };
    let distinct =
        AGENTS.iter().enumerate().filter(|(position, agent)| !is_repeat(*position, agent));
    distinct.map(|(_, agent)| agent.user_folder(home)).collect()
}

/// Joins one component at a time, so that paths on Windows are shown with `\`.
fn join(base: &Path, relative: &str) -> PathBuf {
    let mut path = base.to_owned();
    path.extend(relative.split('/'));
    path
}

/// The root of the repository that contains the absolute `path`.
pub(crate) fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|folder| [".git", ".jj", ".hg"].iter().any(|name| folder.join(name).exists()))
}

/// Canonicalises `path`, which need not exist. Even dangling symlinks are followed.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    fn resolve(path: &Path, links_left: u8) -> PathBuf {
        match (path.canonicalize(), path.parent(), path.file_name()) {
            (Ok(real), ..) => real,
            (_, Some(parent), Some(name)) => match path.read_link() {
                Ok(target) if links_left > 0 => resolve(&parent.join(target), links_left - 1),
                _ => resolve(parent, links_left).join(name),
            },
            _ => path.to_owned(),
        }
    }
    resolve(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), 8)
}
