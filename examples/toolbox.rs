//! A program that ships as one file with three skills in it.
//!
//! ```sh
//! cargo run --example toolbox -- list
//! cargo run --example toolbox -- run release-notes scripts/next-version.sh 1.4.2 minor
//! cargo run --example toolbox -- install some/folder
//! cargo run --example toolbox -- serve
//! ```
//!
//! A skill in `./toolbox-skills` replaces the built-in one of the same name.

use embed_skill::{
    BoxError, Loader, McpServer, ScriptRequest, Scripts, SkillSet, embed_skills, printable,
};

static BUILT_IN: SkillSet = embed_skills!("skills", compress);

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let found = Loader::new().discover("toolbox-skills")?;
    for failure in &found.failures {
        eprintln!("{failure}\n");
    }
    let skills = BUILT_IN.overlay(&found.skills);
    for skill in skills.shadowed() {
        eprintln!("the built-in {} is overridden", skill.name());
    }

    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        [] | ["list"] => {
            for skill in &skills {
                println!("{}: {}", skill.name(), printable(skill.description()));
            }
        }
        ["run", skill, script, args @ ..] => {
            let skill = skills.get(skill).ok_or("there is no such skill")?;
            let output = Scripts::new(confirm).run(skill, script, args, "").await?;
            println!("{}", printable(&output.to_string()));
        }
        ["install", folder] => println!("{}", skills.install(folder)?),
        ["serve"] => McpServer::new(&skills).named("toolbox", "1.0.0").serve_stdio().await?,
        _ => {
            return Err(
                "usage: toolbox list | run SKILL SCRIPT [ARG…] | install FOLDER | serve".into()
            );
        }
    }
    Ok(())
}

async fn confirm(request: ScriptRequest) -> bool {
    eprint!("Run {:?} with {:?}? [y/N] ", request.path, request.args);
    let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await;
    matches!(answer, Ok(Some(Ok(line))) if line.trim() == "y")
}
