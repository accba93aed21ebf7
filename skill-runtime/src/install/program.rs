//! The program that installs skills, and the publisher that it records for each.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use embed_skill_format::data::path::with_slashes;

use crate::disk::{real_path, repository_root};
use crate::receipt::publisher::{CODE, Publisher, REPOSITORY, call_source, path_source};
use crate::{Embedding, Origin, Skill};

/// What a program has said about itself. The rest comes from the skills and the executable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub(crate) owner: Option<String>,
    pub(crate) version: Option<String>,
    /// The package that embedded some of the skills. It owns the others too, so that an override
    /// has the same owner as the built-in skill that it shadows.
    pub(crate) package: Option<&'static str>,
    /// The folder that was searched for the skills.
    pub(crate) root: Option<PathBuf>,
}

impl Program {
    /// The publisher of `skill` when it is installed in `directory`, without a build time.
    pub(crate) fn publisher(&self, skill: &Skill, directory: &Path) -> Publisher {
        let mut publisher = self.publisher_of_call(call_of(skill));
        if let Origin::Folder(path) | Origin::Archive(path) = skill.origin() {
            let (source, unresolved) = (source_of(path, directory), path_source(path));
            let in_set = self.root.as_ref().and_then(|root| path.strip_prefix(root).ok());
            publisher.owner = self.owner.as_deref().or(self.package).map(str::to_owned);
            publisher.source_alias =
                (source != unresolved && !source.starts_with(REPOSITORY)).then_some(unresolved);
            publisher.path_in_set =
                in_set.map(with_slashes).filter(|path| !path.is_empty() && path != skill.name());
            publisher.source = Some(source);
        }
        publisher
    }

    /// The publisher of the skills that `call` embedded or, for `None`, of those built in code.
    pub(crate) fn publisher_of_call(&self, call: Option<&Embedding>) -> Publisher {
        let package = call.and_then(|call| call.package);
        let owner = self.owner.as_deref().or(package).or(self.package).or_else(executable_name);
        Publisher {
            owner: owner.map(str::to_owned),
            version: self
                .version
                .as_deref()
                .or(call.and_then(|call| call.version))
                .map(str::to_owned),
            package: package.filter(|_| package != owner).map(str::to_owned),
            source: Some(call.map_or_else(|| CODE.to_owned(), call_source)),
            ..Publisher::default()
        }
    }
}

impl Publisher {
    /// Adds the executable's build time, if the skill is part of the program.
    pub(crate) fn with_build_time(self) -> Self {
        Self { built: (!self.is_from_path()).then(build_time).flatten(), ..self }
    }
}

/// The `source` for a skill loaded from `path`. If `directory` is in the same repository, it is
/// relative to the repository's root, and so valid in every clone.
pub(crate) fn source_of(path: &Path, directory: &Path) -> String {
    let (path, directory) = (real_path(path), real_path(directory));
    match repository_root(&directory).and_then(|root| path.strip_prefix(root).ok()) {
        Some(relative) => format!("{REPOSITORY}{}", with_slashes(relative)),
        None => path_source(&path),
    }
}

/// The macro call that `skill` came from.
pub(crate) fn call_of(skill: &Skill) -> Option<&'static Embedding> {
    if let Origin::Embedded(call) = skill.origin() { Some(call) } else { None }
}

/// The first package that embedded one of `skills`.
pub(crate) fn package_of(skills: &mut dyn Iterator<Item = &Skill>) -> Option<&'static str> {
    skills.filter_map(call_of).find_map(|call| call.package)
}

fn executable_name<'a>() -> Option<&'a str> {
    static NAME: LazyLock<Option<String>> = LazyLock::new(|| {
        let name = std::env::current_exe().ok()?.file_name()?.to_string_lossy().into_owned();
        // Linux adds " (deleted)" once a program has replaced its own executable.
        Some(name.trim_end_matches(" (deleted)").trim_end_matches(".exe").to_owned())
    });
    NAME.as_deref()
}

/// When the executable was written. A time from the macros would make builds irreproducible.
fn build_time() -> Option<u64> {
    /// Nix and some archives set every file's time to 1970 or 1980.
    const YEAR_2001: Duration = Duration::from_secs(1_000_000_000);
    // An executable that was replaced while it ran is older than any other.
    let Ok(found) = std::env::current_exe().ok()?.metadata() else { return Some(0) };
    let mut times = [found.modified(), found.created()].into_iter().flatten();
    let tomorrow = SystemTime::now() + Duration::from_secs(24 * 60 * 60);
    let plausible = |time: SystemTime| {
        time.duration_since(SystemTime::UNIX_EPOCH)
            .ok()
            .filter(|since| *since > YEAR_2001 && time < tomorrow)
    };
    times.find_map(plausible).map(|since| since.as_millis() as u64)
}
