//! Paths and modes that are safe to write.

use std::fs::{self, FileType, Permissions};
use std::io;
use std::path::{Component, Path, PathBuf};

use embed_skill_format::data::RESERVED_PREFIX;
use embed_skill_format::data::path::is_windows_name;

use super::{At, WriteError};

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

/// Everything under `folder`, each folder before its contents. Symlinks are not followed.
pub(crate) fn descendants(folder: &Path) -> io::Result<Vec<(PathBuf, FileType)>> {
    let (mut found, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            pending.extend(kind.is_dir().then(|| path.clone()));
            found.push((path, kind));
        }
    }
    Ok(found)
}

/// The root of the repository that contains the absolute `path`.
pub(crate) fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|folder| [".git", ".jj", ".hg"].iter().any(|name| folder.join(name).exists()))
}

/// Canonicalises `path`, which need not exist. Even dangling symlinks are followed.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    fn resolve(path: &Path, links_left: u8) -> PathBuf {
        match (path.canonicalize(), path.parent(), path.file_name()) {
            (Ok(real), ..) => real,
            (_, Some(parent), Some(name)) => match path.read_link() {
                Ok(target) if links_left > 0 => resolve(&parent.join(target), links_left - 1),
                _ => resolve(parent, links_left).join(name),
            },
            _ => path.to_owned(),
        }
    }
    resolve(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), 8)
}

/// Whether a file has a mode that [`StagingDir::write`](super::StagingDir::write) could have given
/// it.
#[cfg(unix)]
pub(crate) fn has_mode(permissions: &Permissions, is_executable: bool) -> bool {
    let mode = std::os::unix::fs::PermissionsExt::mode(permissions);
    (mode & 0o100 != 0) == is_executable && mode & 0o6022 == 0
}

#[cfg(not(unix))]
pub(crate) fn has_mode(_: &Permissions, _: bool) -> bool {
    true
}
