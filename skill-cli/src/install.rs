//! `install`, `uninstall` and `status`: the library's commands, for skills that are on disk.

use std::path::Path;
use std::process::ExitCode;

use embed_skill::{Bundle, Discovery, InstallArgs, Skill, SkillSet};

use crate::args::Install;
use crate::failure::Failure;
use crate::skills;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    Install,
    Uninstall,
    Status,
}

pub(crate) fn run(args: &Install, task: Task) -> Result<ExitCode, Failure> {
    let root = std::path::absolute(skills::folder(&args.path))?;
    let options = args.options.clone().skills(&args.names);
    let loader = match task {
        Task::Install => args.rules.loader().check_tokens(),
        Task::Uninstall | Task::Status => args.rules.loader(),
    };
    let found = skills::discover(&loader, &args.path);
    let is_source = |skill: &&Skill| !is_copy_for_an_agent(skill, &root);
    let mut bundle =
        Bundle::new(SkillSet::from_iter(found.skills.iter().filter(is_source).cloned()));
    // A missing folder may just be on a drive that is not mounted.
    if found.failures.is_empty() && (root.exists() || task == Task::Uninstall) {
        bundle = bundle.discovered_in(root);
    }
    if !is_emptied(&found, &bundle, &options) {
        skills::report(&found, &args.path, &args.rules)?;
    }
    let code = match task {
        Task::Install => options.install(bundle),
        Task::Uninstall => options.uninstall(bundle),
        Task::Status => options.status(bundle),
    };
    if code == ExitCode::SUCCESS && !found.failures.is_empty() {
        Err(Failure::Reported)
    } else {
        Ok(code)
    }
}

/// Whether the last skill has been deleted from the source, and has left copies behind.
fn is_emptied(found: &Discovery, bundle: &Bundle, options: &InstallArgs) -> bool {
    let has_copies = || {
        let dry_run = bundle.uninstall(&options.options().clone().dry_run());
        dry_run.is_ok_and(|report| report.entries().next().is_some())
    };
    found.skills.is_empty() && has_copies()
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
