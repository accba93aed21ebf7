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
    /// One error for each that did not, in the order of their paths.
    pub failures: Vec<LoadError>,
    /// The names that more than one skill has. The first by path is in `skills`.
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

    /// Lets pass the faults that most agents tolerate. They stay in [`Skill::warnings`].
    pub fn lenient(mut self) -> Self {
        self.options.lenient = true;
        self
    }

    /// Lets the faults with these codes pass. They stay in [`Skill::warnings`].
    pub fn allow(mut self, codes: impl Into<Strings>) -> Self {
        self.options.allow.extend(codes.into().0);
        self
    }

    /// Makes errors of the faults with these codes, whatever else is set.
    pub fn deny(mut self, codes: impl Into<Strings>) -> Self {
        self.options.deny.extend(codes.into().0);
        self
    }

    /// Leaves out what matches these globs. One without a `/` matches at any depth.
    pub fn exclude(mut self, globs: impl Into<Strings>) -> Self {
        self.options.exclude.extend(globs.into().0);
        self
    }

    /// Keeps the litter and the ignored files that match these globs, and the secrets that they name.
    pub fn include(mut self, globs: impl Into<Strings>) -> Self {
        self.options.include.extend(globs.into().0);
        self
    }

    /// Accepts the fields of one agent too, and checks their types. The one dialect is `claude-code`.
    pub fn dialect(mut self, name: impl Into<String>) -> Self {
        self.options.dialect = Some(name.into());
        self
    }

    /// Accepts these fields too, with any value. They are in [`Skill::meta`].
    pub fn fields(mut self, names: impl Into<Strings>) -> Self {
        self.options.fields.extend(names.into().0);
        self
    }

    /// Follows links inside a skill, wherever they lead. Bazel and Nix trees are made of links.
    pub fn follow_links(mut self) -> Self {
        self.options.follow_links = true;
        self
    }

    embed_skill_format::with_limits!(limits);

    /// Sets one of [`Limit::ALL`].
    pub fn limit(mut self, limit: &Limit, value: u64) -> Self {
        self.options.limits.set(limit, value);
        self
    }

    /// Loads the skill in `directory`. With the `zip` feature, that may be a `.skill` or `.zip` file.
    ///
    /// # Errors
    ///
    /// With every fault, if the folder is not a valid skill.
    pub fn load(&self, directory: impl AsRef<Path>) -> Result<Skill, LoadError> {
        let directory = directory.as_ref();
        outcome(self.reader(Purpose::Load, directory)?.read(
            &Disk,
            directory,
            &directory.to_string_lossy(),
        ))
    }

    /// Loads the skill in `directory`, or gives `fallback` if there is nothing at that path.
    ///
    /// # Errors
    ///
    /// If something is there but is not a valid skill, be it only a link to nothing.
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
    /// It looks into nested and linked folders, but not into skills or litter. Of two skills with
    /// one name, the first by path loads. An absent `root` has no skills.
    ///
    /// # Errors
    ///
    /// Only if `root` itself cannot be searched. A bad skill is one of the
    /// [`failures`](Discovery::failures), and hides no other.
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
        Ok(Discovery { skills: skills.into_iter().collect(), failures, duplicate_names })
    }

    /// The compiler's verdict and advice on the skill at `path`, or on each skill under it.
    ///
    /// Finding no skill gives one failed report.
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

    /// Loads a skill from files in memory, wherever they came from, under the rules for a folder.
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
    /// With every fault, if the files are not a valid skill.
    pub fn load_files(
        &self,
        files: impl IntoIterator<Item = impl Into<SkillFile>>,
    ) -> Result<Skill, LoadError> {
        self.load_memory(files.into_iter().map(Into::into).collect(), "", "files:")
    }

    /// `folder` is what the skill must be called, unless it is empty. `label` is its `skill_source`.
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

/// Whether there is nothing at `path`. A link to nothing, at it or on the way to it, is something.
fn is_absent(path: &Path) -> bool {
    // Going by components drops a final `/`, with which the system would follow a link.
    let is_missing = |path: &Path| {
        path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
    };
    let path = path.components().as_path();
    is_missing(path) && path.ancestors().find(|above| !is_missing(above)).is_none_or(Path::exists)
}
