//! Building the agent from the options, and keeping its skills up to date between questions.

use std::sync::Arc;

use embed_skill::{
    Agent, AgentBuilder, Call, InMemory, LiveSkills, Memory, Provider, Scripts, Skill, SqlMemory,
};

use super::input;
use crate::args::Run;
use crate::failure::Failure;
use crate::skills;

pub(super) struct Session<'a> {
    parts: Parts<'a>,
    /// The skill that `agent` was built from, if the path is a single skill. The agent is rebuilt
    /// when that skill changes. An agent for a folder of skills picks up changes by itself.
    single: Option<Skill>,
    agent: Agent,
}

struct Parts<'a> {
    args: &'a Run,
    model: Arc<Provider>,
    memory: Arc<dyn Memory>,
    live: LiveSkills,
}

impl<'a> Session<'a> {
    pub(super) async fn start(args: &'a Run) -> Result<Self, Failure> {
        let model = model(args)?.into();
        let (live, is_single) = skills::watch(&args.path, &args.rules)?;
        let single = live.current().iter().next().filter(|_| is_single).cloned();
        let parts = Parts { args, model, memory: memory(args).await?, live };
        Ok(Self { agent: parts.agent(single.as_ref())?, parts, single })
    }

    pub(super) fn call(&mut self, question: String) -> Result<Call, Failure> {
        let skills = self.parts.live.current();
        if let Some(single) = &mut self.single {
            let now = skills
                .iter()
                .next()
                .ok_or_else(|| Failure::Error("the skill has been deleted".into()))?;
            if now != single {
                (self.agent, *single) = (self.parts.agent(Some(now))?, now.clone());
            }
        }
        Ok(self.agent.call(question).thread(self.parts.args.thread.as_deref().unwrap_or("chat")))
    }
}

impl Parts<'_> {
    fn agent(&self, single: Option<&Skill>) -> Result<Agent, Failure> {
        let (args, model) = (self.args, Arc::clone(&self.model));
        let mut active = args.activate.clone();
        let mut builder = match single {
            Some(skill) => {
                active.push(skill.name().to_owned());
                Agent::from_skill(skill, model)
            }
            None => Agent::from_live_skills(&self.live, model),
        };
        if active.is_empty() && args.arguments.is_some() {
            return Err(Failure::Usage(
                "--arguments needs one skill's folder, or --activate".into(),
            ));
        }
        builder = active.iter().fold(builder, |builder, name| match &args.arguments {
            Some(arguments) => builder.activate_with(name, arguments),
            None => builder.activate(name),
        });
        builder = args.catalog_budget.into_iter().fold(builder, AgentBuilder::catalog_budget);
        builder = args.context_budget.into_iter().fold(builder, AgentBuilder::context_budget);
        builder = args.max_steps.into_iter().fold(builder, AgentBuilder::max_steps);
        if args.allow_scripts {
            builder = builder.scripts(scripts(args)?);
        }
        builder
            .memory(Arc::clone(&self.memory))
            .build()
            .map_err(|error| Failure::Usage(error.to_string()))
    }
}

fn model(args: &Run) -> Result<Provider, Failure> {
    let mut model =
        Provider::new(&args.model).map_err(|error| Failure::Usage(error.to_string()))?;
    model = args.base_url.iter().fold(model, Provider::base_url);
    model = args.temperature.into_iter().fold(model, Provider::temperature);
    model = args.reasoning_effort.iter().fold(model, Provider::reasoning_effort);
    Ok(args.max_tokens.into_iter().fold(model, Provider::max_tokens))
}

async fn memory(args: &Run) -> Result<Arc<dyn Memory>, Failure> {
    if args.thread.is_none() {
        return Ok(Arc::new(InMemory::default()));
    }
    let default = || {
        let file = dirs::data_local_dir()?.join("embed-skill").join("chats.db");
        Some(format!("sqlite://{}", file.to_str()?.replace('%', "%25").replace('?', "%3F")))
    };
    let url = args.memory.clone().or_else(default);
    let url = url.ok_or_else(|| {
        Failure::Usage("there is no data folder for --thread: give --memory".into())
    })?;
    Ok(Arc::new(SqlMemory::connect(&url).await?))
}

fn scripts(args: &Run) -> Result<Scripts, Failure> {
    args.env.iter().try_fold(Scripts::new(input::approve), |scripts, name| {
        match std::env::var_os(name) {
            Some(value) => Ok(scripts.env(name, value)),
            // The text after `=` may be a secret, so the message does not repeat it.
            None if name.contains('=') => {
                Err(Failure::Usage("--env takes a variable's name, without its value".into()))
            }
            None => Err(Failure::Usage(format!("--env names {name}, which is not set"))),
        }
    })
}
