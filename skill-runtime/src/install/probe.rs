//! Looking at what is in a skill's folder, without following a link.

use std::io::ErrorKind;
use std::path::Path;

use walkdir::WalkDir;

use super::receipt::{Receipt, digest_of};
use crate::WriteError;
use crate::disk::{At, inside};

/// What is where a skill's folder goes.
pub(super) enum Place {
    /// Nothing, or an empty folder.
    Free,
    /// A file or a link.
    NoFolder,
    NoReceipt,
    Installed(Receipt),
}

pub(super) fn look(folder: &Path) -> Result<Place, WriteError> {
    let found = match folder.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Place::Free),
        found => found.at(folder)?,
    };
    Ok(match found.is_dir().then(|| Receipt::read(folder)) {
        None => Place::NoFolder,
        Some(Some(receipt)) => Place::Installed(receipt),
        Some(None) if folder.read_dir().at(folder)?.next().is_none() => Place::Free,
        Some(None) => Place::NoReceipt,
    })
}

/// What is at the path of one file.
pub(super) enum Found {
    Nothing,
    /// A regular file with this digest.
    File(String),
    /// The paths of what is in a file's way: a link, a file in a folder's place, or a folder's files.
    Blocked(Vec<String>),
}

/// Asks the file system name by name, so that no link is followed, and case counts as it does there.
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
            files.push(
                relative.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/"),
            );
        }
    }
    Ok(Found::Blocked(files))
}
