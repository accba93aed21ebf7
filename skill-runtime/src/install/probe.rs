//! Inspecting a skill's folder, without following symlinks.

use std::io::ErrorKind;
use std::path::Path;

use embed_skill_format::data::path::with_slashes;
use walkdir::WalkDir;

use super::receipt::{Receipt, digest_of};
use crate::WriteError;
use crate::disk::{At, inside};

/// What is at the path of a skill's folder.
pub(super) enum FolderState {
    /// Nothing, or an empty folder.
    Free,
    /// A file or a symlink.
    NotAFolder,
    NoReceipt,
    Installed(Receipt),
}

pub(super) fn probe_folder(folder: &Path) -> Result<FolderState, WriteError> {
    let found = match folder.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(FolderState::Free),
        found => found.at(folder)?,
    };
    Ok(match found.is_dir().then(|| Receipt::read(folder)) {
        None => FolderState::NotAFolder,
        Some(Some(receipt)) => FolderState::Installed(receipt),
        Some(None) if folder.read_dir().at(folder)?.next().is_none() => FolderState::Free,
        Some(None) => FolderState::NoReceipt,
    })
}

/// What is at the path of one file.
pub(super) enum Found {
    Nothing,
    /// A regular file with this digest.
    File(String),
    /// The paths that block the file: a symlink, a file where a parent folder should be, or the
    /// files of a folder that is at the file's path.
    Blocked(Vec<String>),
}

/// Checks `path` one component at a time, so that no symlink is followed and the file system's own
/// case sensitivity applies.
pub(super) fn probe(folder: &Path, path: &str) -> Result<Found, WriteError> {
    for prefix in path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]) {
        let on_disk = inside(folder, prefix)?;
        let metadata = match on_disk.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
            found => found.at(&on_disk)?,
        };
        if metadata.is_file() && prefix == path {
            return digest_of(&on_disk).map(Found::File).at(&on_disk);
        } else if !metadata.is_dir() {
            return Ok(Found::Blocked(vec![prefix.to_owned()]));
        }
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(inside(folder, path)?) {
        let entry = entry.at(folder)?;
        if let (false, Ok(relative)) =
            (entry.file_type().is_dir(), entry.path().strip_prefix(folder))
        {
            files.push(with_slashes(relative));
        }
    }
    Ok(Found::Blocked(files))
}
