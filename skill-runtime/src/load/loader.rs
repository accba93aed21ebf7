//! Loading with options.

use std::io::ErrorKind;
use std::path::Path;

use embed_skill_format::{Limit, Options, Purpose, Reader};

use super::error::outcome;
use super::memory::MemoryTree;
use super::{Disk, LoadError, Report, SkillFile, Strings};
use crate::{Skill, SkillSet};

/// Loads skills from disk, with the options that the macros take.
///
/// ```
/// use embed_skill::Loader;
///
/// let loader = Loader::new().lenient().deny(["name-mismatch"]).exclude(["evals/**"]);
///
/// let skill = loader.load("doc-skills/greeter")?;
/// let found = loader.discover("doc-skills")?;
/// assert_eq!(found.skills.get("greeter"), Some(&skill));
/// # Ok::<(), embed_skill::LoadError>(())
/// ```
///
/// An unknown code or a malformed glob is an `invalid-option` error when the loader is used.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    pub(super) options: Options,
}

/// What [`Loader::discover`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Discovery {
    /// The skills that loaded.
    pub skills: SkillSet,
    /// One error for each skill that failed to load, sorted by path.
    pub failures: Vec<LoadError>,
    /// The names that different skills share, sorted. None of those skills is loaded.
    pub duplicate_names: Vec<String>,
}

macro_rules! limits {
    ($($name:ident $default:literal $meaning:literal,)*) => {$(
        #[doc = concat!("Limits ", $meaning, ". The default is ", stringify!($default), ".")]
        pub fn $name(mut self, limit: u64) -> Self {
            self.options.limits.$name = limit;
            self
        }
    )*};
}

impl Loader {
    /// A loader with the default, strict rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Accepts the problems that most agents tolerate. They are listed in [`Skill::warnings`].
    pub fn lenient(mut self) -> Self {
        self.options.lenient = true;
        self
    }

    /// Accepts the problems with these codes. They are listed in [`Skill::warnings`].
    pub fn allow(mut self, codes: impl Into<Strings>) -> Self {
        self.options.allow.extend(codes.into().0);
        self
    }

    /// Treats the problems with these codes as errors, despite `lenient` and `allow`.
    pub fn deny(mut self, codes: impl Into<Strings>) -> Self {
        self.options.deny.extend(codes.into().0);
        self
    }

    /// Leaves out the files that match these globs. A glob without a `/` matches at any depth.
    pub fn exclude(mut self, globs: impl Into<Strings>) -> Self {
        self.options.exclude.extend(globs.into().0);
        self
    }

    /// Keeps matching files that are left out by default: cache, editor, version-control and
    /// git-ignored files. A secret is kept only if the last part of the glob names it.
    pub fn include(mut self, globs: impl Into<Strings>) -> Self {
        self.options.include.extend(globs.into().0);
        self
    }

    /// Also accepts one agent's own frontmatter fields, and checks their types. The only dialect is
    /// `claude-code`.
    pub fn dialect(mut self, name: impl Into<String>) -> Self {
        self.options.dialect = Some(name.into());
        self
    }

    /// Also accepts these frontmatter fields, with any value. They appear in [`Skill::meta`].
    pub fn fields(mut self, names: impl Into<Strings>) -> Self {
        self.options.fields.extend(names.into().0);
        self
    }

    /// Follows symlinks inside a skill, wherever they lead. Bazel and Nix trees need this.
    pub fn follow_links(mut self) -> Self {
        self.options.follow_links = true;
        self
    }

    /// Looks for tokens in Markdown and scripts, as the macros do. Use it for skills that you are
    /// about to pack or install.
    ///
    /// A known service's token is then a `possible-secret` error, unless `lenient` or `allow` accepts
    /// it. Other findings are listed in [`Skill::warnings`].
    pub fn check_tokens(mut self) -> Self {
        self.options.check_tokens = true;
        self
    }

    embed_skill_format::with_limits!(limits);

    /// Sets one of [`Limit::ALL`].
    pub fn limit(mut self, limit: &Limit, value: u64) -> Self {
        self.options.limits.set(limit, value);
        self
    }

    /// Loads the skill in `directory`. With the `zip` feature, that may be a `.skill` or `.zip`
    /// file.
    ///
    /// # Errors
    ///
    /// If the folder is not a valid skill. The error lists every problem.
    pub fn load(&self, directory: impl AsRef<Path>) -> Result<Skill, LoadError> {
        let directory = directory.as_ref();
        outcome(self.reader(Purpose::Load, directory)?.read(
            &Disk,
            directory,
            &directory.to_string_lossy(),
        ))
    }

