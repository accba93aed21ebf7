//! What a command-line tool needs to ship its skills: a sub-command that installs them, and a check
//! of the command lines in them.

mod check;
mod destinations;
mod install;
mod output;
mod shell;
mod validator;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use embed_skill_format::data::SKILL_MD;
use embed_skill_format::suggest::nearest;
use serde_json::{Value, json};

pub use check::CommandError;
pub use install::InstallArgs;

use crate::{Skill, SkillSet, printable, printable_line};
use output::Outcome;

/// A sub-command with which your tool's users give its skills to their coding agents.
///
/// It has `install`, `uninstall`, `status`, `list` and `show`. You choose its own name.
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
#[derive(Args, Clone, Debug)]
#[command(about = "Give this program's skills to your coding agents", long_about = None)]
#[command(subcommand_required = true, arg_required_else_help = true)]
pub struct SkillCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(Clone, Debug, Subcommand)]
enum Action {
    /// Copy the skills to where your agents look for them, or update them
    Install(InstallArgs),
    /// Remove what `install` copied
    Uninstall(InstallArgs),
    /// Say whether the installed skills are current. It exits with 1 if not, and changes nothing
    Status(InstallArgs),
    /// List the skills
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a skill's SKILL.md, or another of its files
    Show {
        /// The skill
        name: String,
        /// A file in it
        path: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

impl SkillCommand {
    /// Runs the command on a `&SkillSet` or a `&Skill`, and prints the result. It never prompts.
    ///
    /// The exit code is 1 if the command failed, skipped a skill, or found a skill out of date.
    pub fn run(&self, skills: impl Into<SkillSet>) -> ExitCode {
        let skills = skills.into();
        match &self.action {
            Action::Install(args) => args.install(skills),
            Action::Uninstall(args) => args.uninstall(skills),
            Action::Status(args) => args.status(skills),
            Action::List { json } => list(&skills, *json).finish(),
            Action::Show { name, path, json } => {
                show(&skills, name, path.as_deref().unwrap_or(SKILL_MD), *json)
                    .unwrap_or_else(Outcome::error)
                    .finish()
            }
        }
    }
}

fn list(skills: &SkillSet, as_json: bool) -> Outcome {
    if as_json {
        let entry = |skill: &Skill| {
            let files: Value = skill.resources().iter().map(|file| file.path()).collect();
            json!({ "name": skill.name(), "description": skill.description(), "files": files })
        };
        return Outcome::json(
            &json!({ "version": 1, "skills": Value::from_iter(skills.iter().map(entry)) }),
        );
    }
    let line = |skill: &Skill| {
        printable_line(&format!("{}: {}", skill.name(), skill.description().replace('\n', " ")))
            + "\n"
    };
    Outcome::text(skills.iter().map(line).collect::<String>())
}

fn show(skills: &SkillSet, name: &str, path: &str, as_json: bool) -> Result<Outcome, String> {
    let skill = skills.get(name).ok_or_else(|| {
        match nearest(name, skills.iter().map(Skill::name)).first() {
            Some(near) => format!("there is no skill {name:?}; did you mean {near:?}?"),
            None => format!("there is no skill {name:?}: `list` names them"),
        }
    })?;
    let file = skill.resource(path).map_err(|error| error.to_string())?;
    match file.text() {
        text if as_json => Ok(Outcome::json(&json!({
            "version": 1,
            "name": name,
            "path": file.path(),
            "media_type": file.media_type(),
            "size": file.size(),
            "text": text,
        }))),
        _ if !std::io::stdout().is_terminal() => Ok(Outcome::text(file.bytes())),
        Some(text) => Ok(Outcome::text(&*printable(&text.replace("\r\n", "\n")))),
        None => Err(format!("{path:?} is not text: send the output to a file")),
    }
}
