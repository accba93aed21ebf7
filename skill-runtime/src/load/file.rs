//! A file that the caller has in memory.

use std::fmt;

/// A file for [`Loader::load_files`](crate::Loader::load_files).
///
/// It also converts from `(path, bytes)` and from `(path, bytes, mode)`.
#[derive(Clone)]
pub struct SkillFile {
    pub(super) path: String,
    pub(super) bytes: Vec<u8>,
    pub(super) mode: u32,
}

impl SkillFile {
    /// A file that is not executable. `path` is relative to the skill's folder, and uses `/`.
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), mode: 0o644 }
    }

    /// Sets the Unix mode, such as `0o755`. The skill keeps only whether the file is executable.
    #[must_use]
    pub fn mode(self, mode: u32) -> Self {
        Self { mode, ..self }
    }
}

impl<P: Into<String>, B: Into<Vec<u8>>> From<(P, B)> for SkillFile {
    fn from((path, bytes): (P, B)) -> Self {
        Self::new(path, bytes)
    }
}

impl<P: Into<String>, B: Into<Vec<u8>>> From<(P, B, u32)> for SkillFile {
    fn from((path, bytes, mode): (P, B, u32)) -> Self {
        Self::new(path, bytes).mode(mode)
    }
}

impl From<&crate::Resource> for SkillFile {
    fn from(resource: &crate::Resource) -> Self {
        let file = Self::new(resource.path(), resource.bytes());
        if resource.is_executable() { file.mode(0o755) } else { file }
    }
}

impl fmt::Debug for SkillFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SkillFile")
            .field("path", &self.path)
            .field("size", &self.bytes.len())
            .field("mode", &format_args!("{:#o}", self.mode))
            .finish()
    }
}
