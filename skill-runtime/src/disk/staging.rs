//! Locking a folder, staging files in it, and renaming them into place.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use embed_skill_format::data::RESERVED_PREFIX;
use fmutex::Guard;

use super::{At, Privacy, WriteError, create_folders, inherit_owner, inside};
use crate::Resource;

/// A temporary folder for staging files. It holds an exclusive lock on its parent folder.
///
/// It is removed on drop or, if the process is killed, by the next `StagingDir` in that parent.
/// Skill discovery skips it.
pub(crate) struct StagingDir {
    path: PathBuf,
    privacy: Privacy,
    /// The operating system releases the lock when the process ends, even if it is killed.
    _lock: Guard<'static>,
}

impl StagingDir {
    /// Waits for the lock on `folder`.
    pub(crate) fn open(folder: &Path, privacy: Privacy) -> Result<Self, WriteError> {
        let lock = lockable(folder).and_then(fmutex::lock_exclusive_path).at(folder)?;
        Self::locked(folder, privacy, lock)
    }

    /// Fails with `WouldBlock` if another process has the lock on `folder`.
    pub(crate) fn try_open(folder: &Path, privacy: Privacy) -> Result<Self, WriteError> {
        let lock = lockable(folder).and_then(fmutex::try_lock_exclusive_path).at(folder)?;
        Self::locked(folder, privacy, lock.ok_or(io::ErrorKind::WouldBlock).at(folder)?)
    }

    fn locked(folder: &Path, privacy: Privacy, lock: Guard<'static>) -> Result<Self, WriteError> {
        let prefix = format!("{RESERVED_PREFIX}-");
        for entry in fs::read_dir(folder).at(folder)?.flatten() {
            let is_stamp =
                |rest: &str| rest.len() == 16 && rest.bytes().all(|b| b.is_ascii_hexdigit());
            if entry.file_name().to_string_lossy().strip_prefix(&prefix).is_some_and(is_stamp) {
                // A leftover that cannot be removed is harmless: the new folder has another name.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(Self {
            path: folder.join(format!("{prefix}{:016x}", now.as_nanos())),
            privacy,
            _lock: lock,
        })
    }

    /// Where [`write`](Self::write) puts files.
    pub(crate) fn draft(&self) -> PathBuf {
        self.path.join("new")
    }

    /// Writes each of `resources` into the draft, with the contents that `bytes` gives for it.
    pub(crate) fn write_all<'a>(
        &self,
        resources: impl IntoIterator<Item = &'a Resource>,
        bytes: fn(&Resource) -> &[u8],
    ) -> Result<(), WriteError> {
        resources
            .into_iter()
            .try_for_each(|file| self.write(file.path(), bytes(file), file.is_executable()))
    }

    pub(crate) fn write(
        &self,
        path: &str,
        bytes: &[u8],
        is_executable: bool,
    ) -> Result<(), WriteError> {
        let path = inside(&self.draft(), path)?;
        let mut options = File::options();
        // `create_new` never follows a symlink.
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if is_executable { 0o755 } else { 0o644 },
        );
        #[cfg(not(unix))]
        let _ = is_executable;
        let created = options.open(&path).or_else(|error| match (error.kind(), path.parent()) {
            (io::ErrorKind::NotFound, Some(parent)) => {
                create_folders(parent, self.privacy).and_then(|()| options.open(&path))
            }
            (io::ErrorKind::AlreadyExists, _) => Err(io::Error::new(
                error.kind(),
                "another file's name differs from it only in case",
            )),
            _ => Err(error),
        });
        created.and_then(|mut file| file.write_all(bytes)).at(&path)?;
        match self.privacy {
            // A private folder belongs to the user of this process.
            Privacy::Private => Ok(()),
            Privacy::Usual => inherit_owner(&path).at(&path),
        }
    }

    /// Renames the draft to `target`, where it appears atomically. Whatever was there, even a
    /// symlink, is discarded.
    #[cfg(feature = "extract")]
    pub(crate) fn replace(&self, target: &Path) -> Result<(), WriteError> {
        if target.symlink_metadata().is_ok() {
            fs::rename(target, self.path.join("old")).at(target)?;
        }
        fs::rename(self.draft(), target).at(target)
    }

    /// Deletes everything that has been staged.
    pub(crate) fn clear(&self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}

impl Drop for StagingDir {
    fn drop(&mut self) {
        self.clear();
    }
}

/// The path to lock for `folder`. Only Unix can lock a folder, so other platforms get a lock file.
fn lockable(folder: &Path) -> io::Result<PathBuf> {
    if cfg!(unix) {
        return Ok(folder.to_owned());
    }
    let path = folder.join(format!("{RESERVED_PREFIX}.lock"));
    File::create_new(&path).or_else(|_| File::open(&path)).map(|_| path)
}
