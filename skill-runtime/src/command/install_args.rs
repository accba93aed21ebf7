//! The flags of `install`, `uninstall` and `status`.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches, Id, value_parser};

use super::flags::{self, AGENT, DIR, DRY_RUN, FORCE, JSON, PROJECT};
use super::output::Outcome;
use crate::bundle::agents::AGENTS;
use crate::bundle::{Options, Task};
use crate::{Bundle, WriteError};

const GROUP: &str = "InstallArgs";

/// The flags of `install`, `uninstall` and `status`, for a tool that defines its own commands.
///
/// Add it to a command with `#[command(flatten)]`. [`SkillCommand`](crate::SkillCommand) provides
/// all three commands ready-made. Each flag's clap ID is its name after `embed-skill-`, such as
/// `embed-skill-dir`.
#[derive(Clone, Debug, Default)]
pub struct InstallArgs {
    options: Options,
    is_json: bool,
}

impl InstallArgs {
    /// Works on `folder`, as `--dir` does.
    #[must_use]
    pub fn dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { options: self.options.dir(folder), ..self }
    }

    /// Works only on the skills with these names. With no names, it works on all.
    #[must_use]
    pub fn skills(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut names = names.into_iter().peekable();
        if names.peek().is_none() {
            self
        } else {
            Self { options: self.options.skills(names), ..self }
        }
    }

    /// The flags as data, for a tool that calls [`Bundle::install`] and prints the result itself.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Calls [`Bundle::install`], and prints the result.
    pub fn install(&self, bundle: impl Into<Bundle>) -> ExitCode {
        self.run(Task::Install, &bundle.into())
    }

    /// Calls [`Bundle::uninstall`], and prints the result.
    pub fn uninstall(&self, bundle: impl Into<Bundle>) -> ExitCode {
        self.run(Task::Uninstall, &bundle.into())
    }

    /// Calls [`Bundle::status`], and prints the result. The exit code is 1 unless each copy is
    /// current or newer.
    pub fn status(&self, bundle: impl Into<Bundle>) -> ExitCode {
        self.run(Task::Status, &bundle.into())
    }

    pub(super) fn run(&self, task: Task, bundle: &Bundle) -> ExitCode {
        let report = match bundle.run(task, &self.options) {
            Ok(report) => report,
            Err(error) => return Outcome::from(error).finish(),
        };
        let output = match (self.is_json, report.to_string()) {
            (true, _) => report.to_json() + "\n",
            (false, listing) if listing.is_empty() => report.hints(),
            (false, listing) => listing + "\n" + &report.hints(),
        };
        let outcome = Outcome {
            output: output.into(),
            warnings: report.warnings().to_vec(),
            errors: report.errors().iter().map(WriteError::line).collect(),
            code: u8::from(!report.is_complete()),
        };
        outcome.finish()
    }
}

impl Args for InstallArgs {
    fn group_id() -> Option<Id> {
        Some(GROUP.into())
    }

    fn augment_args(command: Command) -> Command {
        let agent_help = "Only for this agent [default: .agents/skills, and the folder of each agent that is present]";
        let force_help = "Proceed despite edits, someone else's skill or a newer version. Conflicting files are backed up";
        let arguments = vec![
            AGENT
                .option("NAME", agent_help)
                .action(ArgAction::Append)
                .value_delimiter(',')
                .value_parser(AgentName),
            PROJECT.switch("In the current project, and not in your home"),
            DIR.option("FOLDER", "In this folder of skills, and no other")
                .value_parser(value_parser!(PathBuf))
                .conflicts_with_all([AGENT.id, PROJECT.id]),
            DRY_RUN.switch("Say what would happen, and change nothing"),
            FORCE.switch(force_help),
            JSON.switch("Print JSON"),
        ];
        let group = ArgGroup::new(GROUP).multiple(true).args(arguments.iter().map(Arg::get_id));
        flags::add(command.group(group), arguments)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for InstallArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let options = Options {
            skills: None,
            agents: Some(flags::values(matches, AGENT.id)).filter(|names| !names.is_empty()),
            is_project: PROJECT.is_set(matches),
            dir: matches.get_raw(DIR.id).and_then(|mut values| values.next()).map(PathBuf::from),
            is_dry_run: DRY_RUN.is_set(matches),
            is_forced: FORCE.is_set(matches),
        };
        Ok(Self { options, is_json: JSON.is_set(matches) })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

/// Offers the built-in agents to help and completion, but accepts any name: the bundle, which clap
/// cannot see, may add agents.
#[derive(Clone)]
struct AgentName;

impl TypedValueParser for AgentName {
    type Value = ();

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, _: &OsStr) -> Result<(), clap::Error> {
        Ok(())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(
            AGENTS.iter().map(|agent| agent.name()).chain(["all"]).map(PossibleValue::new),
        ))
    }
}
