//! Who installed a skill and from where, and whose copy may replace whose.

use std::cmp::Ordering;
use std::path::Path;

use super::digest::digest;
use super::version;
use crate::Embedding;

/// The `source` of a skill that the program built at run time.
pub(crate) const CODE: &str = "code";
/// The `source` of a skill that version 1 of the `embed-skill` command installed from some folder.
pub(super) const UNKNOWN_PATH: &str = "path:";
/// The prefix of a `source` that is a path from the root of the destination's repository.
pub(crate) const REPOSITORY: &str = "repository:";

/// No field is an absolute path, because receipts get committed to repositories.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Publisher {
    /// The program. A skill from a folder may have none, and is then known by its `source`.
    pub(crate) owner: Option<String>,
    /// The program's version.
    pub(crate) version: Option<String>,
    /// The Cargo package that embedded the skill, if that is not the `owner`.
    pub(crate) package: Option<String>,
    /// When the program's executable was written, in milliseconds since 1970.
    pub(crate) built: Option<u64>,
    /// The macro call or the folder that the skill came from, or [`CODE`]. Version 1 has none.
    pub(crate) source: Option<String>,
    /// The [`path_source`] of the folder as it was given, if that path leads through a symlink.
    pub(crate) source_alias: Option<String>,
    /// The folder's path in the folder that was searched for skills, unless that is just its name.
    pub(crate) path_in_set: Option<String>,
    /// For a skill built in code, another skill of its set.
    pub(crate) sibling: Option<String>,
}

impl Publisher {
    pub(crate) fn is_embedded(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.starts_with("embedded:"))
    }

    /// Whether the skill was loaded from a folder or an archive, and so is not part of a program.
    pub(crate) fn is_from_path(&self) -> bool {
        !self.is_embedded() && self.source.as_ref().is_some_and(|source| source != CODE)
    }

    /// The Cargo package that embedded the skill, if one did.
    #[cfg(feature = "load")]
    pub(crate) fn package(&self) -> Option<&str> {
        self.package.as_ref().or(self.owner.as_ref()).map(String::as_str)
    }

    /// Whether this publisher may replace or remove the copy that `installed` published. A program
    /// may do so with any of its own skills. If no program owns the skill, the sources must match.
    pub(crate) fn owns(&self, installed: &Self) -> bool {
        let is_same_source = self.source == installed.source;
        match (&self.owner, &installed.owner) {
            (Some(ours), Some(theirs)) => ours == theirs,
            (None, Some(_)) => is_same_source,
            (None, None) if installed.source.as_deref() == Some(UNKNOWN_PATH) => true,
            (_, None) => is_same_source || installed.source.is_none(),
        }
    }

    /// Whether `installed` is this publisher, from before the program named an owner.
    pub(crate) fn is_former_self(&self, installed: &Self) -> bool {
        self.package.is_some() && self.package == installed.owner && self.source == installed.source
    }

    /// Whether an earlier release installed a skill built in code, without saying for which program.
    pub(crate) fn is_anonymous(&self) -> bool {
        self.owner.is_none() && self.source.as_deref() == Some(CODE)
    }

    /// Compares the versions or, if those do not decide, the ages of the executables.
    pub(crate) fn is_newer_than(&self, other: &Self) -> bool {
        match self.compare_versions(other) {
            Ordering::Equal => self.built.zip(other.built).is_some_and(|(a, b)| a > b),
            order => order.is_gt(),
        }
    }

    /// `Equal` also if the versions cannot be compared.
    pub(crate) fn compare_versions(&self, other: &Self) -> Ordering {
        let versions = self.version.as_ref().zip(other.version.as_ref());
        versions.and_then(|(a, b)| version::compare(a, b)).unwrap_or(Ordering::Equal)
    }
}

/// The `source` of the skills that `call` embedded.
pub(crate) fn call_source(call: &Embedding) -> String {
    let is_absolute = call.path.starts_with(['/', '\\']) || Path::new(call.path).is_absolute();
    let mut source = String::from("embedded:");
    match is_absolute {
        true => source += &digest(call.path.as_bytes())[..16],
        false => source += call.path.trim_start_matches("./").trim_end_matches('/'),
    }
    for (position, glob) in call.exclude.iter().enumerate() {
        source.extend([if position == 0 { " without " } else { " " }, glob]);
    }
    source
}

/// The `source` of a skill at the absolute `path`, outside the destination's repository.
pub(crate) fn path_source(path: &Path) -> String {
    format!("path:{}", &digest(path.components().as_path().as_os_str().as_encoded_bytes())[..16])
}
