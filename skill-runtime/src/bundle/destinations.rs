//! The folders that a command works on.

use std::path::{Path, PathBuf};

use super::agents::{Scope, join};
use super::{Bundle, Error, Options};
use crate::disk::{real_path, repository_root};
use crate::skill::locations::{CONVENTIONAL, home_dir};

pub(super) struct Destination {
    pub(super) path: PathBuf,
    pub(super) real: PathBuf,
    /// The agents that read this folder, among those that are present or were named.
    pub(super) agents: Vec<String>,
    /// Whether this is only some agent's [secondary folder](super::CodingAgent::secondary_folder).
    pub(super) is_secondary: bool,
    /// The superseded paths that the skills in this folder replace.
    pub(super) superseded: Vec<PathBuf>,
}

impl Bundle {
    /// The folders that `options` select, without duplicates once symlinks are resolved.
    pub(super) fn destinations(&self, options: &Options) -> Result<Vec<Destination>, Error> {
        let mut destinations = Vec::new();
        if let Some(folder) = &options.dir {
            self.add(&mut destinations, folder.clone(), None, false);
            return Ok(destinations);
        }
        let (names, is_default) =
            (options.agents.as_deref().unwrap_or_default(), options.agents.is_none());
        names.iter().try_for_each(|name| self.check_agent(name))?;
        let base = match options.is_project {
            true => match self.find_project_root() {
                Some(root) if root.is_dir() => root,
                root => return Err(Error::NoProject(root.unwrap_or_else(|| ".".into()))),
            },
            false => home_dir().ok_or(Error::NoHome)?,
        };
        let scope = if options.is_project { Scope::Project(&base) } else { Scope::User(&base) };
        if is_default {
            let shared = self.add(&mut destinations, join(&base, CONVENTIONAL), None, false);
            shared.superseded.extend(self.superseded_for(None, scope));
        }

        let mut selected = Vec::new();
        for agent in self.agents() {
            let folder = agent.folder(scope);
            // A project's visible folder, such as `skills`, usually has another purpose.
            let is_visible = options.is_project && !folder.strip_prefix(&base).is_ok_and(is_hidden);
            let is_named =
                names.iter().any(|name| name == agent.name() || (name == "all" && !is_visible));
            // A skills folder is in use if it exists or, in a project, if its parent (`.claude`) does.
            let is_in_use = || {
                folder.ends_with(CONVENTIONAL)
                    || folder.is_dir()
                    || (options.is_project && folder.parent().is_some_and(Path::is_dir))
            };
            let reader = (is_named || agent.is_present()).then_some(agent.name());
            if is_named || (is_default && !is_visible && (reader.is_some() || is_in_use())) {
                let destination = self.add(&mut destinations, folder, reader, false);
                destination.superseded.extend(self.superseded_for(Some(agent), scope));
                selected.push(agent);
            }
        }
        for agent in selected {
            if let Some(folder) = agent.secondary_folder(scope).filter(|folder| folder.is_dir()) {
                self.add(&mut destinations, folder, Some(agent.name()), true);
            }
        }
        Ok(destinations)
    }

    fn add<'a>(
        &self,
        all: &'a mut Vec<Destination>,
        path: PathBuf,
        agent: Option<&str>,
        is_secondary: bool,
    ) -> &'a mut Destination {
        let real = real_path(&path);
        let position = all.iter().position(|known| known.real == real).unwrap_or_else(|| {
            let superseded = if is_secondary { Vec::new() } else { self.superseded_in(&path) };
            all.push(Destination { path, real, agents: Vec::new(), is_secondary, superseded });
            all.len() - 1
        });
        let agents = &mut all[position].agents;
        agents.extend(agent.map(str::to_owned).filter(|agent| !agents.contains(agent)));
        &mut all[position]
    }

    /// The root that the host gave, or else that of the current repository, or the current folder.
    pub(super) fn find_project_root(&self) -> Option<PathBuf> {
        if let Some(root) = &self.project_root {
            return std::path::absolute(root).ok();
        }
        let current = std::env::current_dir().ok()?;
        // A repository of dotfiles does not make the whole home one project.
        let root = repository_root(&current).filter(|root| Some(*root) != home_dir().as_deref());
        Some(root.unwrap_or(&current).to_owned())
    }
}

fn is_hidden(relative: &Path) -> bool {
    relative.as_os_str().as_encoded_bytes().starts_with(b".")
}
