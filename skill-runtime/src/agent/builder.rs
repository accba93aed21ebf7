//! Putting an agent together.

use std::fmt;
use std::sync::Arc;

use super::activation::Activation;
use super::conversation::Budget;
use super::toolkit::ToolkitOptions;
use super::toolkits::{Source, Toolkits};
use super::{Agent, BuildError, Config, Identity, Memory, Model, Output, ToolRequest};
use crate::tools::Target;
use crate::tools::approval::{self, Policy, Verdict};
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
            toolkit_options: ToolkitOptions {
                instructions: vec![instructions.into()],
                ..ToolkitOptions::default()
            },
            model: Box::new(model),
            memory: None,
            output: Output::Auto,
            max_steps: DEFAULT_MAX_STEPS,
            source: Source::Fixed(None),
            budget: Budget::default(),
            policy: None,
        }
    }

    /// An agent with the identity and the instructions of `skill`.
    ///
    /// It has `read_resource`, and `search_resources` if there is text besides SKILL.md to search.
    pub fn from_skill(skill: &Skill, model: impl Model + 'static) -> AgentBuilder {
        let builder = Self::from_instructions("", model).identity(skill.into());
        AgentBuilder { source: Source::Fixed(Some(Target::One(skill.clone()))), ..builder }
    }

    /// An agent that is shown the catalogue of `skills`, and activates those that it needs.
    ///
    /// It has `activate_skill`, `read_resource` and `search_resources`, and `search_skills` if the
    /// catalogue is over its budget. An empty set adds nothing.
    pub fn from_skills(skills: &SkillSet, model: impl Model + 'static) -> AgentBuilder {
        AgentBuilder {
            source: Source::Fixed(Some(Target::Set(skills.clone()))),
            ..Self::from_instructions("", model)
        }
    }

    /// [`from_skills`](Self::from_skills) for a set that changes while the program runs.
    ///
    /// Each call uses the set as it was when the call started. Existing threads see the changes
    /// too.
    #[cfg(feature = "watch")]
    pub fn from_live_skills(
        skills: &crate::LiveSkills,
        model: impl Model + 'static,
    ) -> AgentBuilder {
        AgentBuilder { source: Source::Live(skills.clone()), ..Self::from_instructions("", model) }
    }
}

/// An [`Agent`] being put together. It starts from [`Agent::from_skill`], [`Agent::from_skills`] or
/// [`Agent::from_instructions`].
#[must_use]
pub struct AgentBuilder {
    identity: Identity,
    meta: Vec<(String, String)>,
    pub(crate) toolkit_options: ToolkitOptions,
    model: Box<dyn Model>,
    memory: Option<Box<dyn Memory>>,
    output: Output,
    max_steps: usize,
    source: Source,
    budget: Budget,
    policy: Option<Policy<ToolRequest>>,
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

    /// Appends to the instructions, after the skill's own instructions or the catalogue.
    pub fn instructions(mut self, more: impl Into<String>) -> Self {
        self.toolkit_options.instructions.push(more.into());
        self
    }

    /// Adds a tool.
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.toolkit_options.tools.push(Arc::new(tool));
        self
    }

    /// Stores the turns of each thread in `memory`. By default, every call starts with no history.
    pub fn memory(mut self, memory: impl Memory + 'static) -> Self {
        self.memory = Some(Box::new(memory));
        self
    }

    /// Sets the output format of the answers. The default is [`Output::Auto`].
    pub fn output(mut self, output: Output) -> Self {
        self.output = output;
        self
    }

    /// Limits the requests to the model in one call. The default is 25.
    pub fn max_steps(mut self, max_steps: usize) -> Self {
        self.max_steps = max_steps;
        self
    }

    /// Limits a request to about this many tokens, by [an estimate](crate::estimate_tokens). The
    /// default is 128,000, and the agent lowers it if the model's context turns out to be smaller.
    ///
    /// Old tool results are left out first, then whole turns, then the skills that were activated
    /// longest ago. The history in the memory is not trimmed.
    pub fn context_budget(mut self, tokens: usize) -> Self {
        self.budget.set(tokens);
        self
    }

    /// Truncates the text of each tool result that the model is sent. The default is 100,000 bytes.
    pub fn max_tool_result_bytes(mut self, bytes: usize) -> Self {
        self.budget.max_result_bytes = bytes;
        self
    }

    /// Asks `policy` before any tool runs, including the built-in ones. The policy returns a `bool`
    /// or a [`Verdict`]. Calling this again replaces the policy.
    ///
    /// ```
    /// # use embed_skill::{Agent, ScriptedModel, Verdict};
    /// struct Tenant { may_refund: bool }
    ///
    /// let agent = Agent::from_instructions("Help customers.", ScriptedModel::new([]))
    ///     .approve(|request| async move {
    ///         let may_refund = request.data::<Tenant>().is_some_and(|tenant| tenant.may_refund);
    ///         match request.call.name.as_str() {
    ///             "refund" if !may_refund => Verdict::deny("refunds need a manager"),
    ///             _ => Verdict::Allow,
    ///         }
    ///     })
    ///     .build()?;
    /// let call = agent.call("I want my money back").data(Tenant { may_refund: false });
    /// # Ok::<(), embed_skill::BuildError>(())
    /// ```
    pub fn approve<Answer>(
        mut self,
        policy: impl Fn(ToolRequest) -> Answer + Send + Sync + 'static,
    ) -> Self
    where
        Answer: Future<Output: Into<Verdict>> + Send + 'static,
    {
        self.policy = Some(approval::policy(policy));
        self
    }

    /// Activates a skill of the set in every call, even one that the model could not choose.
    pub fn activate(mut self, name: impl Into<String>) -> Self {
        self.toolkit_options.active.push(Activation { name: name.into(), arguments: None });
        self
    }

    /// Like [`activate`](Self::activate), with arguments that [fill
    /// `$ARGUMENTS`](Skill::activation_with).
    pub fn activate_with(mut self, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        self.toolkit_options
            .active
            .push(Activation { name: name.into(), arguments: Some(arguments.into()) });
        self
    }

    /// Limits the bytes of the catalogue, as [`SkillSet::with_catalog_budget`] does.
    pub fn catalog_budget(mut self, bytes: usize) -> Self {
        self.toolkit_options.catalog_budget = Some(bytes);
        self
    }

    /// Builds the agent.
    ///
    /// # Errors
    ///
    /// If two tools share a name, if a tool or a skill to activate is not valid, or if the model
    /// lacks its API key or does not support the output format.
    pub fn build(self) -> Result<Agent, BuildError> {
        let Self { mut identity, model, memory, output, max_steps, budget, policy, .. } = self;
        identity.meta.extend(self.meta);
        model.check(&output).map_err(BuildError::Model)?;
        let toolkits = Toolkits::new(self.toolkit_options, self.source)?;
        let config =
            Config { identity, model, memory, output, max_steps, budget, policy, toolkits };
        Ok(Agent(Arc::new(config)))
    }
}

impl fmt::Debug for AgentBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentBuilder").field("name", &self.identity.name).finish_non_exhaustive()
    }
}
