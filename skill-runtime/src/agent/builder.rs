//! Putting an agent together.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use embed_skill_format::data::SKILL_MD;

use super::pins::Pins;
use super::{Agent, BuildError, Config, Identity, Memory, Model, Output, ToolSpec};
use crate::tools::Target;
use crate::{Skill, SkillSet, Tool};

const DEFAULT_MAX_STEPS: usize = 25;

impl Agent {
    /// An agent with plain instructions and no skill.
    pub fn from_instructions(
        instructions: impl Into<String>,
        model: impl Model + 'static,
    ) -> AgentBuilder {
        AgentBuilder {
            identity: Identity::new("agent", "Answers a question, or carries out a task."),
            meta: Vec::new(),
            instructions: vec![instructions.into()],
            model: Box::new(model),
            memory: None,
            output: Output::Auto,
            max_steps: DEFAULT_MAX_STEPS,
            tools: Vec::new(),
            skill_tools: Vec::new(),
            target: None,
            active: Vec::new(),
        }
    }

    /// An agent with the identity and the instructions of `skill`.
    ///
    /// It has `read_resource`, and `search_resources` if there is text besides SKILL.md to search.
    pub fn from_skill(skill: &Skill, model: impl Model + 'static) -> AgentBuilder {
        let mut builder =
            Self::from_instructions(skill.instructions(), model).identity(skill.into());
        builder.skill_tools.push(Arc::new(skill.resources_tool()));
        if skill.resources().iter().any(|file| file.is_text() && file.path() != SKILL_MD) {
            builder.skill_tools.push(Arc::new(skill.search_tool()));
        }
        builder.target = Some(Target::One(skill.clone()));
        builder
    }

    /// An agent that is shown the catalogue of `skills`, and activates those that it needs.
    ///
    /// It has `activate_skill`, `read_resource` and `search_resources`. An empty set adds nothing.
    pub fn from_skills(skills: &SkillSet, model: impl Model + 'static) -> AgentBuilder {
        let mut builder = Self::from_instructions(skills.prompt(), model);
        if skills.offered().next().is_some() {
            builder = builder.tool(skills.activation_tool());
        }
        if !skills.is_empty() {
            builder.skill_tools =
                vec![Arc::new(skills.resources_tool()), Arc::new(skills.search_tool())];
        }
        builder.target = Some(Target::Set(skills.clone()));
        builder
    }
}

/// An [`Agent`] being put together. It starts from [`Agent::from_skill`], [`Agent::from_skills`] or
/// [`Agent::from_instructions`].
#[must_use]
pub struct AgentBuilder {
    identity: Identity,
    meta: Vec<(String, String)>,
    instructions: Vec<String>,
    model: Box<dyn Model>,
    memory: Option<Box<dyn Memory>>,
    output: Output,
    max_steps: usize,
    tools: Vec<Arc<dyn Tool>>,
    pub(crate) skill_tools: Vec<Arc<dyn Tool>>,
    pub(crate) target: Option<Target>,
    active: Vec<String>,
}

impl AgentBuilder {
    /// Replaces the identity.
    pub fn identity(mut self, identity: Identity) -> Self {
        self.identity = identity;
        self
    }

    /// Adds to the identity's metadata.
    pub fn meta(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.meta.push((key.into(), value.into()));
        self
    }

    /// Adds to the instructions, after the skill's or the catalogue.
    pub fn instructions(mut self, more: impl Into<String>) -> Self {
        self.instructions.push(more.into());
        self
    }

    /// Adds a tool.
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.tools.push(Arc::new(tool));
        self
    }

    /// Keeps the finished turns of each thread. Without this, every call starts afresh.
    pub fn memory(mut self, memory: impl Memory + 'static) -> Self {
        self.memory = Some(Box::new(memory));
        self
    }

    /// Sets the form of the answers. The default is [`Output::Auto`].
    pub fn output(mut self, output: Output) -> Self {
        self.output = output;
        self
    }

    /// Limits the requests to the model in one call. The default is 25.
    pub fn max_steps(mut self, max_steps: usize) -> Self {
        self.max_steps = max_steps;
        self
    }

    /// Activates a skill of the set in every call, even one that the model could not choose.
    pub fn activate(mut self, name: impl Into<String>) -> Self {
        self.active.push(name.into());
        self
    }

    /// Finishes the agent.
    ///
    /// # Errors
    ///
    /// If two tools share a name, if a tool or a skill to activate is not valid, or if the model
    /// lacks its key or cannot give the output.
    pub fn build(self) -> Result<Agent, BuildError> {
        let Self {
            mut identity,
            meta,
            mut instructions,
            model,
            memory,
            output,
            max_steps,
            mut tools,
            skill_tools,
            target,
            active,
        } = self;
        identity.meta.extend(meta);
        model.check(&output).map_err(BuildError::Model)?;

        let skills = match target {
            Some(Target::Set(skills)) => skills,
            _ => SkillSet::default(),
        };
        let mut pins = Pins::default();
        for name in active {
            let skill = skills.get(&name).ok_or(BuildError::UnknownSkill(name))?;
            let activation = skill.activation();
            if pins.insert(&skill.pin(), &Arc::from([activation.as_str().into()])) {
                instructions.push(activation);
            }
        }
        instructions.retain(|part| !part.is_empty());

        tools.extend(skill_tools);
        let specs = specs(&tools)?;
        let instructions = instructions.join("\n\n");
        let config = Config {
            identity,
            instructions,
            model,
            memory,
            output,
            max_steps,
            tools,
            specs,
            skills,
            pins,
        };
        Ok(Agent(Arc::new(config)))
    }
}

fn specs(tools: &[Arc<dyn Tool>]) -> Result<Vec<ToolSpec>, BuildError> {
    let mut names = BTreeSet::new();
    let spec = |tool: &Arc<dyn Tool>| {
        let (name, schema) = (tool.name().to_owned(), tool.schema());
        if !(1..=MAX_TOOL_NAME).contains(&name.len()) || !name.chars().all(is_tool_name_char) {
            Err(BuildError::InvalidToolName(name))
        } else if schema["type"] != "object" {
            Err(BuildError::InvalidToolSchema(name))
        } else if !names.insert(name.clone()) {
            Err(BuildError::DuplicateTool(name))
        } else {
            Ok(ToolSpec { name, description: tool.description().to_owned(), schema })
        }
    };
    tools.iter().map(spec).collect()
}

/// What every provider accepts.
pub(super) const MAX_TOOL_NAME: usize = 64;

pub(super) fn is_tool_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

impl fmt::Debug for AgentBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentBuilder").field("name", &self.identity.name).finish_non_exhaustive()
    }
}
