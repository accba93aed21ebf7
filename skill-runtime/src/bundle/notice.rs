//! Telling a coding agent that runs the program that it lacks the program's skills.

use std::path::PathBuf;

use embed_skill_format::data::SKILL_MD;

use super::agents::{Scope, running_agent};
use super::{Bundle, CodingAgent};
use crate::printable_line;
use crate::skill::locations::home_dir;

impl Bundle {
    /// A message for the coding agent that is running the program, if that agent has none of the
    /// skills. It asks for `install_command` to be run. Print it to standard error.
    ///
    /// An agent is detected by the environment variables that it sets, such as `CLAUDECODE` or
    /// `AI_AGENT`. If there is none, this method only reads the environment. Call it after
    /// [`refresh`](Self::refresh), which may install the skills in place of a superseded folder.
    #[inline]
    pub fn notice(&self, install_command: &str) -> Option<String> {
        let named = running_agent();
        let mut running =
            self.agents().filter(|agent| agent.is_running(named.as_deref())).peekable();
        let is_unknown = running.peek().is_none();
        if is_unknown && named.is_none() {
            return None;
        }

        let (home, root, current) =
            (home_dir(), self.find_project_root(), std::env::current_dir().ok());
        let scopes = [
            home.as_deref().map(Scope::User),
            root.as_deref().map(Scope::Project),
            current.as_deref().map(Scope::Project),
        ];
        let holds_a_skill = |folder: PathBuf| {
            folder.is_dir()
                && self
                    .installable()
                    .any(|skill| folder.join(skill.name()).join(SKILL_MD).is_file())
        };
        let has_skills = |agent: &CodingAgent| {
            scopes.into_iter().flatten().any(|scope| {
                holds_a_skill(agent.folder(scope))
                    || agent.secondary_folder(scope).is_some_and(holds_a_skill)
            })
        };
        let is_served =
            if is_unknown { self.agents().any(has_skills) } else { running.all(has_skills) };
        self.installable().next().filter(|_| !is_served)?;
        Some(format!(
            "This program can teach coding agents to use it, but its skills are not installed for \
             you. Ask the user whether to run `{}`.",
            printable_line(install_command)
        ))
    }
}
