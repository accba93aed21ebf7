//! A cache of extracted skills that many processes and many versions can share.

mod cleanup;
mod repair;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::Skill;
use crate::disk::{At, WriteError};
use crate::disk::{Privacy, StagingDir, create_folders, hex, skill_folder};

impl Skill {
    /// [`extract_in`](Self::extract_in) the `embed-skill` folder of the user's cache.
    ///
    /// # Errors
    ///
    /// If the user has no cache folder, or it cannot be written.
    pub fn extract(&self) -> Result<PathBuf, WriteError> {
        let homeless = || {
            io::Error::new(
                io::ErrorKind::NotFound,
                "the user has no cache folder: use `extract_in`",
            )
        };
        self.extract_in(
            dirs::cache_dir().ok_or_else(homeless).at(Path::new("~"))?.join("embed-skill"),
        )
    }

    /// Gives a real folder with this skill's files and modes: `cache/DIGEST/NAME`, as an absolute path.
    ///
    /// The folder is private to the user, and appears whole or not at all. Each call compares the
    /// skill's files with it, byte for byte, and mends those that differ. Other files stay.
    ///
    /// Copies that no call has asked for in 30 days are removed, unless something was saved in them.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or another user owns it.
    pub fn extract_in(&self, cache: impl AsRef<Path>) -> Result<PathBuf, WriteError> {
        let cache = cache.as_ref();
        let slot = std::path::absolute(cache).at(cache)?.join(self.address());
        let folder = skill_folder(&slot, self.name())?;
        claim(&slot).at(&slot)?;
        if cleanup::is_use_noted(&slot) && repair::damaged(self, &folder).is_empty() {
            return Ok(folder);
        }
        let staging = match StagingDir::open(&slot, Privacy::Private) {
            // A clean-up had the lock, and took the folder with it.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return self.extract_in(cache),
            staging => staging?,
        };
        match &repair::damaged(self, &folder)[..] {
            [] => cleanup::note_use(&slot).at(&slot)?,
            // Writing in the slot sets its time too.
            damaged => repair::mend(damaged, &folder, &staging)?,
        }
        drop(staging);
        cleanup::remove_unused(cache);
        Ok(folder)
    }

    fn address(&self) -> String {
        let mut address = Address::new();
        self.resources()
            .iter()
            .for_each(|file| address.add(file.path(), file.is_executable(), file.bytes()));
        address.finish()
    }
}

/// A digest of all that goes on disk, and of the user, so that users can share a cache folder.
struct Address(Sha256);

impl Address {
    fn new() -> Self {
        #[cfg(unix)]
        return Self(Sha256::new_with_prefix(rustix::process::geteuid().as_raw().to_le_bytes()));
        #[cfg(not(unix))]
        Self(Sha256::new())
    }

    /// Files must be added in the order of their paths.
    fn add(&mut self, path: &str, is_executable: bool, bytes: &[u8]) {
        self.0.update(format!("{path}\0{}\0{}\0", cfg!(unix) && is_executable, bytes.len()));
        self.0.update(bytes);
    }

    fn finish(self) -> String {
        hex(&self.0.finalize()[..16])
    }
}

/// Makes `slot` a real folder that only this user can enter.
fn claim(slot: &Path) -> io::Result<()> {
    if slot.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        // This fails if another process has mended it already. What is there is checked below.
        let _ = fs::remove_file(slot);
    }
    create_folders(slot, Privacy::Private)?;
    let metadata = slot.symlink_metadata()?;
    if !metadata.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        if metadata.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "another user owns it"));
        }
        if metadata.mode() & 0o777 != 0o700 {
            fs::set_permissions(slot, fs::Permissions::from_mode(0o700))?;
        }
    }
    Ok(())
}
