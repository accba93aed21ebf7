//! `refresh` with nothing to do, against reading the receipts. It works in the user's home, so it
//! runs in a process that has a home of its own.

use std::fs;
use std::process::Command;

use embed_skill::{InstallArgs, SkillSet, embed_skills, user_skills_dir};

use crate::table::{race, time};
use crate::{Result, scratch};

pub const PROBE: &str = "--probe-refresh";

static SKILLS: SkillSet = embed_skills!("../skills");

pub fn run() -> Result {
    let home = scratch().join("home");
    fs::create_dir_all(&home)?;
    let mut probe = Command::new(std::env::current_exe()?);
    probe.arg(PROBE).current_dir(&home).envs([("HOME", &home), ("USERPROFILE", &home)]);
    let output = probe.env_remove("CLAUDE_CONFIG_DIR").output()?;
    let printed = String::from_utf8(output.stdout)?;
    println!(
        "{}",
        printed.lines().last().filter(|_| output.status.success()).ok_or("the probe failed")?
    );
    Ok(())
}

pub fn probe() -> Result {
    InstallArgs::default().install(&SKILLS);
    let folder = user_skills_dir().ok_or("no home")?;
    let receipt =
        |skill: &embed_skill::Skill| fs::read(folder.join(skill.name()).join(".embed-skill.json"));
    let receipts =
        || time(|| Ok(SKILLS.iter().map(receipt).collect::<std::io::Result<Vec<_>>>()?));
    race(
        "`refresh` with nothing to do",
        "3 skills",
        &|| time(|| Ok(SKILLS.refresh())),
        &[("the receipts", &receipts)],
    )
}
