//! What a command-line tool needs to ship its skills: a sub-command that installs them, and a check
//! of the command lines in them.

mod check;
mod flags;
mod install_args;
mod output;
mod show;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgAction, ArgMatches, Args, Command, FromArgMatches};

pub use check::CommandError;
pub use install_args::InstallArgs;

use crate::Bundle;
use crate::bundle::Task;
use flags::{FULL, JSON, NAME, PATH, positional, values};
use output::Outcome;
use show::Show;

const TASKS: [(&str, Task, &str); 3] = [
    (
        "install",
        Task::Install,
        "Copy the skills to where your agents look for them, or update them",
    ),
    ("uninstall", Task::Uninstall, "Remove what `install` copied"),
    (
        "status",
        Task::Status,
        "Say whether the installed skills are current. It exits with 1 if not, and changes nothing",
    ),
];

/// A sub-command with which your tool's users give its skills to their coding agents.
///
/// It has `install`, `uninstall`, `status`, `list` and `show`. You choose its own name.
///
/// After the name of one of these, a flag such as `--dir` is always ours, even if your program has a
/// global flag of that name. Your global `--dry-run`, `--force` and `--json` count as ours.
///
/// ```no_run
/// use clap::Parser;
/// use embed_skill::{SkillCommand, SkillSet};
///
/// # static SKILLS: std::sync::LazyLock<SkillSet> = std::sync::LazyLock::new(SkillSet::default);
/// #[derive(Parser)]
/// enum Cli {
///     Skill(SkillCommand),
/// }
///
/// fn main() -> std::process::ExitCode {
///     match Cli::parse() {
///         Cli::Skill(command) => command.run(&*SKILLS),
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct SkillCommand(Action);

#[derive(Clone, Debug)]
enum Action {
    Run(Task, InstallArgs),
    List { is_json: bool },
    Show(Show),
}

impl SkillCommand {
    /// Runs the command on a [`Bundle`], a `&SkillSet` or a `&Skill`, and prints the result. It
    /// never prompts.
    ///
    /// The exit code is 1 if the command failed, skipped a skill, or found a skill out of date.
    pub fn run(&self, bundle: impl Into<Bundle>) -> ExitCode {
        self.run_on(&bundle.into())
    }

    fn run_on(&self, bundle: &Bundle) -> ExitCode {
        let outcome = match &self.0 {
            Action::Run(task, args) => return args.run(*task, bundle),
            Action::List { is_json } => bundle.skills().map(|skills| show::list(&skills, *is_json)),
            Action::Show(show) => {
                bundle.skills().map(|skills| show.run(&skills).unwrap_or_else(Outcome::error))
            }
        };
        outcome.unwrap_or_else(Outcome::from).finish()
    }
}

impl Args for SkillCommand {
    fn augment_args(mut command: Command) -> Command {
        let names = positional(NAME, "SKILL", "Only these skills").action(ArgAction::Append);
        for (name, _, about) in TASKS {
            let with_names = subcommand(name, about, vec![names.clone()]);
            command = command.subcommand(InstallArgs::augment_args(with_names));
        }
        let show = vec![
            positional(NAME, "NAME", "The skill. It can be left out if there is only one"),
            positional(PATH, "PATH", "A file in the skill"),
            FULL.switch("Print every file of the skill").conflicts_with(PATH),
            JSON.switch("Print JSON"),
        ];
        command
            .about("Give this program's skills to your coding agents")
            .long_about(None)
            .subcommand_required(true)
            .arg_required_else_help(true)
            .subcommand(subcommand("list", "List the skills", vec![JSON.switch("Print JSON")]))
            .subcommand(subcommand(
                "show",
                "Print a skill's SKILL.md, or another of its files",
                show,
            ))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

#[inline(never)]
fn subcommand(name: &'static str, about: &'static str, arguments: Vec<clap::Arg>) -> Command {
    flags::add(Command::new(name).about(about), arguments)
}

impl FromArgMatches for SkillCommand {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let missing = || clap::Error::new(ErrorKind::MissingSubcommand);
        let (name, matches) = matches.subcommand().ok_or_else(missing)?;
        let is_json = JSON.is_set(matches);
        Ok(Self(match name {
            "list" => Action::List { is_json },
            "show" => Action::Show(Show {
                name: values(matches, NAME).pop(),
                path: values(matches, PATH).pop(),
                is_full: FULL.is_set(matches),
                is_json,
            }),
            _ => {
                let (_, task, _) = TASKS.iter().find(|task| task.0 == name).ok_or_else(missing)?;
                Action::Run(
                    *task,
                    InstallArgs::from_arg_matches(matches)?.skills(values(matches, NAME)),
                )
            }
        }))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
