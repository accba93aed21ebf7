//! Paths and modes that are safe to write.

use std::fs::{self, DirBuilder, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use embed_skill_format::data::RESERVED_PREFIX;
use embed_skill_format::data::path::is_windows_name;

use super::{At, WriteError};

/// Who may access a new folder.
#[derive(Clone, Copy)]
pub(crate) enum Privacy {
    Private,
    /// The default permissions, as limited by the umask.
    Usual,
}

/// Creates `path` and its parents. On Windows, `privacy` is ignored and permissions are inherited.
pub(crate) fn create_folders(path: &Path, privacy: Privacy) -> io::Result<()> {
    let mode = match privacy {
        Privacy::Private => 0o700,
        Privacy::Usual => 0o777,
    };
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, mode);
    #[cfg(not(unix))]
    let _ = mode;
    builder.recursive(true).create(path)
}

/// Joins a skill's name or a resource's path to `root`. Fails if the result would escape `root` or
/// is not a valid path on this platform.
pub(crate) fn inside(root: &Path, relative: &str) -> Result<PathBuf, WriteError> {
    let mut path = root.to_owned();
    for name in relative.split('/') {
        // On Windows, `..\a` and `C:a` are more than one component.
        let is_name = Path::new(name).components().eq([Component::Normal(name.as_ref())]);
        if !is_name || (cfg!(windows) && !is_windows_name(name)) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!("{relative:?} cannot be a path here"),
            ))
            .at(root);
        }
        path.push(name);
    }
    Ok(path)
}

/// Where the skill `name` goes in `folder`.
pub(crate) fn skill_folder(folder: &Path, name: &str) -> Result<PathBuf, WriteError> {
    if name.starts_with(RESERVED_PREFIX) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            format!("the name {name:?} is reserved"),
        ))
        .at(folder);
    }
    inside(folder, name)
}

/// Removes a symlink. On Windows, one that points to a folder must be removed as a folder.
pub(crate) fn remove_link(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| fs::remove_dir(path))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether a file has a mode that [`StagingDir::write`](super::StagingDir::write) could have given
/// it.
#[cfg(unix)]
pub(crate) fn has_mode(metadata: &Metadata, is_executable: bool) -> bool {
    let mode = std::os::unix::fs::MetadataExt::mode(metadata);
    (mode & 0o100 != 0) == is_executable && mode & 0o6022 == 0
}

#[cfg(not(unix))]
pub(crate) fn has_mode(_: &Metadata, _: bool) -> bool {
    true
}
