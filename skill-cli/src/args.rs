//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use embed_skill::{InstallArgs, SkillCommand};

use crate::rules::Rules;

/// Check, inspect, run, serve and install Agent Skills.
///
/// Each PATH is one skill's folder, a folder with skills under it, or a .skill or .zip file.
#[derive(Parser)]
#[command(name = "embed-skill", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Validate skills, with the same errors and advice as the macro
    Check(Check),
    /// List a skill's fields, the files that would be embedded, and those left out
    Show(Source),
    /// Start a new skill, named for its folder
    New {
        /// The folder to create, such as skills/code-review
        path: PathBuf,
    },
    /// Write the skills as a .skill archive, to pass around or to upload
    Pack(Pack),
    /// Put a question to a model that has the skills, or chat with it
    Run(Box<Run>),
    /// Serve the skills over MCP, on standard input and output
    Serve(Serve),
    /// Copy the skills to where your coding agents look for them
    Install(Install),
    /// Remove what `install` copied
    Uninstall(Install),
    /// Say whether the installed skills are current. It exits with 1 if not, and changes nothing
    Status(Install),
    /// Give your coding agents the skill that teaches them this command
    Skill(SkillCommand),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct Source {
    /// A skill's folder, or a folder of skills
    pub(crate) path: PathBuf,
    #[command(flatten)]
    pub(crate) rules: Rules,
}

#[derive(Args)]
pub(crate) struct Check {
    /// Skills' folders, or folders of skills
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "human")]
    pub(crate) format: Format,
    /// Check again whenever a file changes
    #[arg(long)]
    pub(crate) watch: bool,
    #[command(flatten)]
    pub(crate) rules: Rules,
}

#[derive(Args)]
pub(crate) struct Serve {
    #[command(flatten)]
    pub(crate) source: Source,
    /// Tell the client where each skill's files are, so that it can run the scripts
    #[arg(long)]
    pub(crate) local_files: bool,
}

#[derive(Args)]
pub(crate) struct Pack {
    #[command(flatten)]
    pub(crate) source: Source,
    /// The file to write [default: NAME.skill, or skills.zip for several]
    #[arg(long, short, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    /// As the compiler does
    Human,
    /// One JSON object
    Json,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Args)]
pub(crate) struct Run {
    /// A skill's folder, or a folder of skills
    pub(crate) path: PathBuf,
    /// The question. Piped input is added to it. With neither, this is a chat
    pub(crate) prompt: Option<String>,
    /// The model, such as gpt-5.5, claude-sonnet-5-5 or ollama::qwen3
    #[arg(long, short, env = "EMBED_SKILL_MODEL", value_name = "NAME")]
    pub(crate) model: String,
    /// The address of a compatible server, such as http://127.0.0.1:8080/v1/
    #[arg(long, value_name = "URL")]
    #[allow(rustdoc::bare_urls, reason = "this is help text")]
    pub(crate) base_url: Option<String>,
    /// Let the model run the skills' scripts. You are asked each time. This is not a sandbox
    #[arg(long)]
    pub(crate) allow_scripts: bool,
    /// Pass this environment variable to scripts
    #[arg(long, value_name = "NAME", requires = "allow_scripts")]
    pub(crate) env: Vec<String>,
    /// Chat even if the input is piped, one question a line
    #[arg(long, conflicts_with = "prompt")]
    pub(crate) chat: bool,
    /// Save the chat under this name, and resume it if it exists
    #[arg(long, value_name = "NAME")]
    pub(crate) thread: Option<String>,
    /// The database for --thread: sqlite://FILE or postgres://… [default: in your data folder]
    #[arg(long, value_name = "URL", env = "EMBED_SKILL_MEMORY", hide_env_values = true)]
    pub(crate) memory: Option<String>,
    /// The approximate token limit for one request [default: 128000]
    #[arg(long, value_name = "N")]
    pub(crate) context_budget: Option<usize>,
    /// Activate this skill of a folder of skills from the start
    #[arg(long, value_name = "SKILL")]
    pub(crate) activate: Vec<String>,
    /// Fill $ARGUMENTS in the skill, or in those that --activate names
    #[arg(long, value_name = "TEXT")]
    pub(crate) arguments: Option<String>,
    /// The size limit, in bytes, for the list of skills that the model is shown [default: 16000]
    #[arg(long, value_name = "N")]
    pub(crate) catalog_budget: Option<usize>,
    /// The sampling temperature
    #[arg(long)]
    pub(crate) temperature: Option<f64>,
    /// The token limit for each response of the model
    #[arg(long, value_name = "N")]
    pub(crate) max_tokens: Option<u32>,
    /// How much the model reasons, such as none, low or high
    #[arg(long, value_name = "LEVEL")]
    pub(crate) reasoning_effort: Option<String>,
    /// The maximum number of requests to the model for one question [default: 25]
    #[arg(long, value_name = "N")]
    pub(crate) max_steps: Option<usize>,
    #[command(flatten)]
    pub(crate) rules: Rules,
}

#[derive(Args)]
pub(crate) struct Install {
    /// A skill's folder, or a folder of skills
    pub(crate) path: PathBuf,
    /// Only these skills
    #[arg(value_name = "SKILL")]
    pub(crate) names: Vec<String>,
    #[command(flatten)]
    pub(crate) options: InstallArgs,
    #[command(flatten)]
    pub(crate) rules: Rules,
}
