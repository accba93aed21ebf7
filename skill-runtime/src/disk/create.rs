//! Creating folders with the right mode and owner.

use std::fs::DirBuilder;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Who may access a new folder.
#[derive(Clone, Copy)]
pub(crate) enum Privacy {
    Private,
    /// The default permissions, as limited by the umask.
    Usual,
}

/// Creates `path` and its parents, if they are missing.
pub(crate) fn create_folders(path: &Path, privacy: Privacy) -> io::Result<()> {
    let missing = path.ancestors().take_while(|above| *above != Path::new("") && !above.is_dir());
    for folder in Vec::from_iter(missing).into_iter().rev() {
        match create_folder(folder, privacy) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => {}
            created => created.and_then(|()| inherit_owner(folder))?,
        }
    }
    Ok(())
}

/// Creates one folder. On Windows, `privacy` is ignored and permissions are inherited.
pub(crate) fn create_folder(path: &Path, privacy: Privacy) -> io::Result<()> {
    let mode = match privacy {
        Privacy::Private => 0o700,
        Privacy::Usual => 0o777,
    };
    #[cfg(unix)]
    return std::os::unix::fs::DirBuilderExt::mode(&mut DirBuilder::new(), mode).create(path);
    #[cfg(not(unix))]
    (mode, DirBuilder::new()).1.create(path)
}

/// If root has just created `path` in another user's folder, gives it to that user. Otherwise a run
/// under `sudo` would leave files in the user's home that the user cannot update or remove.
#[cfg(unix)]
pub(crate) fn inherit_owner(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, lchown};
    if path.symlink_metadata()?.uid() != 0 {
        return Ok(());
    }
    match path.with_file_name(".").metadata()? {
        parent if parent.uid() == 0 => {}
        // A container may deny root this right. The file is then the same as any other of root's.
        parent => drop(lchown(path, Some(parent.uid()), Some(parent.gid()))),
    }
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn inherit_owner(_: &Path) -> io::Result<()> {
    Ok(())
}
