//! Loading, checking, the tools and extraction, with the files in the system's cache.

use std::fs;
use std::path::Path;
use std::process::Command;

use embed_skill::{Loader, Skill, SkillSet, Tool, ToolContext};
use embed_skill_format::parallel_map;
use futures::executor::block_on;
use rmcp::handler::server::skill_catalog::SkillCatalog;
use serde_json::{Value, json};

use crate::inputs::{Input, read_all};
use crate::table::{Unit, race, row, time};
use crate::{Result, agnix, features, mcp, scratch};

pub const MEMORY_PROBE: &str = "--probe-memory";

pub fn run(input: &Input) -> Result {
    let skills = Loader::new().discover(&input.root)?.skills;
    if skills.len() != input.skills.len() {
        return Err("every skill must pass the default rules, so that all do the same work".into());
    }
    load(input)?;
    memory(input, &skills)?;
    check(input)?;
    // agnix takes minutes on larger inputs.
    if input.skills.len() <= 1000 {
        agnix::run(input)?;
    }
    tools(input, &skills)?;
    extract(input, &skills)?;
    features::run(input, &skills)?;
    mcp::list(input)
}

/// The time to do `work` on each skill's folder, one after another.
fn each<T>(input: &Input, work: impl Fn(&Path) -> Result<T>) -> Result<f64> {
    time(|| input.skills.iter().map(|folder| work(folder)).collect::<Result<Vec<T>>>())
}

fn load(input: &Input) -> Result {
    let agent_skills = || {
        each(input, |folder| Ok((agent_skills::SkillDirectory::load(folder)?, read_all(folder)?)))
    };
    let catalog = || time(|| Ok(SkillCatalog::from_dir(&input.root)?));
    input.expect_all("rmcp", SkillCatalog::from_dir(&input.root)?.list_skills().skills.len())?;
    let discover = || time(|| Ok(Loader::new().discover(&input.root)?));
    let floor = || {
        time(|| {
            parallel_map(&input.skills, 4, &|folder| least_work(folder))
                .into_iter()
                .collect::<Result<Vec<_>>>()
        })
    };
    race(
        "`discover`",
        &input.name,
        &discover,
        &[("agent-skills", &agent_skills), ("rmcp", &catalog), ("the least work", &floor)],
    )?;
    let one_by_one = || each(input, |folder| Ok(Skill::from_directory(folder)?));
    race("`from_directory` on each", &input.name, &one_by_one, &[("agent-skills", &agent_skills)])
}

/// What our loader cannot avoid: reading the files, checking that their text is UTF-8, and running
/// the YAML parser over the frontmatter. Nothing is validated, and no skill is built.
fn least_work(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for (path, bytes) in read_all(folder)? {
        let Ok(text) = String::from_utf8(bytes) else { continue };
        if path.ends_with("SKILL.md") {
            let frontmatter = text.split("\n---").next().unwrap_or_default();
            granit_parser::Parser::new_from_str(frontmatter)
                .try_for_each(|event| event.map(drop))?;
        }
        texts.push(text);
    }
    Ok(texts)
}

fn check(input: &Input) -> Result {
    let skref = || {
        each(input, |folder| match skref::validate(folder, false).first() {
            Some(fault) => Err(format!("skref refuses {folder:?}: {fault}").into()),
            None => Ok(()),
        })
    };
    let all = || time(|| Ok(Loader::new().check(&input.root)?));
    race("`check`, with files and links", &input.name, &all, &[("skref", &skref)])?;
    let alone = Loader::new().exclude("*");
    race(
        "SKILL.md alone, one thread",
        &input.name,
        &|| each(input, |folder| Ok(alone.load(folder)?)),
        &[("skref", &skref)],
    )
}

/// Loads in a new process, whose peak memory is not mixed with this one's.
fn memory(input: &Input, skills: &SkillSet) -> Result {
    if cfg!(target_os = "linux") {
        let output =
            Command::new(std::env::current_exe()?).arg(MEMORY_PROBE).arg(&input.root).output()?;
        let grown: f64 = String::from_utf8(output.stdout)?.trim().parse()?;
        let loaded: usize = skills.iter().flat_map(Skill::resources).map(|file| file.size()).sum();
        row(
            "Peak memory added by `discover` (one sample)",
            &input.name,
            Unit::Bytes,
            &["the files"],
            &[grown, loaded as f64],
        );
    }
    Ok(())
}

pub fn probe_memory(root: &Path) -> Result {
    let peak = || -> Result<u64> {
        let status = fs::read_to_string("/proc/self/status")?;
        let kibibytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        Ok(kibibytes.ok_or("no VmHWM")?.parse::<u64>()? << 10)
    };
    let before = peak()?;
    let _skills = Loader::new().discover(root)?;
    println!("{}", peak()? - before);
    Ok(())
}

fn tools(input: &Input, skills: &SkillSet) -> Result {
    let text = |skill: &&Skill| {
        skill.resources().iter().filter_map(|file| file.text()).map(str::len).sum::<usize>()
    };
    let skill = skills.iter().max_by_key(text).ok_or("no skills")?;
    let call = |tool: &dyn Tool, arguments: Value| {
        time(|| block_on(tool.call(arguments, ToolContext::default())))
    };
    let (read, search) = (skill.resources_tool(), skill.search_tool());
    race("`read_resource`", &input.name, &|| call(&read, json!({ "path": "SKILL.md" })), &[])?;
    race(
        "`search_resources`, no match",
        &input.name,
        &|| call(&search, json!({ "pattern": "no such phrase \\d+" })),
        &[],
    )
}

fn extract(input: &Input, skills: &SkillSet) -> Result {
    let cache = scratch().join("cache");
    let clear = || if cache.exists() { fs::remove_dir_all(&cache) } else { Ok(()) };
    let extract =
        || time(|| skills.iter().try_for_each(|skill| Ok(skill.extract_in(&cache).map(drop)?)));
    let write = |skill: &Skill| -> Result {
        for file in skill.resources() {
            let path = cache.join(skill.name()).join(file.path());
            fs::create_dir_all(path.parent().unwrap_or(&cache))?;
            fs::write(path, file.bytes())?;
        }
        Ok(())
    };
    let plain = || time(|| skills.iter().try_for_each(write));
    let cold = |work: &dyn Fn() -> Result<f64>| -> Result<f64> {
        clear()?;
        work()
    };
    race("Extract, cold", &input.name, &|| cold(&extract), &[("plain writes", &|| cold(&plain))])?;
    extract()?;
    race("Extract, warm", &input.name, &extract, &[("plain writes", &plain)])?;
    Ok(clear()?)
}
