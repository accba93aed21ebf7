//! `run`: one question, or a chat.

mod answer;
mod input;

use std::io::{self, IsTerminal, Read};

use embed_skill::{Agent, AgentBuilder, InMemory, Provider, Scripts};

use crate::args::Run;
use crate::failure::Failure;
use crate::skills;
use crate::terminal::{self, BOLD, DIM};

/// More than any model's context holds.
const MAX_INPUT_BYTES: u64 = 16 << 20;

pub(crate) async fn run(args: &Run) -> Result<(), Failure> {
    let agent = agent(args)?;
    let is_typed = io::stdin().is_terminal();
    if args.chat || (is_typed && args.prompt.is_none()) {
        return chat(&agent, is_typed).await;
    }
    let piped = if is_typed { String::new() } else { input::blocking(piped_input).await? };
    let parts = [args.prompt.as_deref().unwrap_or_default(), piped.trim_end()];
    let question =
        parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n");
    if question.is_empty() {
        return Err(Failure::Misuse("there is no question: give a PROMPT, or pipe one in".into()));
    }
    answer::stream(agent.call(question)).await
}

fn agent(args: &Run) -> Result<Agent, Failure> {
    let misuse = |error: &dyn std::error::Error| Failure::Misuse(error.to_string());
    let mut model = Provider::new(&args.model).map_err(|error| misuse(&error))?;
    model = args.base_url.iter().fold(model, Provider::base_url);
    model = args.temperature.into_iter().fold(model, Provider::temperature);
    model = args.reasoning_effort.iter().fold(model, Provider::reasoning_effort);
    model = args.max_tokens.into_iter().fold(model, Provider::max_tokens);

    let loaded = skills::load(&args.path, &args.rules)?;
    let (mut builder, active) = match loaded.skills.iter().next() {
        Some(skill) if loaded.is_single => {
            (Agent::from_skill(skill, model), vec![skill.name().to_owned()])
        }
        _ => (Agent::from_skills(&loaded.skills, model), args.activate.clone()),
    };
    if active.is_empty() && args.arguments.is_some() {
        return Err(Failure::Misuse("--arguments needs one skill's folder, or --activate".into()));
    }
    builder = active.iter().fold(builder, |builder, name| match &args.arguments {
        Some(arguments) => builder.activate_with(name, arguments),
        None => builder.activate(name),
    });
    builder = args.catalog_budget.into_iter().fold(builder, AgentBuilder::catalog_budget);
    builder = args.max_steps.into_iter().fold(builder, |builder, steps| builder.max_steps(steps));
    if args.allow_scripts {
        builder = builder.scripts(scripts(args)?);
    }
    builder.memory(InMemory::default()).build().map_err(|error| misuse(&error))
}

fn scripts(args: &Run) -> Result<Scripts, Failure> {
    args.env.iter().try_fold(Scripts::new(input::approve), |scripts, name| {
        match std::env::var_os(name) {
            Some(value) => Ok(scripts.env(name, value)),
            // What follows a `=` would be a secret, so it is not repeated.
            None if name.contains('=') => {
                Err(Failure::Misuse("--env takes a variable's name, without its value".into()))
            }
            None => Err(Failure::Misuse(format!("--env names {name}, which is not set"))),
        }
    })
}

fn piped_input() -> io::Result<String> {
    let mut input = io::stdin().take(MAX_INPUT_BYTES + 1);
    let text = io::read_to_string(&mut input);
    match text {
        _ if input.limit() == 0 => Err(io::Error::other("the piped input is larger than 16 MiB")),
        text => text,
    }
}

async fn chat(agent: &Agent, is_typed: bool) -> Result<(), Failure> {
    if is_typed {
        terminal::err(format_args!("{DIM}Ctrl-D or Ctrl-C ends the chat.{DIM:#}\n"));
    }
    loop {
        if is_typed {
            terminal::err(format_args!("{BOLD}>{BOLD:#} "));
        }
        let Some(line) = input::blocking(|| io::stdin().lines().next().transpose()).await? else {
            terminal::err(if is_typed { "\n" } else { "" });
            return Ok(());
        };
        if line.trim().is_empty() {
            continue;
        }
        match answer::stream(agent.call(line).thread("chat")).await {
            // The history is as it was, so a person can just ask again.
            Err(failure @ Failure::Error(_)) if is_typed => drop(failure.report()),
            outcome => outcome?,
        }
    }
}
