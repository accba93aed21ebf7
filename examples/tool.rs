//! A command-line tool that ships skills for coding agents.
//!
//! ```sh
//! cargo run --example tool -- skill install --dry-run
//! cargo run --example tool -- skill show greeting-guide --full
//! cargo run --example tool -- greet Ada --shout
//! ```

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use embed_skill::{Bundle, SkillCommand, SkillSet, embed_skills};

static SKILLS: SkillSet = embed_skills!("examples/tool-skills");

/// Greets people
#[derive(Parser)]
#[command(name = "tool", version)]
struct Cli {
    /// Work on the project in this folder
    #[arg(short = 'C', long, global = true)]
    project_root: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Greet someone
    Greet {
        /// Who to greet
        name: String,
        /// Write the name in capitals
        #[arg(long)]
        shout: bool,
    },
    Skill(SkillCommand),
}

fn skills() -> Bundle {
    Bundle::new(&SKILLS)
        .owner("tool")
        .replace("{{version}}", env!("CARGO_PKG_VERSION"))
        // This small skill tells the agent to run `tool skill show greeting-guide` for the rest.
        .installs(["greeting"])
        .supersedes("tool-greeter")
}

fn main() -> ExitCode {
    let Cli { project_root, command } = Cli::parse();
    let skills = project_root.into_iter().fold(skills(), Bundle::project_root);
    match command {
        Command::Skill(command) => return command.run(skills),
        Command::Greet { name, shout } => {
            skills.refresh();
            if let Some(notice) = skills.notice("tool skill install") {
                eprintln!("{notice}");
            }
            println!("Hello, {}!", if shout { name.to_uppercase() } else { name });
        }
    }
    ExitCode::SUCCESS
}

#[test]
fn the_skills_name_only_real_commands() {
    skills().check_commands(&<Cli as clap::CommandFactory>::command()).unwrap();
}

/// After a change to the commands, run this test with `UPDATE_EXPECT=1` to rewrite the file.
#[test]
fn the_command_reference_is_current() {
    let options = clap_markdown::MarkdownOptions::new().show_footer(false);
    expect_test::expect_file!["tool-skills/greeting-guide/references/commands.md"]
        .assert_eq(&clap_markdown::help_markdown_custom::<Cli>(&options));
}
