//! A cache of extracted skills that many processes and many versions can share. Each skill is in a
//! "slot": a folder named for the digest of the skill's files.

mod cleanup;
mod repair;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::Skill;
use crate::disk::{
    At, Privacy, StagingDir, WriteError, create_folder, create_folders, skill_folder,
};
use crate::receipt::digest::hex;

impl Skill {
    /// Calls [`extract_in`](Self::extract_in) with `embed-skill` in the user's cache folder.
    ///
    /// # Errors
    ///
    /// If the user has no cache folder, or it cannot be written.
    pub fn extract(&self) -> Result<PathBuf, WriteError> {
        let no_cache_folder = || {
            io::Error::new(
                io::ErrorKind::NotFound,
                "the user has no cache folder: use `extract_in`",
            )
        };
        self.extract_in(
            dirs::cache_dir().ok_or_else(no_cache_folder).at(Path::new("~"))?.join("embed-skill"),
        )
    }

    /// Writes the skill's files, with their modes, to `cache/DIGEST/NAME`, and returns that
    /// folder's absolute path.
    ///
    /// The folder is private to the user, and is created atomically. Each call compares it with the
    /// skill byte for byte, and repairs the files that differ. Extra files are kept.
    ///
    /// Copies that have not been requested for 30 days are removed, unless files were saved there.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or another user owns it.
    pub fn extract_in(&self, cache: impl AsRef<Path>) -> Result<PathBuf, WriteError> {
        let cache = cache.as_ref();
        let slot = std::path::absolute(cache).at(cache)?.join(self.digest());
        let folder = skill_folder(&slot, self.name())?;
        ensure_private_folder(&slot).at(&slot)?;
        if cleanup::was_used_today(&slot) && repair::damaged(self, &folder).is_empty() {
            return Ok(folder);
        }
        let staging = match StagingDir::open(&slot, Privacy::Private) {
            // Another process's clean-up held the lock and removed the slot, so start again.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return self.extract_in(cache),
            staging => staging?,
        };
        match &repair::damaged(self, &folder)[..] {
            [] => cleanup::record_use(&slot).at(&slot)?,
            // A repair writes in the slot, which records the use too.
            damaged => repair::repair(damaged, &folder, &staging)?,
        }
        drop(staging);
        cleanup::remove_unused(cache);
        Ok(folder)
    }

    fn digest(&self) -> String {
        let mut digest = SlotDigest::new();
        self.resources()
            .iter()
            .for_each(|file| digest.add(file.path(), file.is_executable(), file.bytes()));
        digest.finish()
    }
}

/// A digest of a skill's paths, modes and contents, which names its slot. It includes the user ID,
/// so that users can share a cache folder.
struct SlotDigest(Sha256);

impl SlotDigest {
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

/// Ensures that `slot` is a folder, not a symlink, and that only this user can access it.
fn ensure_private_folder(slot: &Path) -> io::Result<()> {
    if slot.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        // This fails if another process has already replaced it. The result is checked below.
        let _ = fs::remove_file(slot);
    }
    if !slot.is_dir() {
        // If root creates the cache in a user's home, the cache is that user's and the slot root's.
        create_folders(slot.parent().unwrap_or(slot), Privacy::Private)?;
        create_folder(slot, Privacy::Private)
            .or_else(|error| if slot.is_dir() { Ok(()) } else { Err(error) })?;
    }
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
