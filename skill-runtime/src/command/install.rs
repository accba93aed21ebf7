//! `install`, `uninstall` and `status`, over every destination.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use clap::builder::PossibleValuesParser;
use embed_skill_format::data::{RECEIPT, path};
use embed_skill_format::links_out_of;
use serde_json::{Value, json};

use super::destinations::{self, Destination};
use super::output::Outcome;
use crate::install::agents::{AGENTS, real_path};
use crate::install::publisher::COMMAND_OWNER;
use crate::{
    InstallEntry, InstallStatus, Installer, Origin, Skill, SkillSet, WriteError, printable_line,
};

/// The options of `install`, `uninstall` and `status`, for a tool that defines its own commands.
///
/// Add it to a command with `#[command(flatten)]`. [`SkillCommand`](crate::SkillCommand) provides
/// all three commands ready-made.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct InstallArgs {
    /// Only for this agent [default: .agents/skills, and the folder of each agent that is present]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = agent_names())]
    agent: Vec<String>,
    /// In the current repository, and not in your home
    #[arg(long)]
    project: bool,
    /// In this folder of skills, and no other
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["agent", "project"])]
    dir: Option<PathBuf>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Proceed despite edits, someone else's skill or a newer version. Conflicting files are backed
    /// up
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn agent_names() -> PossibleValuesParser {
    PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.name).chain(["all"]))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Install,
    Uninstall,
    Status,
}

impl InstallArgs {
    /// Works on `folder`, as `--dir` does.
    #[must_use]
    pub fn dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { dir: Some(folder.into()), ..self }
    }

    /// Installs or updates the skills, removes those that the set no longer has, and prints the
    /// result.
    pub fn install(&self, skills: impl Into<SkillSet>) -> ExitCode {
        self.run(Task::Install, &skills.into()).finish()
    }

    /// Removes the skills, and prints the result.
    pub fn uninstall(&self, skills: impl Into<SkillSet>) -> ExitCode {
        self.run(Task::Uninstall, &skills.into()).finish()
    }

    /// Prints the state of each skill. The exit code is 1 unless each is current or newer.
    pub fn status(&self, skills: impl Into<SkillSet>) -> ExitCode {
        self.run(Task::Status, &skills.into()).finish()
    }

    fn run(&self, task: Task, skills: &SkillSet) -> Outcome {
        let destinations = match &self.dir {
            Some(folder) => Ok(vec![Destination::new(folder.clone())]),
            None => destinations::of_agents(&self.agent, self.project),
        };
        let destinations = match destinations {
            Ok(destinations) => destinations,
            Err(message) => return Outcome::error(message),
        };
        let (mut results, mut errors) = (Vec::new(), Vec::new());
        for destination in &destinations {
            match self.run_in(task, skills, destination, &destinations) {
                Ok(entries) => results.push((destination, entries)),
                Err(error) => errors.push(format!(
                    "{error}: {}",
                    error.source().map(ToString::to_string).unwrap_or_default()
                )),
            }
        }
        let is_fine = |entry: &InstallEntry| match task {
            Task::Status => matches!(entry.status, InstallStatus::Current | InstallStatus::Newer),
            _ => !entry.status.is_left_alone(),
        };
        let is_complete =
            errors.is_empty() && results.iter().flat_map(|(_, entries)| entries).all(is_fine);
        let printed = if self.json {
            self.document(task, &results, &errors, is_complete)
        } else {
            self.listing(task, &results)
        };
        let warnings = match task {
            Task::Install => dead_links(skills, &destinations),
            Task::Uninstall | Task::Status => Vec::new(),
        };
        Outcome { warnings, errors, is_incomplete: !is_complete, ..printed }
    }

    fn run_in(
        &self,
        task: Task,
        skills: &SkillSet,
        destination: &Destination,
        all: &[Destination],
    ) -> Result<Vec<InstallEntry>, WriteError> {
        let mut installer =
            Installer::new(&destination.path).for_set(skills).default_owner(Some(COMMAND_OWNER));
        if self.dry_run || task == Task::Status {
            installer = installer.dry_run();
        }
        if self.force && task != Task::Status {
            installer = installer.force();
        }
        let skills_here = skills.iter().filter(|skill| !is_there_already(skill, destination, all));
        let report = if task == Task::Uninstall {
            installer.uninstall(skills_here)
        } else {
            installer.install(skills_here)
        }?;
        Ok([report.entries(), &installer.remove_retired(skills)?].concat())
    }

    fn listing(&self, task: Task, results: &[(&Destination, Vec<InstallEntry>)]) -> Outcome {
        let mut lines = Vec::new();
        for (Destination { path, agents, .. }, entries) in
            results.iter().filter(|(_, entries)| !entries.is_empty())
        {
            let readers =
                if agents.is_empty() { String::new() } else { format!(" ({})", agents.join(", ")) };
            lines.push(printable_line(&format!("{}{readers}", path.display())));
            lines.extend(
                entries
                    .iter()
                    .map(|entry| format!("  {}", entry.line(&status_labels(task, entry.status).1))),
            );
        }
        let can_be_forced = |entry: &InstallEntry| {
            entry.status == InstallStatus::Edited
                || (task == Task::Install && entry.status.is_left_alone())
        };
        if task != Task::Status
            && !self.force
            && results.iter().flat_map(|(_, entries)| entries).any(can_be_forced)
        {
            lines.push("Use --force to proceed. Conflicting files are backed up first.".into());
        }
        if self.dry_run && task != Task::Status {
            lines.push("This was a dry run: nothing was changed.".into());
        }
        Outcome::text(lines.into_iter().map(|line| line + "\n").collect::<String>())
    }

    fn document(
        &self,
        task: Task,
        results: &[(&Destination, Vec<InstallEntry>)],
        errors: &[String],
        is_complete: bool,
    ) -> Outcome {
        let skill = |entry: &InstallEntry| {
            json!({
                "name": entry.name,
                "path": entry.path.to_string_lossy(),
                "status": status_labels(task, entry.status).0,
                "edited": entry.edited,
                "displaced": entry.displaced.as_ref().map(|folder| folder.to_string_lossy()),
            })
        };
        let folder = |(destination, entries): &(&Destination, Vec<InstallEntry>)| {
            json!({
                "path": destination.path.to_string_lossy(),
                "agents": destination.agents,
                "skills": Value::from_iter(entries.iter().map(skill)),
            })
        };
        let folders = Value::from_iter(results.iter().map(folder));
        Outcome::json(&json!({
            "version": 1,
            "ok": is_complete,
            "dry_run": self.dry_run,
            "folders": folders,
            "errors": errors,
        }))
    }
}

