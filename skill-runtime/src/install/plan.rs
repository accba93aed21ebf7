//! Deciding what to do with one skill's folder. Nothing is changed here.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::InstallStatus::{self, Absent, Current, Edited, Foreign, Installed, Removed, Updated};
use super::receipt::{Receipt, Record, digest_of};
use crate::WriteError;
use crate::disk::At;
use crate::disk::inside;

pub(super) struct Plan {
    pub(super) status: InstallStatus,
    pub(super) edited: BTreeSet<String>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Nothing,
    /// Put a whole new folder in place.
    Create(Receipt),
    /// Change the folder that is there, around the user's own files.
    Change {
        remove: BTreeSet<PathBuf>,
        write: BTreeSet<String>,
        receipt: Receipt,
    },
}

/// What is at a skill's place.
enum Place {
    Free,
    /// A file or a link.
    NoFolder,
    Theirs,
    Ours(Receipt),
}

impl Plan {
    pub(super) fn install(
        folder: &Path,
        mut new: Receipt,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let old = match look(folder, new.owner.as_deref())? {
            Place::Ours(old) => old,
            Place::Theirs | Place::NoFolder if !is_forced => return Ok(Self::leave(Foreign)),
            Place::Theirs => Receipt::empty(None),
            Place::Free | Place::NoFolder => {
                return Ok(Self { action: Action::Create(new), ..Self::leave(Installed) });
            }
        };
        new.owner = new.owner.or(old.owner.clone());
        let status = if old.files.is_empty() { Installed } else { Updated };
        Self::change(folder, &old, new, status, is_forced)
    }

    /// For a skill that was loaded from the very folder it would go to. A new receipt would claim
    /// the user's edits as ours, and the next update would then delete them.
    pub(super) fn in_place(folder: &Path) -> Result<Self, WriteError> {
        match look(folder, None)? {
            Place::Ours(old) if !old.files.is_empty() => {
                Self::change(folder, &old, old.clone(), Updated, false)
            }
            _ => Ok(Self::leave(Foreign)),
        }
    }

    pub(super) fn uninstall(
        folder: &Path,
        owner: Option<String>,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        match look(folder, owner.as_deref())? {
            Place::Free => Ok(Self::leave(Absent)),
            Place::Theirs | Place::NoFolder => Ok(Self::leave(Foreign)),
            Place::Ours(old) => {
                let status = if old.files.is_empty() { Absent } else { Removed };
                Self::change(folder, &old, Receipt::empty(old.owner.clone()), status, is_forced)
            }
        }
    }

    fn leave(status: InstallStatus) -> Self {
        Self { status, edited: BTreeSet::new(), action: Action::Nothing }
    }

    /// From the files of `old` to those of `new`.
    ///
    /// A file that is already as `new` has it is no edit, so a run that was killed can be finished.
    fn change(
        folder: &Path,
        old: &Receipt,
        new: Receipt,
        status: InstallStatus,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let (mut edited, mut remove, mut write) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for path in old.files.keys().chain(new.files.keys()).collect::<BTreeSet<_>>() {
            let (was, will_be) = (old.files.get(path), new.files.get(path));
            let found = probe(folder, path)?;
            let holds = |record: Option<&Record>| matches!((&found, record), (Found::File(digest), Some(record)) if *digest == record.sha256);
            // Whatever else is in the way is fine only if it is a file of the old version.
            let obstacles = match &found {
                Found::Other(obstacles) if will_be.is_some() => obstacles.as_slice(),
                _ => &[],
            };
            let is_edited = match &found {
                Found::File(_) => !holds(was) && !holds(will_be),
                Found::Nothing => was.is_some() && will_be.is_some(),
                Found::Other(all) if will_be.is_none() => all == std::slice::from_ref(path),
                Found::Other(all) => {
                    was.is_some() || all.iter().any(|obstacle| !old.files.contains_key(obstacle))
                }
            };
            if is_edited {
                edited.insert(path.clone());
            }
            remove.extend(obstacles.iter().map(|obstacle| folder.join(obstacle)));
            if will_be.is_none() && matches!(found, Found::File(_)) {
                remove.insert(inside(folder, path)?);
            } else if let Some(record) = will_be
                && (was != will_be
                    || !holds(will_be)
                    || (is_forced && !record.has_mode_at(&folder.join(path))))
            {
                write.insert(path.clone());
            }
        }
        Ok(if !edited.is_empty() && !is_forced {
            Self { edited, ..Self::leave(Edited) }
        } else if status == Updated && write.is_empty() && old.files == new.files {
            Self::leave(Current)
        } else {
            Self { status, edited, action: Action::Change { remove, write, receipt: new } }
        })
    }
}

fn look(folder: &Path, owner: Option<&str>) -> Result<Place, WriteError> {
    match folder.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Place::Free),
        found if !found.as_ref().is_ok_and(|found| found.is_dir()) => {
            return found.map(|_| Place::NoFolder).at(folder);
        }
        _ => {}
    }
    Ok(match Receipt::read(folder) {
        Some(receipt)
            if receipt.owner.as_deref().zip(owner).is_none_or(|(theirs, ours)| theirs == ours) =>
        {
            Place::Ours(receipt)
        }
        None if folder.read_dir().at(folder)?.next().is_none() => Place::Free,
        _ => Place::Theirs,
    })
}

/// What is at the path of one file.
enum Found {
    Nothing,
    /// A regular file with this digest.
    File(String),
    /// The paths of what is in a file's way: a link, a file in a folder's place, or a folder's files.
    Other(Vec<String>),
}

/// Asks the file system name by name, so that no link is followed, and case counts as it does there.
fn probe(folder: &Path, path: &str) -> Result<Found, WriteError> {
    for prefix in path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]) {
        let on_disk = inside(folder, prefix)?;
        let metadata = match on_disk.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
            found => found.at(&on_disk)?,
        };
        if metadata.is_file() && prefix == path {
            return digest_of(&on_disk).map(Found::File).at(&on_disk);
        } else if !metadata.is_dir() {
            return Ok(Found::Other(vec![prefix.to_owned()]));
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
    Ok(Found::Other(files))
}
