//! `install`, `uninstall` and `status`: the library's commands, for skills that are on disk.

use std::path::Path;
use std::process::ExitCode;

use embed_skill::{InstallArgs, Skill, SkillSet};

use crate::args::Install;
use crate::failure::Failure;
use crate::skills;

pub(crate) fn run(
    args: &Install,
    work: fn(&InstallArgs, SkillSet) -> ExitCode,
) -> Result<(), Failure> {
    let loaded = skills::load(&args.path, &args.rules)?;
    let root = std::path::absolute(&args.path)?;
    let is_candidate = |skill: &&Skill| {
        !loaded.duplicate_names.iter().any(|name| name == skill.name())
            && !is_installed_copy(skill, &root)
    };
    let options = args.destination.iter().fold(args.options.clone(), InstallArgs::dir);
    let code = work(&options, loaded.skills.iter().filter(is_candidate).cloned().collect());
    if code == ExitCode::SUCCESS && !loaded.had_failures { Ok(()) } else { Err(Failure::Reported) }
}

/// Whether `skill` is a copy that an earlier install put in an agent's folder under `root`, such as
/// `.claude/skills`. A copy must not be installed in place of a source that is broken or gone.
fn is_installed_copy(skill: &Skill, root: &Path) -> bool {
    skills::source(skill).is_some_and(|folder| {
        let is_hidden =
            |relative: &Path| relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        folder.strip_prefix(root).is_ok_and(is_hidden) && folder.join(".embed-skill.json").exists()
    })
}