/// A warning for each Markdown link out of a skill that will be broken after installation.
fn dead_links(skills: &SkillSet, destinations: &[Destination]) -> Vec<String> {
    let will_be_there = |target: &str| {
        let beside = target.strip_prefix("../").unwrap_or(target);
        let (name, file) = beside.split_once('/').unwrap_or((beside, ""));
        match skills.get(name) {
            Some(sibling) => path::holds(sibling.resources(), file),
            None => destinations.iter().all(|destination| destination.path.join(beside).exists()),
        }
    };
    let mut warnings = Vec::new();
    for skill in skills {
        let dead =
            links_out_of(skill.resources()).into_iter().filter(|target| !will_be_there(target));
        warnings.extend(dead.map(|target| {
            printable_line(&format!(
                "{} links to `{target}`, which will not be there",
                skill.name()
            ))
        }));
    }
    warnings
}

/// Whether `destination` needs no copy of the skill: either the skill's source folder is there, or
/// the user has symlinked it to the copy in another destination.
fn is_there_already(skill: &Skill, destination: &Destination, all: &[Destination]) -> bool {
    let place = destination.real.join(skill.name());
    let real = real_path(&place);
    let is_source = matches!(skill.origin(), Origin::Folder(source) if real_path(source) == real)
        && !real.join(RECEIPT).exists();
    is_source || (real != place && all.iter().any(|other| other.real.join(skill.name()) == real))
}

/// The status as a JSON keyword and as text for people. The `status` command is a dry run of
/// `install`, so for it "installed" means "not installed yet", and so on.
fn status_labels(task: Task, status: InstallStatus) -> (&'static str, String) {
    let (word, phrase) = match (status, task == Task::Status) {
        (InstallStatus::Installed, true) => ("absent", Some("not installed")),
        (InstallStatus::Updated, true) => ("outdated", Some("out of date")),
        (InstallStatus::Removed, true) => ("retired", Some("out of date: it is no longer shipped")),
        (InstallStatus::Installed, _) => ("installed", None),
        (InstallStatus::Updated, _) => ("updated", None),
        (InstallStatus::Removed, _) => ("removed", None),
        (InstallStatus::Current, _) => ("current", None),
        (InstallStatus::Edited, _) => ("edited", None),
        (InstallStatus::Foreign, _) => ("foreign", None),
        (InstallStatus::Newer, _) => ("newer", None),
        (InstallStatus::Ambiguous, _) => ("ambiguous", None),
        (InstallStatus::Absent, _) => ("absent", None),
    };
    (word, phrase.map_or_else(|| status.to_string(), str::to_owned))
}
