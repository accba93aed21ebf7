//! The `search_skills` tool.

mod index;
mod words;

use std::fmt;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use self::index::Index;
use super::prompt::shortened;
use super::target::relabel;
use super::tool::parse_arguments;
use super::{BoxError, Tool, ToolContext, ToolOutput};
use crate::skill::catalog::{enclose, entry};
use crate::{Skill, SkillSet};

const MIN_RESULTS: usize = 5;
const MAX_RESULTS: usize = 8;
/// Room for the longest valid description in four-byte characters. Only lenient mode allows more.
const MAX_DESCRIPTION_BYTES: usize = 4096;

/// The `search_skills(query)` tool, which gives the skills that fit a task, in the catalogue's XML.
///
/// It ranks names, descriptions and instructions by BM25. Its index is built on first use, and
/// clones share it.
///
/// ```
/// let skills = embed_skill::Loader::new().discover("doc-skills")?.skills;
/// let search = skills.skill_search_tool();
/// assert_eq!(search.find("greeting someone")[0].name(), "greeter");
/// # Ok::<(), embed_skill::LoadError>(())
/// ```
#[derive(Clone)]
pub struct SearchSkills {
    skills: Arc<[Skill]>,
    index: Arc<OnceLock<Index>>,
    name: String,
    description: String,
}

impl SkillSet {
    /// The tool with which a model finds a skill that a shortened catalogue does not show.
    pub fn skill_search_tool(&self) -> SearchSkills {
        let description = "Finds the skills that fit a task, best first. \
            Then call activate_skill with the name of the one you need.";
        SearchSkills {
            skills: self.offered().cloned().collect(),
            index: Arc::default(),
            name: SearchSkills::NAME.into(),
            description: description.into(),
        }
    }
}

impl SearchSkills {
    pub(crate) const NAME: &str = "search_skills";

    relabel!();

    /// Up to eight skills that match a word of `query`, best first. A skill whose name is exactly
    /// `query` comes first.
    pub fn find(&self, query: &str) -> Vec<&Skill> {
        let index = self.index.get_or_init(|| Index::new(&self.skills));
        let named = self.skills.binary_search_by(|skill| skill.name().cmp(query.trim())).ok();
        let ranked =
            index.best(query, MAX_RESULTS).into_iter().filter(|found| Some(*found) != named);
        named.into_iter().chain(ranked).take(MAX_RESULTS).map(|found| &self.skills[found]).collect()
    }
}

#[derive(Deserialize)]
struct Arguments {
    query: String,
}

#[async_trait]
impl Tool for SearchSkills {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn schema(&self) -> Value {
        json!({
            "type": "object",
            "properties": {
                "query": {
                    "type": "string",
                    "description": "The task, or keywords that describe it.",
                },
            },
            "required": ["query"],
            "additionalProperties": false,
        })
    }

    async fn call(&self, arguments: Value, _: ToolContext) -> Result<ToolOutput, BoxError> {
        let Arguments { query } = parse_arguments(arguments)?;
        let found = self.find(&query);
        // Pad a short list with other skills, which shows the model what words the skills use.
        let others =
            self.skills.iter().filter(|skill| found.iter().all(|hit| hit.name() != skill.name()));
        let listed = found.iter().copied().chain(others).take(found.len().max(MIN_RESULTS));
        let entries = listed
            .map(|skill| entry(skill, &shortened(skill.description(), MAX_DESCRIPTION_BYTES)));
        let note = if found.is_empty() {
            "\n[None of these has a word of the query. Try other words.]"
        } else {
            ""
        };
        Ok((enclose(&entries.collect::<String>()) + note).into())
    }
}

impl fmt::Debug for SearchSkills {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SearchSkills").field("skills", &self.skills.len()).finish_non_exhaustive()
    }
}
