//! Finding the file that a model means, from a path as the skill's author wrote it.

use embed_skill_format::data::path;
use embed_skill_format::suggest::differs_in_composition;
use serde_json::json;

use super::target::{Target, reachable};
use super::{BoxError, ToolContext};
use crate::{Resource, Skill};

impl Target {
    /// Resolves `written` to a path relative to the folder of `skill`. The file may not exist.
    ///
    /// # Errors
    ///
    /// If the path leads into another skill.
    pub(crate) fn path_in(
        &self,
        skill: &Skill,
        written: &str,
        context: &ToolContext,
    ) -> Result<String, BoxError> {
        let relative = path::after_placeholder(written).unwrap_or(written);
        if skill.has_resource(written) || skill.has_resource(relative) {
            return Ok(if skill.has_resource(written) { written } else { relative }.to_owned());
        }
        // Resolving also drops a leading `/`, which small models add.
        let resolved = path::resolve("", relative);
        let Some((name, rest)) = resolved.strip_prefix("../").and_then(|rest| rest.split_once('/'))
        else {
            let mut paths = skill.resources().iter().map(Resource::path);
            let found = paths.find(|path| {
                (*path == resolved && !relative.contains(".."))
                    || differs_in_composition(&resolved, path)
            });
            return Ok(found.unwrap_or(relative).to_owned());
        };
        match self {
            _ if name == skill.name() => Ok(rest.to_owned()),
            _ if name == ".." => Ok(relative.to_owned()),
            Self::Set(skills) if reachable(skills, name, context).is_ok() => {
                let arguments = json!({ "skill": name, "path": rest });
                Err(format!(
                    "{written:?} is in another skill: call this tool again with {arguments}"
                )
                .into())
            }
            _ => {
                Err(format!("{written:?} is in the skill {name:?}, which is not available here")
                    .into())
            }
        }
    }
}