    /// Loads the skill in `directory`, or returns `fallback` if nothing exists at that path.
    ///
    /// # Errors
    ///
    /// If the path exists but is not a valid skill. A dangling symlink counts as existing.
    pub fn load_or(
        &self,
        directory: impl AsRef<Path>,
        fallback: &Skill,
    ) -> Result<Skill, LoadError> {
        let directory = directory.as_ref();
        self.reader(Purpose::Load, directory)?;
        if is_absent(directory) { Ok(fallback.clone()) } else { self.load(directory) }
    }

    /// Loads every skill under `root`, by the same search as `embed_skills!`, on all cores.
    ///
    /// It searches nested and symlinked folders, but not the insides of skills, nor cache, editor
    /// or version-control folders. Identical copies count as one skill. If two different skills
    /// share a name, both fail. A missing `root` gives an empty result.
    ///
    /// # Errors
    ///
    /// Only if `root` itself cannot be searched. An invalid skill is listed in
    /// [`failures`](Discovery::failures), and does not stop the others from loading.
    pub fn discover(&self, root: impl AsRef<Path>) -> Result<Discovery, LoadError> {
        let root = root.as_ref();
        let reader = self.reader(Purpose::Load, root)?;
        if is_absent(root) {
            return Ok(Discovery::default());
        }
        let (mut skills, mut failures, mut duplicate_names) = (Vec::new(), Vec::new(), Vec::new());
        for reading in reader.search(&Disk, root, &root.to_string_lossy()) {
            let is_unopened_root = reading.directory == root
                && reading.main_file.is_empty()
                && reading.cause.is_some();
            duplicate_names.extend(reading.duplicate_name.clone());
            match outcome(reading) {
                Ok(skill) => skills.push(skill),
                Err(error) if is_unopened_root => return Err(error),
                Err(error) => failures.push(error),
            }
        }
        embed_skill_format::sort_by(&mut duplicate_names, &Ord::cmp);
        duplicate_names.dedup();
        Ok(Discovery { skills: skills.into_iter().collect(), failures, duplicate_names })
    }

    /// Validates the skill at `path`, or each skill under it, and reports the errors, warnings and
    /// advice that the macros would.
    ///
    /// If no skill is found, the result is one failed report.
    ///
    /// # Errors
    ///
    /// Only if an option is invalid.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<Vec<Report>, LoadError> {
        let path = path.as_ref();
        let readings =
            self.reader(Purpose::Check, path)?.search_some(&Disk, path, &path.to_string_lossy());
        Ok(readings.into_iter().map(Report::new).collect())
    }

    /// Loads a skill from files in memory, under the same rules as a folder.
    ///
    /// The skill's name is not compared with a folder's, and its `skill_source` is `files:`.
    ///
    /// ```
    /// use embed_skill::Loader;
    ///
    /// let skill = Loader::new().load_files([
    ///     ("SKILL.md", "---\nname: clock\ndescription: Tells the time.\n---\nRun `now`.", 0o644),
    ///     ("now", "date", 0o755),
    /// ])?;
    ///
    /// assert!(skill.resource("now")?.is_executable());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the files are not a valid skill. The error lists every problem.
    pub fn load_files(
        &self,
        files: impl IntoIterator<Item = impl Into<SkillFile>>,
    ) -> Result<Skill, LoadError> {
        self.load_memory(files.into_iter().map(Into::into).collect(), "", "files:")
    }

    /// The skill's name must match `folder`, unless that is empty. `label` becomes `skill_source`.
    pub(super) fn load_memory(
        &self,
        files: Vec<SkillFile>,
        folder: &str,
        label: &str,
    ) -> Result<Skill, LoadError> {
        let reader = self.reader(Purpose::Load, Path::new(label))?;
        outcome(match MemoryTree::new(files) {
            Ok(tree) => reader.read(&tree, Path::new(folder), label),
            Err(fault) => reader.refuse(fault, Path::new(folder), label),
        })
    }

    fn reader(&self, purpose: Purpose, path: &Path) -> Result<Reader, LoadError> {
        Reader::new(&self.options, purpose, &path.to_string_lossy())
            .map_err(|diagnostic| LoadError::new(path.to_owned(), vec![*diagnostic], None))
    }
}

/// Whether nothing exists at `path`. False if `path` or an ancestor is a dangling symlink.
fn is_absent(path: &Path) -> bool {
    // `components` drops a trailing `/`, which would make the system follow a symlink.
    let is_missing = |path: &Path| {
        path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
    };
    let path = path.components().as_path();
    is_missing(path) && path.ancestors().find(|above| !is_missing(above)).is_none_or(Path::exists)
}
