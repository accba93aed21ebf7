//! Where coding agents look for skills, and how to tell that one is running the program.

use std::path::{Path, PathBuf};

use crate::skill::locations::{CONVENTIONAL, home_dir};

/// A coding agent, and the folders in which it looks for skills.
///
/// Paths use `/` on every platform. Pass one to [`Bundle::agent`](super::Bundle::agent) to add it
/// to the built-in table.
///
/// ```
/// use embed_skill::bundle::CodingAgent;
///
/// const POOLSIDE: CodingAgent = CodingAgent::new("poolside", ".config/poolside")
///     .project_folder(".poolside/skills")
///     .detected_by(&["POOLSIDE_AGENT"]);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct CodingAgent {
    name: &'static str,
    pub(super) config: &'static str,
    /// The environment variable that overrides `config`.
    config_variable: Option<&'static str>,
    /// `None` means `skills` in `config`.
    user: Option<&'static str>,
    /// `None` means `skills` in a project's folder that is named like `config`.
    project: Option<&'static str>,
    /// A second folder in a project that the agent reads. See [`Self::secondary_folder`].
    secondary_project: Option<&'static str>,
    variables: &'static [&'static str],
}

/// Whose skills a folder holds.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    /// The user's, with the home folder.
    User(&'a Path),
    /// A project's, with its root.
    Project(&'a Path),
}

impl CodingAgent {
    /// An agent that keeps its settings in `config`, a path from the home folder such as `.kiro`.
    /// The agent counts as present if that folder exists.
    ///
    /// By default it reads `CONFIG/skills`, both in the home folder and in a project.
    pub const fn new(name: &'static str, config: &'static str) -> Self {
        Self {
            name,
            config,
            config_variable: None,
            user: None,
            project: None,
            secondary_project: None,
            variables: &[],
        }
    }

    /// Sets the folder of the user's skills, as a path from the home folder.
    pub const fn user_folder(self, folder: &'static str) -> Self {
        Self { user: Some(folder), ..self }
    }

    /// Sets the folder of a project's skills, as a path from the project's root.
    pub const fn project_folder(self, folder: &'static str) -> Self {
        Self { project: Some(folder), ..self }
    }

    /// Sets the environment variables by which [`notice`](super::Bundle::notice) detects that this
    /// agent is running the program. One of them is enough.
    pub const fn detected_by(self, variables: &'static [&'static str]) -> Self {
        Self { variables, ..self }
    }

    /// The name that `--agent` takes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the user has this agent: its configuration folder exists, or it is running the program.
    pub fn is_present(&self) -> bool {
        self.config_override().is_some()
            || home_dir().is_some_and(|home| join(&home, self.config).is_dir())
            || self.is_running(running_agent().as_deref())
    }

    /// `named` is the result of [`running_agent`].
    pub(super) fn is_running(&self, named: Option<&str>) -> bool {
        // The name may be shortened, or have a prefix or a version: `github-copilot-cli`.
        let word = || self.name.trim_end_matches("-code").trim_end_matches("-cli");
        self.variables.iter().any(|name| variable(name).is_some())
            || named.is_some_and(|name| format!("-{name}-").contains(&format!("-{}-", word())))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        [Some(self.config), self.user, self.project].into_iter().flatten()
    }

    /// The folder that skills are installed in.
    pub(super) fn folder(&self, scope: Scope<'_>) -> PathBuf {
        match (scope, self.user, self.project) {
            (Scope::User(base), Some(folder), _) | (Scope::Project(base), _, Some(folder)) => {
                join(base, folder)
            }
            (Scope::User(home), ..) => self.skills_in_config(home),
            (Scope::Project(root), ..) => join(root, self.config).join("skills"),
        }
    }

    /// The folder that other installers use for this agent. Copies that are there are updated,
    /// superseded and removed, but `install` adds none.
    pub(super) fn secondary_folder(&self, scope: Scope<'_>) -> Option<PathBuf> {
        match scope {
            Scope::User(home) => self.user.map(|_| self.skills_in_config(home)),
            Scope::Project(root) => self.secondary_project.map(|folder| join(root, folder)),
        }
    }

    /// Whether the agent's folder and its secondary folder may exist, given the names that the home
    /// folder has.
    pub(super) fn may_have_user_folders(&self, home_has: &dyn Fn(&str) -> bool) -> (bool, bool) {
        let may_exist = |path: &str| home_has(path.split_once('/').map_or(path, |(top, _)| top));
        let has_config = may_exist(self.config) || self.config_override().is_some();
        (
            has_config || self.user.is_some_and(|user| user != CONVENTIONAL && may_exist(user)),
            has_config,
        )
    }

    fn skills_in_config(&self, home: &Path) -> PathBuf {
        self.config_override().unwrap_or_else(|| join(home, self.config)).join("skills")
    }

    fn config_override(&self) -> Option<PathBuf> {
        variable(self.config_variable?).map(PathBuf::from)
    }

    /// An agent that reads `.agents/skills`, both in the home folder and in a project.
    const fn conventional(name: &'static str, config: &'static str) -> Self {
        Self::new(name, config).user_folder(CONVENTIONAL).project_folder(CONVENTIONAL)
    }

    const fn also_reads(self, project_folder: &'static str) -> Self {
        Self { secondary_project: Some(project_folder), ..self }
    }
}

