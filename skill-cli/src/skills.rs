//! Loading the skills that a path on the command line names.

use std::path::Path;

use embed_skill::{Discovery, LiveSkills, LoadError, Loader, Origin, Report, Skill, SkillSet};

use crate::failure::Failure;
use crate::rules::Rules;
use crate::terminal::{self, DIM, draw, progress};

/// The parent folder if `path` is a SKILL.md, which editors and commit hooks pass. Otherwise
/// `path`.
pub(crate) fn folder(path: &Path) -> &Path {
    match path.parent() {
        Some(parent)
            if path.is_file()
                && path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md")) =>
        {
            if parent.as_os_str().is_empty() {
                Path::new(".")
            } else {
                parent
            }
        }
        _ => path,
    }
}

pub(crate) fn check(loader: &Loader, path: &Path) -> Result<Vec<Report>, Failure> {
    let _progress = progress("checking");
    loader.check(folder(path)).map_err(|error| Failure::usage(&error))
}

/// Loads the skills under `path`. If it cannot be searched, that is the one failure.
pub(crate) fn discover(loader: &Loader, path: &Path) -> Discovery {
    let _progress = progress("loading");
    loader.discover(folder(path)).unwrap_or_else(|error| {
        let mut found = Discovery::default();
        found.failures.push(error);
        found
    })
}

/// The absolute path of the folder that `skill` was loaded from.
pub(crate) fn source(skill: &Skill) -> Option<&Path> {
    match skill.origin() {
        Origin::Folder(folder) => Some(folder),
        _ => None,
    }
}

/// Loads and reports the skills under `path`, and reloads them whenever they change. It also returns
/// whether `path` is a single skill, rather than a folder of skills.
pub(crate) fn watch(path: &Path, rules: &Rules) -> Result<(LiveSkills, bool), Failure> {
    let live = rules.loader().watch(folder(path), &SkillSet::default());
    let live = match live {
        Ok(live) if !live.current().is_empty() => live,
        _ => return Err(explain_no_skills(path, rules)),
    };
    let (skills, mut follower) = (live.current(), live.clone());
    warn(&skills, &live.failures(), rules);
    tokio::spawn(async move {
        loop {
            follower.changed().await;
            let failures = follower.failures();
            failures
                .iter()
                .flat_map(LoadError::diagnostics)
                .for_each(|fault| terminal::err(draw(fault)));
            let kept = if failures.is_empty() {
                ""
            } else {
                "; a broken skill keeps its last good version"
            };
            terminal::err(format_args!("{DIM}the skills were reloaded{kept}{DIM:#}\n"));
        }
    });
    let root = std::path::absolute(folder(path))?;
    let is_single = skills.len() == 1
        && skills.iter().all(|skill| source(skill).is_none_or(|folder| folder == root));
    Ok((live, is_single))
}

/// Reports the invalid skills that were `found` under `path`, and fails if there is no valid one.
pub(crate) fn report(found: &Discovery, path: &Path, rules: &Rules) -> Result<(), Failure> {
    if found.skills.is_empty() {
        return Err(explain_no_skills(path, rules));
    }
    warn(&found.skills, &found.failures, rules);
    Ok(())
}

/// Prints why `path` has no skills, by running a check, which diagnoses every possible cause.
fn explain_no_skills(path: &Path, rules: &Rules) -> Failure {
    match check(&rules.loader(), path) {
        Ok(reports) => {
            reports
                .iter()
                .flat_map(Report::diagnostics)
                .for_each(|fault| terminal::err(draw(fault)));
            Failure::Reported
        }
        Err(failure) => failure,
    }
}

fn warn(skills: &SkillSet, failures: &[LoadError], rules: &Rules) {
    let errors = failures.iter().flat_map(LoadError::diagnostics);
    let skips =
        skills.iter().flat_map(Skill::warnings).filter(|warning| rules.should_warn(warning));
    errors.chain(skips).for_each(|diagnostic| terminal::err(draw(diagnostic)));
}
