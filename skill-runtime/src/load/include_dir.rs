//! Skills that a program already bundles with `include_dir`.

use embed_skill_format::data::path::with_slashes;
use include_dir::Dir;

use crate::{LoadError, Loader, Skill, SkillFile};

impl Skill {
    /// Checks a skill that `include_dir!` has bundled, and copies it.
    ///
    /// `include_dir` keeps neither modes nor the name of its top folder. So only files that start
    /// with `#!` are executable, and the name is checked only if `dir` came from `get_dir`.
    ///
    /// ```
    /// use embed_skill::Skill;
    /// use include_dir::{Dir, include_dir};
    ///
    /// static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/doc-skills/greeter");
    ///
    /// assert_eq!(Skill::from_include_dir(&FILES)?.name(), "greeter");
    /// # Ok::<(), embed_skill::LoadError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `dir` is not a valid skill. The error lists every problem.
    pub fn from_include_dir(dir: &Dir<'_>) -> Result<Skill, LoadError> {
        Loader::new().load_include_dir(dir)
    }
}

impl Loader {
    /// [`Skill::from_include_dir`] with these options.
    ///
    /// # Errors
    ///
    /// If `dir` is not a valid skill. The error lists every problem.
    pub fn load_include_dir(&self, dir: &Dir<'_>) -> Result<Skill, LoadError> {
        let mut files = Vec::new();
        let mut folders = vec![dir];
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            files.extend(folder.files().map(|file| {
                let path = file.path().strip_prefix(dir.path()).unwrap_or(file.path());
                SkillFile::new(with_slashes(path), file.contents())
            }));
        }
        let label = format!("include_dir:{}", dir.path().display());
        let folder = dir.path().file_name().and_then(|name| name.to_str());
        self.load_memory(files, folder.unwrap_or_default(), &label)
    }
}