/// The name in `AI_AGENT`, which several agents set.
pub(super) fn running_agent() -> Option<String> {
    variable("AI_AGENT").map(|name| name.to_string_lossy().to_ascii_lowercase().replace('_', "-"))
}

/// The value of an environment variable, unless it is empty.
fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// Joins one component at a time, so that paths on Windows are shown with `\`.
pub(super) fn join(base: &Path, relative: &str) -> PathBuf {
    let mut path = base.to_owned();
    path.extend(relative.split('/'));
    path
}

/// From `amp` on, at least two of these tables agree on the agent's folders: those of
/// vercel-labs/skills, the GitHub CLI, GitButler and kitup.
#[rustfmt::skip]
pub(crate) static AGENTS: &[CodingAgent] = &[
    CodingAgent { config_variable: Some("CLAUDE_CONFIG_DIR"), ..CodingAgent::new("claude-code", ".claude").detected_by(&["CLAUDECODE"]) },
    CodingAgent::conventional("codex", ".codex").also_reads(".codex/skills").detected_by(&["CODEX_THREAD_ID", "CODEX_SANDBOX"]),
    CodingAgent::conventional("gemini-cli", ".gemini").also_reads(".gemini/skills").detected_by(&["GEMINI_CLI"]),
    CodingAgent::conventional("opencode", ".config/opencode").also_reads(".opencode/skills").detected_by(&["OPENCODE"]),
    CodingAgent::conventional("cursor", ".cursor").also_reads(".cursor/skills").detected_by(&["CURSOR_AGENT"]),
    CodingAgent::conventional("copilot", ".copilot").also_reads(".github/skills").detected_by(&["COPILOT_AGENT"]),
    CodingAgent::conventional("windsurf", ".codeium/windsurf").also_reads(".windsurf/skills"),
    CodingAgent::conventional("cline", ".cline").also_reads(".cline/skills"),
    CodingAgent::conventional("goose", ".config/goose").also_reads(".goose/skills"),
    CodingAgent::conventional("antigravity", ".gemini/antigravity").user_folder(".gemini/config/skills").detected_by(&["ANTIGRAVITY_AGENT"]),
    CodingAgent::conventional("antigravity-cli", ".gemini/antigravity-cli").user_folder(".gemini/config/skills"),
    CodingAgent::conventional("amp", ".config/amp").user_folder(".config/agents/skills"),
    CodingAgent::new("adal", ".adal"),
    CodingAgent::new("augment", ".augment").detected_by(&["AUGMENT_AGENT"]),
    CodingAgent::new("bob", ".bob"),
    CodingAgent::new("codebuddy", ".codebuddy"),
    CodingAgent::new("command-code", ".commandcode"),
    CodingAgent::new("continue", ".continue"),
    CodingAgent::new("cortex", ".snowflake/cortex").project_folder(".cortex/skills"),
    CodingAgent::new("crush", ".config/crush").project_folder(".crush/skills"),
    CodingAgent::conventional("deepagents", ".deepagents").user_folder(".deepagents/agent/skills"),
    CodingAgent::new("devin", ".config/devin").project_folder(".devin/skills"),
    CodingAgent::new("droid", ".factory"),
    CodingAgent::new("firebender", ".firebender").project_folder(CONVENTIONAL),
    CodingAgent::new("iflow-cli", ".iflow"),
    CodingAgent::new("junie", ".junie"),
    CodingAgent::new("kiro", ".kiro"),
    CodingAgent::new("kode", ".kode"),
    CodingAgent::new("mcpjam", ".mcpjam"),
    CodingAgent::new("mistral-vibe", ".vibe"),
    CodingAgent::new("mux", ".mux"),
    CodingAgent::new("neovate", ".neovate"),
    CodingAgent::new("openclaw", ".openclaw").project_folder("skills"),
    CodingAgent::new("openhands", ".openhands"),
    CodingAgent::new("pi", ".pi/agent").project_folder(".pi/skills"),
    CodingAgent::new("pochi", ".pochi"),
    CodingAgent::new("qoder", ".qoder"),
    CodingAgent::new("qwen-code", ".qwen"),
    CodingAgent::conventional("replit", ".replit").user_folder(".config/agents/skills"),
    CodingAgent::new("roo", ".roo"),
    CodingAgent::new("tabnine-cli", ".tabnine/agent"),
    CodingAgent::new("trae", ".trae"),
    CodingAgent::new("trae-cn", ".trae-cn").project_folder(".trae/skills"),
    CodingAgent::conventional("warp", ".warp"),
    CodingAgent::new("zencoder", ".zencoder"),
];
