//! Who installed a skill, and from where.

use std::path::Path;

use embed_skill_format::data::Embedding;
use embed_skill_format::data::path::with_slashes;
use serde::{Deserialize, Serialize};

use super::agents::{real_path, repository_root};
use super::receipt::digest;
use crate::{Origin, Skill};

/// The owner that a command records for skills that no package embedded. Unrelated skills share it,
/// so it does not identify a publisher.
pub(crate) const COMMAND_OWNER: &str = "embed-skill";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Publisher {
    pub(super) owner: Option<String>,
    /// The version of the package that embedded the skill.
    pub(super) owner_version: Option<String>,
    /// The macro call or the folder that the skill came from. It is never an absolute path, because
    /// receipts get committed to repositories. Version 1 receipts have no source.
    pub(super) source: Option<String>,
}

impl Publisher {
    /// The publisher of `skill` when installed in `directory`. `owner` overrides the package name.
    pub(super) fn of(skill: &Skill, owner: Option<&str>, directory: &Path) -> Self {
        let source = match skill.origin() {
            Origin::Embedded(call) => return Self::of_call(call, owner),
            Origin::Folder(path) | Origin::Archive(path) => path_source(path, directory),
            _ => "code".to_owned(),
        };
        Self { owner: owner.map(str::to_owned), owner_version: None, source: Some(source) }
    }

    pub(super) fn of_call(call: &Embedding, owner: Option<&str>) -> Self {
        let is_absolute = call.path.starts_with(['/', '\\']) || Path::new(call.path).is_absolute();
        let path = if is_absolute {
            short_digest(call.path.as_bytes())
        } else {
            call.path.trim_start_matches("./").trim_end_matches('/').to_owned()
        };
        let without = if call.exclude.is_empty() {
            String::new()
        } else {
            format!(" without {}", call.exclude.join(" "))
        };
        Self {
            owner: owner.or(call.package).map(str::to_owned),
            owner_version: call.version.map(str::to_owned),
            source: Some(format!("embedded:{path}{without}")),
        }
    }

    /// Whether a macro may have embedded the skill. True for version 1 receipts, which do not say.
    pub(super) fn may_be_embedded(&self) -> bool {
        self.source.as_ref().is_none_or(|source| source.starts_with("embedded:"))
    }

    pub(super) fn has_other_owner_than(&self, other: &Self) -> bool {
        self.owner.as_ref().zip(other.owner.as_ref()).is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// Whether `other` may replace what this publisher installed. A program may replace any of its
    /// own skills. If no program owns the skill, the sources must match.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let is_one_program = self.owner == other.owner
            && self.owner.as_deref().is_some_and(|owner| owner != COMMAND_OWNER);
        !self.has_other_owner_than(other)
            && (is_one_program || self.source.is_none() || self.source == other.source)
    }

    /// Whether both are the same macro call, in any version of its package.
    pub(super) fn is_same_set_as(&self, other: &Self) -> bool {
        (&self.owner, &self.source) == (&other.owner, &other.source)
    }

    pub(super) fn is_newer_than(&self, other: &Self) -> bool {
        let version =
            |publisher: &Self| semver::Version::parse(publisher.owner_version.as_ref()?).ok();
        version(self)
            .zip(version(other))
            .is_some_and(|(ours, theirs)| ours.cmp_precedence(&theirs).is_gt())
    }
}

/// The `source` for a skill loaded from `path`. If `directory` is in the same repository, it is
/// relative to the repository's root, and so valid in every clone. Otherwise it is a digest of the
/// canonical path.
fn path_source(path: &Path, directory: &Path) -> String {
    let (path, directory) = (real_path(path), real_path(directory));
    match repository_root(&directory).and_then(|root| path.strip_prefix(root).ok()) {
        Some(relative) => format!("repository:{}", with_slashes(relative)),
        None => format!("path:{}", short_digest(path.as_os_str().as_encoded_bytes())),
    }
}

fn short_digest(bytes: &[u8]) -> String {
    digest(bytes)[..16].to_owned()
}

/// The macro call that `skill` came from.
pub(super) fn call_of(skill: &Skill) -> Option<&'static Embedding> {
    if let Origin::Embedded(call) = skill.origin() { Some(call) } else { None }
}

/// The distinct macro calls that `skills` came from.
pub(super) fn calls<'a>(skills: impl Iterator<Item = &'a Skill>) -> Vec<&'static Embedding> {
    let mut calls: Vec<&'static Embedding> = Vec::new();
    for call in skills.filter_map(call_of) {
        if !calls.iter().any(|known| std::ptr::eq(*known, call)) {
            calls.push(call);
        }
    }
    calls
}

/// The package that ships `skills`. An override that is installed with them has the same owner.
pub(crate) fn package_of<'a>(skills: impl IntoIterator<Item = &'a Skill>) -> Option<&'static str> {
    skills.into_iter().find_map(|skill| call_of(skill)?.package)
}
