//! `new`: a starter skill.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use embed_skill::{Skill, printable};

use crate::failure::Failure;
use crate::output;
use crate::terminal::GOOD;

const DESCRIPTION: &str =
    "Say what this skill does, and when to use it. A model chooses it by these words alone.";

const INSTRUCTIONS: &str = "\
# Instructions

1. Write the steps that the model should follow.
2. Show an example of a good result.

Put long material in `references/`, programs in `scripts/` and templates in `assets/`. Link to each
file from here, and the model reads it when it needs to.";

pub(crate) fn new(path: &Path) -> Result<(), Failure> {
    let name =
        std::path::absolute(path)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let skill = Skill::builder(&name, DESCRIPTION)
        .instructions(INSTRUCTIONS)
        .build()
        .map_err(|error| Failure::usage(&error))?;

    if skill.name() != name {
        return Err(Failure::Usage(format!(
            "{name:?} has spaces around it: did you mean `{}`?",
            skill.name()
        )));
    }

    let file = path.join("SKILL.md");
    let failed = |error| Failure::Error(format!("cannot create {}: {error}", file.display()));
    fs::create_dir_all(path).map_err(failed)?;
    if let Some(existing) = fs::read_dir(path)
        .map_err(failed)?
        .flatten()
        .find(|entry| entry.file_name().eq_ignore_ascii_case("SKILL.md"))
    {
        return Err(Failure::Error(format!("{} already exists", existing.path().display())));
    }
    let contents = skill.resource("SKILL.md")?.bytes();
    File::create_new(&file).and_then(|mut file| file.write_all(contents)).map_err(failed)?;
    output::print(format_args!("{GOOD}created{GOOD:#} {}\n", printable(&file.to_string_lossy())))
}
