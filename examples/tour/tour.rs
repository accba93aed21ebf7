//! Shows an embedded skill and its files, with a folder on disk as an override.
//!
//! ```sh
//! cargo run -p tour
//! cargo run -p tour -- skills/code-review
//! ```

use embed_skill::{LoadError, Skill, embed_skill, printable, resource};

static REVIEW: Skill = embed_skill!("../../skills/code-review");

fn main() -> Result<(), LoadError> {
    let folder = std::env::args_os().nth(1).unwrap_or("overrides/code-review".into());

    // An absent folder gives the embedded skill. A broken one is an error.
    let skill = Skill::from_directory_or(&folder, &REVIEW)?;

    println!("{}: {}", skill.name(), printable(skill.description()));
    println!("from {}\n", skill.meta().get("skill_source").unwrap_or_default());
    for file in skill.resources() {
        println!("{:>6} bytes  {:<14} {}", file.size(), file.media_type(), printable(file.path()));
    }

    // A typo in this path would not compile.
    let checklist = resource!(REVIEW, "references/checklist.md");
    println!("\n{}", checklist.text().unwrap_or_default());

    // A path that is only known at run time is checked then, and the error suggests a fix.
    if let Err(error) = skill.resource("references/severty.md") {
        println!("{error}");
    }
    Ok(())
}
