//! Temporary folders of files.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub(crate) const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

/// A valid SKILL.md.
pub(crate) fn skill_md(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Sorts the post.\n---\nSort it by street.\n")
}

pub(crate) struct Tree {
    root: PathBuf,
    _cleanup: Option<TempDir>,
}

impl Tree {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { root: folder.path().to_owned(), _cleanup: Some(folder) }
    }

    /// A folder that another process removes.
    pub(crate) fn at(root: PathBuf) -> Self {
        Self { root, _cleanup: None }
    }

    /// Copies the files at the top of one folder to another.
    pub(crate) fn copy(&self, from: &str, to: &str) -> &Self {
        for entry in self.path(from).read_dir().unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), self.prepare(Path::new(to).join(entry.file_name()))).unwrap();
        }
        self
    }

    /// A tree with a valid skill in `demo`.
    pub(crate) fn demo() -> Self {
        let tree = Self::new();
        tree.skill("demo");
        tree
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    /// Adds a valid skill, named for its folder.
    pub(crate) fn skill(&self, folder: &str) -> &Self {
        self.write(format!("{folder}/SKILL.md"), skill_md(folder.rsplit('/').next().unwrap()))
    }

    pub(crate) fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.prepare(relative), contents).unwrap();
        self
    }

    pub(crate) fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, relative: impl AsRef<Path>, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.prepare(relative)).unwrap();
        self
    }

    #[cfg(unix)]
    pub(crate) fn chmod(&self, relative: impl AsRef<Path>, mode: u32) -> &Self {
        let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
        fs::set_permissions(self.path(relative), permissions).unwrap();
        self
    }

    fn prepare(&self, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}
