//! `install`, `uninstall` and `status`: the library's commands, for skills that are on disk.

use std::path::Path;
use std::process::ExitCode;

use embed_skill::{Bundle, InstallArgs, Skill, SkillSet};

use crate::args::Install;
use crate::failure::Failure;
use crate::skills;

pub(crate) fn run(
    args: &Install,
    work: fn(&InstallArgs, Bundle) -> ExitCode,
) -> Result<ExitCode, Failure> {
    let loaded = skills::load(&args.path, &args.rules)?;
    let root = std::path::absolute(skills::folder(&args.path))?;
    let is_candidate = |skill: &&Skill| {
        !loaded.duplicate_names.iter().any(|name| name == skill.name())
            && !is_copy_for_an_agent(skill, &root)
    };
    let mut bundle =
        Bundle::new(SkillSet::from_iter(loaded.skills.iter().filter(is_candidate).cloned()));
    if !loaded.had_failures {
        bundle = bundle.discovered_in(root);
    }
    let code = work(&args.options.clone().skills(&args.names), bundle);
    if code == ExitCode::SUCCESS && loaded.had_failures { Err(Failure::Reported) } else { Ok(code) }
}

/// Whether `skill` is a copy that an earlier install put in an agent's folder under `root`, such as
/// `.claude/skills`. A copy must not be installed in place of a source that is broken or gone.
fn is_copy_for_an_agent(skill: &Skill, root: &Path) -> bool {
    let is_hidden =
        |relative: &Path| relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
    skill.is_installed_copy()
        && skills::source(skill)
            .is_some_and(|folder| folder.strip_prefix(root).is_ok_and(is_hidden))
}
