//! Where a skill came from.

use std::path::PathBuf;

/// Where a skill came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A macro baked it into the program.
    Embedded(&'static Embedding),
    /// It was loaded from this folder. The path is absolute, and its links are not resolved.
    Folder(PathBuf),
    /// It was loaded from this `.skill` or `.zip` file. The path is absolute.
    Archive(PathBuf),
    /// The program gave its files: to the builder, `load_files`, `from_include_dir` or serde.
    Code,
}

/// The call of `embed_skill!` or `embed_skills!` that embedded a skill.
#[derive(Debug, PartialEq, Eq)]
pub struct Embedding {
    #[doc(hidden)]
    pub package: Option<&'static str>,
    #[doc(hidden)]
    pub version: Option<&'static str>,
    #[doc(hidden)]
    pub path: &'static str,
    /// The `exclude` globs. Two calls on one folder can differ in these, and so in their skills.
    #[doc(hidden)]
    pub exclude: &'static [&'static str],
    /// The names of the call's skills, with `/` between them.
    #[doc(hidden)]
    pub names: &'static str,
}

impl Embedding {
    /// The Cargo package that contains the macro call. `None` if Cargo did not build it.
    pub fn package(&self) -> Option<&'static str> {
        self.package
    }

    /// That package's version.
    pub fn version(&self) -> Option<&'static str> {
        self.version
    }

    /// The path in the call, as it was written.
    pub fn path(&self) -> &'static str {
        self.path
    }
}
