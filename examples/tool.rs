//! A command-line tool that ships a skill for coding agents.
//!
//! ```sh
//! cargo run --example tool -- skill install --dry-run
//! cargo run --example tool -- greet Ada --shout
//! ```

use std::process::ExitCode;

use clap::Parser;

static SKILLS: embed_skill::SkillSet = embed_skill::embed_skills!("examples/tool-skills");

#[derive(Parser)]
#[command(name = "tool")]
enum Cli {
    /// Greet someone
    Greet {
        name: String,
        #[arg(long)]
        shout: bool,
    },
    Skill(embed_skill::SkillCommand),
}

fn main() -> ExitCode {
    match Cli::parse() {
        Cli::Skill(command) => return command.run(&SKILLS),
        Cli::Greet { name, shout } => {
            SKILLS.refresh();
            println!("Hello, {}!", if shout { name.to_uppercase() } else { name });
        }
    }
    ExitCode::SUCCESS
}

#[test]
fn the_skills_name_only_real_commands() {
    SKILLS.check_commands(&<Cli as clap::CommandFactory>::command()).unwrap();
}
