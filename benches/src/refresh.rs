//! `refresh` with nothing to do, against reading the receipts. It works in the user's home, so it
//! runs in a process that has a home of its own.

use std::fs;
use std::process::Command;

use embed_skill::bundle::Options;
use embed_skill::{Bundle, SkillSet, embed_skills, user_skills_dir};

use crate::inputs::empty_folder;
use crate::table::{race, time};
use crate::{Result, scratch};

pub const PROBE: &str = "--probe-refresh";

static SKILLS: SkillSet = embed_skills!("../skills");

pub fn run() -> Result {
    let home = scratch().join("home");
    empty_folder(&home)?;
    let mut probe = Command::new(std::env::current_exe()?);
    probe.arg(PROBE).current_dir(&home).env_clear();
    let status = probe.envs([("HOME", &home), ("USERPROFILE", &home)]).status()?;
    if status.success() { Ok(()) } else { Err("the probe failed".into()) }
}

pub fn probe() -> Result {
    let bundle = || Bundle::new(&SKILLS).owner("program").replace("{{version}}", "1.0");
    let folder = user_skills_dir().ok_or("no home")?;
    let receipt =
        |skill: &embed_skill::Skill| fs::read(folder.join(skill.name()).join(".embed-skill.json"));
    let receipts =
        || time(|| Ok(SKILLS.iter().map(receipt).collect::<std::io::Result<Vec<_>>>()?));
    let refresh = |input| {
        let ours = || time(|| Ok(bundle().refresh()));
        race("`refresh` with nothing to do", input, &ours, &[("the receipts", &receipts)])
    };
    bundle().install(&Options::new())?;
    refresh("3 skills, in an empty home")?;
    fs::create_dir(".config")?;
    (0..50).try_for_each(|number| fs::write(format!(".file-{number}"), ""))?;
    refresh("3 skills, in a home of 50 files")?;
    race("`notice` with no agent", "3 skills", &|| time(|| Ok(bundle().notice("install"))), &[])
}
