//! What a `skill` sub-command adds to a clap program's cold release build, and to its binary.

use crate::Result;
use crate::inputs::{Input, copy_folder};
use crate::programs::{Program, ours};
use crate::table::{Unit, medians, row};

const CLAP: &str = "clap = { version = '4', features = ['derive'] }";
const PEER: &str = "skill-embed = '=0.1.0'\nskill-embed-clap = '=0.1.0'\ninclude_dir = '=0.7.4'";

const PLAIN_MAIN: &str = r#"
#[derive(clap::Parser)]
enum Cli { Greet { name: String } }
fn main() {
    let Cli::Greet { name } = clap::Parser::parse();
    println!("{name}");
}"#;

const PEER_MAIN: &str = r#"
use clap::{CommandFactory, FromArgMatches};
static SKILLS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/skills");
#[derive(clap::Parser)]
enum Cli { Greet { name: String } }
fn main() -> skill_embed::Result<()> {
    let skills = skill_embed::SkillSet::from_include_dir(&SKILLS)?;
    let skills = skill_embed::Installer::new(skills).with_tool_name("program").with_version("1.0");
    let matches = Cli::command().subcommand(skill_embed_clap::command(&skills)).get_matches();
    if let Some(("skill", matches)) = matches.subcommand() {
        return skill_embed_clap::run(&skills, matches).map(drop);
    }
    let Cli::Greet { name } = Cli::from_arg_matches(&matches).unwrap();
    println!("{name}");
    Ok(())
}"#;

/// `MORE` stands for further calls on the bundle.
const OUR_MAIN: &str = r#"
static SKILLS: embed_skill::SkillSet = embed_skill::embed_skills!("skills");
#[derive(clap::Parser)]
enum Cli { Greet { name: String }, Skill(embed_skill::SkillCommand) }
fn main() -> std::process::ExitCode {
    let skills = embed_skill::Bundle::new(&SKILLS).owner("program").version("1.0") MORE;
    match clap::Parser::parse() {
        Cli::Skill(command) => return command.run(skills),
        Cli::Greet { name } => println!("{name}"),
    }
    skills.refresh();
    std::process::ExitCode::SUCCESS
}"#;

pub fn run(input: &Input) -> Result {
    let with_ours = format!("{CLAP}\n{}", ours("'embed', 'clap'"));
    let replacing = r#".replace("{{version}}", "1.0")"#;
    let programs = [
        Program::new("tool-plain", CLAP, PLAIN_MAIN.into())?,
        Program::new("tool-peer", &format!("{CLAP}\n{PEER}"), PEER_MAIN.into())?,
        Program::new("tool-ours", &with_ours, OUR_MAIN.replace("MORE", ""))?,
        Program::new("tool-replace", &with_ours, OUR_MAIN.replace("MORE", replacing))?,
    ];
    for program in &programs {
        copy_folder(&input.root, &program.folder.join("skills"))?;
    }
    let seconds = medians(programs.len(), 0.0, |index| {
        programs[index].cargo("clean")?;
        Ok(programs[index].cargo("build --release")?.cpu_seconds)
    })?;
    let sizes = programs.iter().map(|program| Ok(program.binary().metadata()?.len() as f64));
    let sizes = sizes.collect::<Result<Vec<f64>>>()?;

    for (variant, index) in [("", 2), (", with `replace`", 3)] {
        for (work, unit, values) in [
            ("CPU added to a clap program's cold release build", Unit::Seconds, &seconds),
            ("Stripped bytes added", Unit::Bytes, &sizes),
        ] {
            let added = [values[index] - values[0], values[1] - values[0]];
            row(&format!("{work}{variant}"), &input.name, unit, &["skill-embed"], &added);
        }
    }
    Ok(())
}
