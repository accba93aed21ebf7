//! The `embed-skill` command. It uses only the library's public API.

mod args;
mod check;
mod failure;
mod install;
mod new;
mod output;
mod pack;
mod rules;
mod run;
mod serve;
mod show;
mod skills;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use embed_skill::{SkillSet, embed_skills};

use args::{Cli, Command};
use failure::Failure;
use install::Task;

static SKILLS: SkillSet = embed_skills!("skills");

fn main() -> ExitCode {
    let command = Cli::parse().command;
    // Only these commands refresh the installed copies of our own skill. The others include those
    // that report on installs or promise to change nothing.
    if matches!(
        command,
        Command::Check(_) | Command::Show(_) | Command::New { .. } | Command::Run(_)
    ) {
        SKILLS.refresh();
    }
    let outcome = match command {
        Command::Skill(command) => return command.run(&SKILLS),
        Command::Check(args) => check::check(&args),
        Command::Show(args) => show::show(&args),
        Command::New { path } => new::new(&path),
        Command::Pack(args) => pack::pack(&args),
        Command::Run(args) => block_on(run::run(&args)),
        Command::Serve(args) => block_on(serve::serve(&args)),
        Command::Install(args) => {
            return install::run(&args, Task::Install).unwrap_or_else(Failure::report);
        }
        Command::Uninstall(args) => {
            return install::run(&args, Task::Uninstall).unwrap_or_else(Failure::report);
        }
        Command::Status(args) => {
            return install::run(&args, Task::Status).unwrap_or_else(Failure::report);
        }
        Command::Completions { shell } => completions(shell),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Runs `work` until it ends or the user interrupts it. Dropping `work` kills its running scripts.
fn block_on(work: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            biased;
            signal = stop_signal() => Err(signal.map_or_else(Failure::from, Failure::Interrupted)),
            outcome = work => outcome,
        }
    });
    // Do not wait for threads: one may be blocked reading standard input.
    runtime.shutdown_background();
    outcome
}

/// Waits for SIGHUP, SIGINT or SIGTERM, and returns the signal's number.
#[cfg(unix)]
async fn stop_signal() -> std::io::Result<u8> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangup = signal(SignalKind::hangup())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let number = tokio::select! {
        _ = hangup.recv() => 1,
        _ = interrupt.recv() => 2,
        _ = terminate.recv() => 15,
    };
    Ok(number)
}

#[cfg(not(unix))]
async fn stop_signal() -> std::io::Result<u8> {
    tokio::signal::ctrl_c().await.map(|()| 2)
}

fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // Written to memory first, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "embed-skill", &mut script);
    output::print(String::from_utf8_lossy(&script))
}

#[test]
fn the_skill_names_only_real_commands() -> Result<(), embed_skill::CommandError> {
    SKILLS.check_commands(&Cli::command())
}
