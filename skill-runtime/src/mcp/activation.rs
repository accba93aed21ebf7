//! A skill's instructions for a client: through the `activate_skill` tool, or as a prompt.

use std::path::PathBuf;

use async_trait::async_trait;
use embed_skill_format::data::path::FOLDER_PLACEHOLDERS;
use serde_json::Value;

use crate::skill::arguments;
use crate::skill::catalog::Xml;
use crate::{
    ActivateSkill, BoxError, Origin, Skill, SkillSet, Tool, ToolContext, ToolOutput, WriteError,
};

/// Claude Code truncates a tool's description, and a server's instructions, to this length.
const MAX_DESCRIPTION_CHARS: usize = 2048;
/// Roughly the largest tool result that Claude Code accepts.
const MAX_INSTRUCTIONS_BYTES: usize = 90_000;

const DESCRIPTION: &str = "Loads a skill's instructions and lists its files. \
    The `name` parameter describes each skill. Call this before a task that one of them covers.";

/// `activate_skill` with the catalogue included, since many clients show the model only the tools.
pub(super) struct Activate {
    tool: ActivateSkill,
    schema: Value,
    reveals_folders: bool,
}

impl Activate {
    pub(super) fn new(skills: &SkillSet, reveals_folders: bool) -> Self {
        let (tool, prompt) = (skills.activation_tool(), skills.prompt());
        let mut schema = tool.schema();
        if prompt.encode_utf16().count() <= MAX_DESCRIPTION_CHARS {
            return Self { tool: tool.with_description(prompt), schema, reveals_folders };
        }
        // The catalogue is too long for the description, so it goes in the schema, which is not
        // truncated.
        schema["properties"]["name"]["description"] = prompt.into();
        Self { tool: tool.with_description(DESCRIPTION), schema, reveals_folders }
    }
}

#[async_trait]
impl Tool for Activate {
    fn name(&self) -> &str {
        self.tool.name()
    }

    fn description(&self) -> &str {
        self.tool.description()
    }

    fn schema(&self) -> Value {
        self.schema.clone()
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        Ok(text(self.tool.chosen(arguments, &context)?, None, self.reveals_folders)?.into())
    }
}

/// The activation text of `skill`. With `reveals_folder`, the text includes the path of the skill's
/// files, which are extracted if necessary.
pub(super) fn text(
    skill: &Skill,
    given: Option<&str>,
    reveals_folder: bool,
) -> Result<String, WriteError> {
    let whole = skill.instructions();
    let mut instructions = whole[..whole.floor_char_boundary(MAX_INSTRUCTIONS_BYTES)].to_owned();
    if instructions.len() < whole.len() {
        instructions +=
            "\n[The instructions go on. Read SKILL.md with read_resource, from page 4.]";
    }
    if reveals_folder {
        let folder = folder_of(skill)?.to_string_lossy().into_owned();
        for placeholder in FOLDER_PLACEHOLDERS {
            instructions = instructions.replace(&format!("{placeholder}/"), &format!("{folder}/"));
        }
        instructions += &format!(
            "\n\nThis skill's files are in <skill_folder>{}</skill_folder>. Its paths start there.",
            Xml(&folder)
        );
    }
    if let Some(given) = given {
        instructions = arguments::fill(&instructions, given);
    }
    Ok(skill.activation_of(&instructions))
}

fn folder_of(skill: &Skill) -> Result<PathBuf, WriteError> {
    match skill.origin() {
        Origin::Folder(folder) => Ok(folder.clone()),
        _ => skill.extract(),
    }
}
