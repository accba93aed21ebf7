//! From a path on the command line to skills.

use std::path::Path;

use embed_skill::{Discovery, Loader, Origin, Report, Skill, SkillSet};

use crate::args::Rules;
use crate::failure::Failure;
use crate::terminal::{self, draw, progress};

/// The skills that loaded, of which there is at least one.
pub(crate) struct Loaded {
    pub(crate) skills: SkillSet,
    /// Whether the path is itself a skill, rather than a folder of them.
    pub(crate) is_single: bool,
    pub(crate) had_failures: bool,
    pub(crate) duplicate_names: Vec<String>,
}

/// Editors and commit hooks name the SKILL.md, and mean its folder.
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
    loader.check(folder(path)).map_err(|error| Failure::misuse(&error))
}

/// Finds nothing if `path` cannot be searched. [`check`] says why.
pub(crate) fn discover(loader: &Loader, path: &Path) -> Discovery {
    let _progress = progress("loading");
    loader.discover(folder(path)).unwrap_or_default()
}

/// The absolute path of the folder that `skill` was loaded from.
pub(crate) fn source(skill: &Skill) -> Option<&Path> {
    match skill.origin() {
        Origin::Folder(folder) => Some(folder),
        _ => None,
    }
}

/// Loads what it can, and says on standard error what it could not.
pub(crate) fn load(path: &Path, rules: &Rules) -> Result<Loaded, Failure> {
    let loader = rules.loader();
    let found = discover(&loader, path);
    if found.skills.is_empty() {
        // A check explains every way of finding nothing.
        let reports = check(&loader, path)?;
        reports
            .iter()
            .flat_map(Report::diagnostics)
            .for_each(|diagnostic| terminal::err(draw(diagnostic)));
        return Err(Failure::Reported);
    }
    let errors = found.failures.iter().flat_map(|failure| failure.diagnostics());
    let skips = found.skills.iter().flat_map(|skill| skill.warnings());
    let skips = skips.filter(|warning| rules.should_warn(warning));
    errors.chain(skips).for_each(|diagnostic| terminal::err(draw(diagnostic)));

    let root = std::path::absolute(folder(path))?;
    let is_single = found.skills.len() == 1
        && found.skills.iter().all(|skill| source(skill).is_none_or(|folder| folder == root));
    Ok(Loaded {
        skills: found.skills,
        is_single,
        had_failures: !found.failures.is_empty(),
        duplicate_names: found.duplicate_names,
    })
}
