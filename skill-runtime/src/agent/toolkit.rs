//! The system prompt and the tools that are derived from an agent's skills.

use std::collections::HashSet;
use std::sync::Arc;

use embed_skill_format::data::SKILL_MD;

use super::activation::Activation;
use super::conversation::tokens_of_toolkit;
use super::pins::Pins;
use super::{BuildError, ToolResult, ToolSpec};
use crate::skill::arguments;
use crate::tools::prompt::Catalog;
use crate::tools::{Target, pin};
use crate::{Content, ReadResource, SearchSkills, Skill, SkillSet, Tool};

/// What the builder was given, besides the skills.
#[derive(Default)]
pub(crate) struct ToolkitOptions {
    pub(super) instructions: Vec<String>,
    pub(super) tools: Vec<Arc<dyn Tool>>,
    pub(super) active: Vec<Activation>,
    pub(super) catalog_budget: Option<usize>,
    #[cfg(feature = "scripts")]
    pub(crate) scripts: Option<crate::Scripts>,
}

#[derive(Default)]
pub(super) struct Toolkit {
    pub(super) instructions: String,
    /// `specs` has an entry for each tool, in the same order. All are offered at every step:
    /// changing the list would invalidate the provider's cache, and Claude would reject its earlier
    /// thinking blocks.
    pub(super) tools: Vec<Arc<dyn Tool>>,
    pub(super) specs: Vec<ToolSpec>,
    /// The skills that a caller can activate.
    pub(super) skills: SkillSet,
    /// The skills that are already in `instructions`.
    pub(super) pins: Pins,
    /// The `read_resource` tool. It is set for any agent built from skills, even from an empty set.
    pub(super) reader: Option<ReadResource>,
    /// The estimated tokens that the instructions and the tools add to each request.
    pub(super) tokens: usize,
    /// The names of the program's own tools.
    own_tools: Vec<String>,
}

impl Toolkit {
    pub(super) fn new(
        options: &ToolkitOptions,
        target: Option<&Target>,
    ) -> Result<Self, BuildError> {
        let mut toolkit = Self { tools: options.tools.clone(), ..Self::default() };
        match target {
            Some(Target::One(skill)) => toolkit.add_skill(skill, options),
            Some(Target::Set(skills)) => toolkit.add_set(skills, options),
            None => {}
        }
        #[cfg(feature = "scripts")]
        if let Some(scripts) = &options.scripts {
            let target = target.ok_or(BuildError::ScriptsWithoutSkill)?;
            if let Some(tool) = crate::RunScript::if_needed(target, scripts) {
                toolkit.tools.push(Arc::new(tool));
            }
        }
        options.instructions.iter().for_each(|more| toolkit.instruct(more));
        for activation in &options.active {
            let content = activation.content(&toolkit.skills);
            let content =
                content.ok_or_else(|| BuildError::UnknownSkill(activation.name.clone()))?;
            // The one skill of `from_skill` is in the instructions already.
            if toolkit.pins.insert(&activation.key(), &content)
                && matches!(target, Some(Target::Set(_)))
            {
                toolkit.instruct(&Content::join_text(&content));
            }
        }
        toolkit.specs = specs(&toolkit.tools)?;
        toolkit.tokens = tokens_of_toolkit(&toolkit.instructions, &toolkit.specs);
        toolkit.own_tools = options.tools.iter().map(|tool| tool.name().to_owned()).collect();
        Ok(toolkit)
    }

    /// Prefixes the pin key from one of the program's own tools if it looks like a skill's key.
    /// Otherwise the tool's result would unlock that skill.
    pub(super) fn namespace_pin(&self, result: &mut ToolResult) {
        if let Some(key) = &mut result.pin
            && self.reader.is_some()
            && pin::parse(key).is_some()
            && self.own_tools.contains(&result.name)
        {
            *key = format!("tool:{key}").into();
        }
    }

    fn add_skill(&mut self, skill: &Skill, options: &ToolkitOptions) {
        self.instructions = match options.active.iter().find_map(|active| active.arguments.as_ref())
        {
            Some(given) => arguments::fill(skill.instructions(), given),
            None => skill.instructions().to_owned(),
        };
        (self.skills, self.reader) = (skill.into(), Some(skill.resources_tool()));
        self.tools.push(Arc::new(skill.resources_tool()));
        if skill.resources().iter().any(|file| file.is_text() && file.path() != SKILL_MD) {
            self.tools.push(Arc::new(skill.search_tool()));
        }
    }

    fn add_set(&mut self, skills: &SkillSet, options: &ToolkitOptions) {
        let skills =
            skills.with_catalog_budget(options.catalog_budget.unwrap_or(skills.catalog_budget));
        let catalog = Catalog::of(&skills);
        self.instructions = catalog.prompt();
        // A tool of the program's own with the same name replaces the built-in search.
        let has_own_search = options.tools.iter().any(|tool| tool.name() == SearchSkills::NAME);
        let activate = Arc::new(skills.activation_tool());
        self.tools.splice(..0, skills.built_in_tools(activate, catalog.is_cut && !has_own_search));
        (self.reader, self.skills) = (Some(skills.resources_tool()), skills);
    }

    fn instruct(&mut self, more: &str) {
        let is_between = !self.instructions.is_empty() && !more.is_empty();
        self.instructions.extend([if is_between { "\n\n" } else { "" }, more]);
    }
}

fn specs(tools: &[Arc<dyn Tool>]) -> Result<Vec<ToolSpec>, BuildError> {
    let mut names = HashSet::new();
    let spec = |tool: &Arc<dyn Tool>| {
        let spec = ToolSpec::of(tool);
        let name = spec.name.clone();
        if !(1..=MAX_TOOL_NAME).contains(&name.len()) || !name.chars().all(is_tool_name_char) {
            Err(BuildError::InvalidToolName(name))
        } else if spec.schema["type"] != "object" {
            Err(BuildError::InvalidToolSchema(name))
        } else if !names.insert(name.clone()) {
            Err(BuildError::DuplicateTool(name))
        } else {
            Ok(spec)
        }
    };
    tools.iter().map(spec).collect()
}

/// The longest tool name that every provider accepts.
pub(super) const MAX_TOOL_NAME: usize = 64;

pub(super) fn is_tool_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}
