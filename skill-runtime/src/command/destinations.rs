//! The folders that a command works on.

use std::path::{Path, PathBuf};

use crate::install::agents::{AGENTS, CodingAgent, real_path, repository_root};
use crate::skill::locations::CONVENTIONAL;

pub(super) struct Destination {
    pub(super) path: PathBuf,
    pub(super) real: PathBuf,
    /// The agents that read this folder, among those that are present or were named.
    pub(super) agents: Vec<&'static str>,
}

impl Destination {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { real: real_path(&path), path, agents: Vec::new() }
    }
}

/// The folders that the agents with these `names` read, without duplicates once symlinks are
/// resolved. With no names: `.agents/skills`, and the folder of each agent that is present.
pub(super) fn of_agents(names: &[String], is_project: bool) -> Result<Vec<Destination>, String> {
    let home = crate::skill::locations::home_dir();
    let base = match is_project {
        true => {
            let current = std::env::current_dir()
                .map_err(|error| format!("there is no current folder: {error}"))?;
            // A repository of dotfiles does not make the whole home one project.
            repository_root(&current)
                .filter(|root| Some(*root) != home.as_deref())
                .unwrap_or(&current)
                .to_owned()
        }
        false => home.clone().ok_or("there is no home folder: give one with --dir")?,
    };
    let folder_of = |agent: &CodingAgent| {
        if is_project { agent.project_folder(&base) } else { agent.user_folder(&base) }
    };
    let is_present = |agent: &CodingAgent| home.as_ref().is_some_and(|home| agent.is_present(home));
    // A skills folder is in use if it exists or, in a project, if its parent (`.claude`) does.
    let is_in_use = |folder: &Path| {
        folder.is_dir() || (is_project && folder.parent().is_some_and(Path::is_dir))
    };

    let mut destinations: Vec<Destination> = Vec::new();
    for agent in &AGENTS {
        let found = Destination::new(folder_of(agent));
        let is_named = names.iter().any(|name| name == agent.name || name == "all");
        let is_conventional = found.path.ends_with(CONVENTIONAL);
        if !(is_named
            || (names.is_empty()
                && (is_conventional || is_present(agent) || is_in_use(&found.path))))
        {
            continue;
        }
        let position =
            destinations.iter().position(|known| known.real == found.real).unwrap_or_else(|| {
                let position = if is_conventional { 0 } else { destinations.len() };
                destinations.insert(position, found);
                position
            });
        destinations[position].agents.extend((is_named || is_present(agent)).then_some(agent.name));
    }
    Ok(destinations)
}
