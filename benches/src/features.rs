//! Features with no peer: archives, the search, `status`, `check_commands` and a live reload.

use std::fs;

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

    let command = clap::Command::new("a-tool").subcommand(clap::Command::new("build"));
    alone("`check_commands`", &|| time(|| Ok(skills.check_commands(&command)?)))?;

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
