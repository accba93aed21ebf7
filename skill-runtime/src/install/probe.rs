//! Inspecting a skill's folder, without following symlinks.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use embed_skill_format::data::RECEIPT;
use embed_skill_format::data::path::with_slashes;

use crate::WriteError;
use crate::disk::{At, descendants, inside};
use crate::receipt::Receipt;
use crate::receipt::digest::{digests_of_checkouts, hex};

/// A larger file is compared only as it is, and not with other line endings.
const MAX_TEXT_BYTES: u64 = 64 << 20;

/// What is at the path of a skill's folder.
pub(crate) enum FolderState {
    /// Nothing, or an empty folder.
    Free,
    File,
    Link,
    DanglingLink,
    NoReceipt,
    /// A folder whose receipt [`Receipt::read`] does not accept.
    UnusableReceipt,
    Installed(Box<Receipt>),
}

pub(crate) fn probe_folder(folder: &Path) -> Result<FolderState, WriteError> {
    let found = match folder.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(FolderState::Free),
        found => found.at(folder)?,
    };
    Ok(match found.is_dir().then(|| Receipt::read(folder)) {
        None if !found.is_symlink() => FolderState::File,
        None if folder.exists() => FolderState::Link,
        None => FolderState::DanglingLink,
        Some(Some(receipt)) => FolderState::Installed(receipt.into()),
        Some(None) if folder.read_dir().at(folder)?.next().is_none() => FolderState::Free,
        Some(None) if folder.join(RECEIPT).exists() => FolderState::UnusableReceipt,
        Some(None) => FolderState::NoReceipt,
    })
}

/// What is at the path of one file.
pub(super) enum Found {
    Nothing,
    /// A regular file, with its digest and its permissions.
    File(String, Permissions),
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
            return Ok(Found::File(digest_of(&on_disk).at(&on_disk)?, metadata.permissions()));
        } else if !metadata.is_dir() {
            return Ok(Found::Blocked(vec![prefix.to_owned()]));
        }
    }
    let mut files = Vec::new();
    for (file, kind) in descendants(&inside(folder, path)?).at(folder)? {
        files.extend(file.strip_prefix(folder).ok().filter(|_| !kind.is_dir()).map(with_slashes));
    }
    Ok(Found::Blocked(files))
}

/// The digest of a file on disk, which may be of any size.
pub(super) fn digest_of(path: &Path) -> io::Result<String> {
    let (mut file, mut digest, mut buffer) =
        (File::open(path)?, hmac_sha256::Hash::new(), [0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex(&digest.finalize())),
            read => digest.update(&buffer[..read]),
        }
    }
}

/// The digests that the text file at `path` would have with other line endings.
pub(super) fn other_digests_of(path: &Path) -> Option<[String; 2]> {
    path.metadata().ok().filter(|found| found.len() <= MAX_TEXT_BYTES)?;
    let text = std::fs::read_to_string(path).ok().filter(|text| !text.contains('\0'))?;
    Some(digests_of_checkouts(&text))
}
