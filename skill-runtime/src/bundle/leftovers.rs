//! Finding what the program's earlier installer wrote, and which folder of skills replaces it.

use std::path::{Path, PathBuf};

use embed_skill_format::data::SKILL_MD;

use super::agents::{Scope, join};
use super::{Bundle, CodingAgent};
use crate::install::{is_superseded, probe_folder};
use crate::receipt::publisher::Publisher;

/// A superseded file or folder that is still there.
pub(super) struct Leftover {
    pub(super) directory: PathBuf,
    pub(super) name: String,
    /// Whether a skill of the same name replaces it. Otherwise the whole bundle does.
    pub(super) has_namesake: bool,
    pub(super) successor: Publisher,
}

impl Bundle {
    /// The superseded names, as paths in the folder of skills `directory`.
    pub(super) fn superseded_in(&self, directory: &Path) -> Vec<PathBuf> {
        let names = self.supersedes.iter().filter(|name| !name.contains('/'));
        names.map(|name| directory.join(name)).collect()
    }

    /// The superseded paths that the skills in the folder of `agent` replace, besides those in that
    /// folder. `None` stands for `.agents/skills`, which replaces what belongs to no agent.
    pub(super) fn superseded_for(
        &self,
        agent: Option<&CodingAgent>,
        scope: Scope<'_>,
    ) -> Vec<PathBuf> {
        if self.supersedes.is_empty() {
            return Vec::new();
        }
        // A linked folder is another agent's.
        let secondary = agent
            .and_then(|agent| agent.secondary_folder(scope))
            .filter(|folder| !folder.is_symlink());
        let mut paths = secondary.map(|folder| self.superseded_in(&folder)).unwrap_or_default();
        let (Scope::User(base) | Scope::Project(base)) = scope;
        for relative in self.supersedes.iter().filter(|name| name.contains('/')) {
            let relative = relative.trim_start_matches("./");
            let owners =
                self.agents().filter(|agent| Path::new(relative).starts_with(agent.config));
            if owners.max_by_key(|agent| agent.config.len()).map(CodingAgent::name)
                == agent.map(CodingAgent::name)
            {
                // Any folder but a skill's may hold much that is not the program's.
                let path = join(base, relative);
                paths.extend((!path.is_dir() || path.join(SKILL_MD).exists()).then_some(path));
            }
        }
        paths
    }

    /// Those of the superseded `paths` that exist, and are not another program's.
    pub(super) fn leftovers(&self, paths: &[PathBuf]) -> Vec<Leftover> {
        let leftover =
            |path: &PathBuf| {
                path.symlink_metadata().ok()?;
                let (directory, name) =
                    (path.parent()?.to_owned(), path.file_name()?.to_str()?.to_owned());
                let namesake = self.shipped(&name);
                let skill = namesake.or_else(|| self.installable().next())?;
                let successor = self.program.publisher(skill, &directory).with_build_time();
                let has_namesake = namesake.is_some();
                is_superseded(&probe_folder(path).ok()?, &successor, has_namesake)
                    .then_some(Leftover { directory, name, has_namesake, successor })
            };
        paths.iter().filter_map(leftover).collect()
    }
}
