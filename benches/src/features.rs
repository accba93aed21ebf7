//! Features with no peer: archives, the search, `status`, `check_commands` and a live reload.

use std::fs;

use clap::{Command, arg};
use embed_skill::{Installer, Loader, SkillSet};
use futures::executor::block_on;

use crate::inputs::{Input, empty_folder};
use crate::table::{race, time};
use crate::{Result, scratch};

pub fn run(input: &Input, skills: &SkillSet) -> Result {
    let alone = |work: &str, ours: &dyn Fn() -> Result<f64>| race(work, &input.name, ours, &[]);
    let folder = scratch().join("features");
    empty_folder(&folder)?;

    let archive = folder.join("all.zip");
    alone("`pack`", &|| time(|| Ok(fs::write(&archive, skills.pack()?.bytes())?)))?;
    alone("`discover` in that archive", &|| {
        time(|| input.expect_all("the loader", Loader::new().discover(&archive)?.skills.len()))
    })?;

    let query = skills.iter().next().ok_or("no skills")?.description();
    let search = skills.skill_search_tool();
    alone("`search_skills`, first call", &|| {
        time(|| Ok(skills.skill_search_tool().find(query).len()))
    })?;
    search.find(query).first().ok_or("the search found nothing")?;
    alone("`search_skills`, later calls", &|| time(|| Ok(search.find(query))))?;

    let installed = folder.join("installed");
    Installer::new(&installed).install(skills)?;
    alone("`status`", &|| time(|| Ok(Installer::new(&installed).dry_run().install(skills)?)))?;

    let live = Loader::new().watch(&installed, &SkillSet::default())?;
    let edited = installed.join(skills.iter().next().ok_or("no skills")?.name()).join("edit.txt");
    alone("From a save to a live set", &|| {
        let (mut follower, text) = (live.clone(), fastrand::u64(..).to_string());
        let has_text = |set: SkillSet| {
            set.iter().any(|skill| {
                skill.resource("edit.txt").is_ok_and(|file| file.text() == Some(&text))
            })
        };
        time(|| {
            fs::write(&edited, &text)?;
            while !has_text(live.current()) {
                block_on(follower.changed());
            }
            Ok(())
        })
    })
}

/// Times `check_commands` on a skill that is all command lines.
pub fn commands() -> Result {
    let build = Command::new("build").arg(arg!(<file>)).arg(arg!(--jobs <count>));
    let program = Command::new("a-tool").subcommand(build);
    for count in [10, 10_000] {
        let skill_with = |flag: &str| {
            let step = |n| format!("Step {n}:\n\n```sh\na-tool build {n}.txt {flag} {n}\n```\n");
            let body = String::from_iter((0..count).map(step));
            let skill_md = format!("---\nname: a-tool\ndescription: Builds.\n---\n{body}");
            Loader::new().load_files([("SKILL.md", skill_md, 0o644)])
        };
        skill_with("--jbos")?.check_commands(&program).err().ok_or("a wrong flag passed")?;
        let skill = skill_with("--jobs")?;
        let check = || time(|| Ok(skill.check_commands(&program)?));
        race("`check_commands`", &format!("{count} lines"), &check, &[])?;
    }
    Ok(())
}
