//! A cache of extracted skills that many processes and many versions can share.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::Skill;
use crate::disk::{At, WriteError};
use crate::disk::{Privacy, StagingDir, create_folders, has_mode, hex, skill_folder};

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

    /// Gives a real folder with exactly this skill's files and modes: `cache/DIGEST/NAME`, as an absolute path.
    ///
    /// The folder is private to the user, and appears whole or not at all. Each call compares it
    /// with the skill, byte for byte, and replaces it if anything was changed, added or removed.
    /// So do not keep your own files in it. The copies of other versions are never touched.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or another user owns it.
    pub fn extract_in(&self, cache: impl AsRef<Path>) -> Result<PathBuf, WriteError> {
        let cache = cache.as_ref();
        let slot = std::path::absolute(cache).at(cache)?.join(self.address());
        let folder = skill_folder(&slot, self.name())?;
        claim(&slot).at(&slot)?;
        if self.is_copied_at(&folder) {
            return Ok(folder);
        }
        let staging = StagingDir::open(&slot, Privacy::Private)?;
        // Another process may have done it while this one waited.
        if !self.is_copied_at(&folder) {
            staging.write_all(self.resources(), crate::Resource::bytes)?;
            staging.replace(&folder)?;
        }
        Ok(folder)
    }

    /// A digest of all that goes on disk, and of the user, so that users can share a cache folder.
    fn address(&self) -> String {
        let mut digest = Sha256::new();
        #[cfg(unix)]
        digest.update(rustix::process::geteuid().as_raw().to_le_bytes());
        for file in self.resources() {
            digest.update(format!("{}\0{}\0{}\0", file.path(), file.is_executable(), file.size()));
            digest.update(file.bytes());
        }
        hex(&digest.finalize()[..16])
    }

    fn is_copied_at(&self, folder: &Path) -> bool {
        let mut found = 0;
        let matches = |entry: Result<walkdir::DirEntry, walkdir::Error>| -> Option<bool> {
            let entry = entry.ok()?;
            if entry.file_type().is_dir() {
                return Some(true);
            }
            let names: Option<Vec<&str>> =
                entry.path().strip_prefix(folder).ok()?.iter().map(|name| name.to_str()).collect();
            let resource = &self.resources()
                [embed_skill_format::data::path::find(self.resources(), &names?.join("/")).ok()?];
            let metadata = entry.path().symlink_metadata().ok()?;
            found += 1;
            let is_alike = metadata.is_file()
                && metadata.len() == resource.size() as u64
                && has_mode(&metadata, resource.is_executable());
            Some(is_alike && fs::read(entry.path()).ok()? == resource.bytes())
        };
        let all_match = WalkDir::new(folder)
            .follow_root_links(false)
            .into_iter()
            .map(matches)
            .all(|is_same| is_same == Some(true));
        all_match && found == self.resources().len()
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
