//! Deciding what to do with one skill's folder. Nothing is changed here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::InstallStatus::{
    self, Absent, Current, Edited, Foreign, Installed, Newer, Removed, Updated,
};
use super::probe::{FolderState, Found, probe, probe_folder};
use super::publisher::Publisher;
use super::receipt::Receipt;
use crate::WriteError;
use crate::disk::has_mode;

#[derive(PartialEq)]
pub(super) struct Plan {
    pub(super) status: InstallStatus,
    pub(super) edited: BTreeSet<String>,
    pub(super) action: Action,
}

#[derive(PartialEq)]
pub(super) enum Action {
    Nothing,
    /// Put a whole new folder in place. A file or symlink at that path is backed up first.
    Create(Receipt),
    /// Change the existing folder file by file, keeping the user's own files.
    Change(Box<Change>),
}

#[derive(PartialEq)]
pub(super) struct Change {
    pub(super) old: Receipt,
    /// The receipt to write. It lists no files if the skill is being removed.
    pub(super) new: Receipt,
    /// Conflicting files that are edited or not ours. They are backed up, never deleted.
    pub(super) back_up: BTreeSet<String>,
    /// Our files to delete or replace, each with the digest that it must still have.
    pub(super) delete: BTreeMap<String, String>,
    pub(super) write: BTreeSet<String>,
    /// Whether to restore the executable bits that the user changed.
    pub(super) resets_modes: bool,
}

/// What is at the path of one file, compared with the old receipt and the new one.
#[derive(Clone, Copy)]
enum State {
    /// Nothing is there, and the old receipt expects nothing. Our own files that are about to be
    /// deleted count as nothing.
    Free,
    /// The user has deleted our file.
    Deleted,
    /// Our file, as the new version has it.
    UpToDate,
    /// Our file, of another version.
    Outdated,
    /// The user's own file, which is equal to the new version's.
    UserIdentical,
    /// A file that the user has edited, or anything else that the user put there.
    UserModified,
}

/// What to do at the path of one file.
#[derive(Clone, Copy, Default)]
struct FileAction {
    /// The user has made a change here, so the plan needs `force`.
    is_edit: bool,
    backs_up: bool,
    deletes: bool,
    writes: bool,
    /// The file is left out of the new receipt, so that it stays the user's.
    is_untracked: bool,
}

/// The one place that decides what is deleted.
#[rustfmt::skip]
fn file_action(state: State, is_wanted: bool) -> FileAction {
    let nothing = FileAction::default();
    let edit = FileAction { is_edit: true, ..nothing };
    match (state, is_wanted) {
        (State::Free,          true)  => FileAction { writes: true, ..nothing },
        (State::Free,          false) => nothing,
        (State::Deleted,       true)  => FileAction { writes: true, ..edit },
        (State::Deleted,       false) => nothing,
        (State::UpToDate,      _)     => nothing,
        (State::Outdated,      true)  => FileAction { deletes: true, writes: true, ..nothing },
        (State::Outdated,      false) => FileAction { deletes: true, ..nothing },
        (State::UserIdentical, _)     => FileAction { is_untracked: true, ..nothing },
        (State::UserModified,  true)  => FileAction { backs_up: true, writes: true, ..edit },
        (State::UserModified,  false) => FileAction { backs_up: true, ..edit },
    }
}

impl Plan {
    pub(super) fn install(
        folder: &Path,
        mut new: Receipt,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let is_ours = |old: &Receipt| {
            old.publisher.is_same_as(&new.publisher)
                || (!old.publisher.has_other_owner_than(&new.publisher)
                    && (old.files == new.files || old.paths().next().is_none()))
        };
        let old = match probe_folder(folder)? {
            FolderState::Installed(old) if is_ours(&old) => old,
            FolderState::Installed(_) | FolderState::NoReceipt | FolderState::NotAFolder
                if !is_forced =>
            {
                return Ok(Self::unchanged(Foreign));
            }
            FolderState::Installed(theirs) => return Self::take_over(folder, theirs.paths(), new),
            FolderState::NoReceipt => return Self::take_over(folder, std::iter::empty(), new),
            FolderState::Free | FolderState::NotAFolder => {
                return Ok(Self { action: Action::Create(new), ..Self::unchanged(Installed) });
            }
        };
        let is_there = !old.files.is_empty();
        if is_there && old.publisher.is_newer_than(&new.publisher) && !is_forced {
            let is_same = old.files == new.files && old.unfinished.is_empty();
            return Ok(Self::unchanged(if is_same { Current } else { Newer }));
        }
        if old.files == new.files && !old.publisher.is_same_as(&new.publisher) && !is_forced {
            // An identical copy that was installed from another source keeps its publisher.
            (new.publisher, new.fingerprint) = (old.publisher.clone(), old.fingerprint.clone());
        }
        new.publisher.owner = new.publisher.owner.or(old.publisher.owner.clone());
        Self::change(folder, old, new, if is_there { Updated } else { Installed }, is_forced)
    }

    /// Plans a forced install over someone else's folder. It backs up `their_files`, and anything
    /// else that conflicts with a file of ours.
    fn take_over<'a>(
        folder: &Path,
        their_files: impl Iterator<Item = &'a String>,
        new: Receipt,
    ) -> Result<Self, WriteError> {
        let mut change = Change::new(Receipt::empty(new.publisher.clone()), new, true);
        for path in their_files.cloned().chain(change.new.files.keys().cloned()) {
            match probe(folder, &path)? {
                Found::Nothing => {}
                Found::File(_) => drop(change.back_up.insert(path)),
                Found::Blocked(obstacles) => change.back_up.extend(obstacles),
            }
        }
        change.write = change.new.files.keys().cloned().collect();
        Ok(Self { action: Action::Change(change.into()), ..Self::unchanged(Installed) })
    }

    /// Plans for a skill that was loaded from its own destination folder. The old receipt is kept:
    /// a new one would list the user's edits as ours, and the next update would delete them.
    pub(super) fn in_place(folder: &Path) -> Result<Self, WriteError> {
        match probe_folder(folder)? {
            FolderState::Installed(old) if !old.files.is_empty() && old.unfinished.is_empty() => {
                Self::change(folder, old.clone(), old, Updated, false)
            }
            _ => Ok(Self::unchanged(Foreign)),
        }
    }

    pub(super) fn uninstall(
        folder: &Path,
        publisher: &Publisher,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        // `force` overrides a different source, which may just have moved, but not another owner.
        let is_ours = |old: &Publisher| {
            old.is_same_as(publisher) || (is_forced && !old.has_other_owner_than(publisher))
        };
        match probe_folder(folder)? {
            FolderState::Free => Ok(Self::unchanged(Absent)),
            FolderState::Installed(old) if is_ours(&old.publisher) => {
                let status = if old.paths().next().is_none() { Absent } else { Removed };
                let new = Receipt::empty(old.publisher.clone());
                Self::change(folder, old, new, status, is_forced)
            }
            _ => Ok(Self::unchanged(Foreign)),
        }
    }

    pub(super) fn unchanged(status: InstallStatus) -> Self {
        Self { status, edited: BTreeSet::new(), action: Action::Nothing }
    }

    /// Plans the change from the files of `old` to those of `new`.
    fn change(
        folder: &Path,
        old: Receipt,
        new: Receipt,
        status: InstallStatus,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let paths: BTreeSet<String> = old.paths().chain(new.paths()).cloned().collect();
        let dropped = old.paths().filter(|path| !new.files.contains_key(*path));
        let dropped: BTreeMap<String, String> =
            dropped.map(|path| (path.to_lowercase(), path.clone())).collect();
        let (mut change, mut edited) = (Change::new(old, new, is_forced), BTreeSet::new());
        for path in paths {
            let found = probe(folder, &path)?;
            let state = change.state(folder, &path, &found, dropped.get(&path.to_lowercase()));
            let action = file_action(state, change.new.files.contains_key(&path));
            edited.extend(action.is_edit.then(|| path.clone()));
            change.record(path, found, action);
        }
        let moves_files =
            !(change.write.is_empty() && change.delete.is_empty() && change.back_up.is_empty());
        Ok(match status {
            _ if !edited.is_empty() && !is_forced => Self { edited, ..Self::unchanged(Edited) },
            Updated if !moves_files && change.old == change.new => Self::unchanged(Current),
            // Only the receipt changes, for example the package version that it records.
            Updated if !moves_files && change.old.files == change.new.files => {
                Self { action: Action::Change(change.into()), ..Self::unchanged(Current) }
            }
            _ => Self { status, edited, action: Action::Change(change.into()) },
        })
    }
}

impl Change {
    fn new(old: Receipt, new: Receipt, resets_modes: bool) -> Self {
        Self {
            old,
            new,
            back_up: BTreeSet::new(),
            delete: BTreeMap::new(),
            write: BTreeSet::new(),
            resets_modes,
        }
    }

    /// Classifies what was `found` at `path`. `case_variant` is a file of ours that the new version
    /// drops, and whose path equals `path` when case is ignored.
    fn state(
        &self,
        folder: &Path,
        path: &str,
        found: &Found,
        case_variant: Option<&String>,
    ) -> State {
        let (was, wanted) = (self.old.files.get(path), self.new.files.get(path));
        let is_ours =
            |path: &str, digest: &String| self.old.digests(path).any(|ours| ours == digest);
        let is_expected = was.is_some() && !self.old.unfinished.contains_key(path);
        match found {
            Found::File(digest) => {
                let is_tracked = self.old.digests(path).next().is_some();
                let identical = wanted.filter(|wanted| wanted.sha256 == *digest);
                let has_wanted_mode = |executable| {
                    folder
                        .join(path)
                        .symlink_metadata()
                        .is_ok_and(|found| has_mode(&found, executable))
                };
                let is_mode_fine = |executable| {
                    (!self.resets_modes && was.is_some_and(|was| was.executable == executable))
                        || has_wanted_mode(executable)
                };
                match identical {
                    Some(wanted) if is_tracked && is_mode_fine(wanted.executable) => {
                        State::UpToDate
                    }
                    Some(_) if is_tracked => State::Outdated,
                    _ if is_ours(path, digest) => State::Outdated,
                    // On a case-insensitive file system, this is the old file under its new name.
                    _ if !is_tracked && case_variant.is_some_and(|old| is_ours(old, digest)) => {
                        State::Free
                    }
                    Some(_) => State::UserIdentical,
                    None => State::UserModified,
                }
            }
            Found::Blocked(obstacles) if wanted.is_none() && *obstacles != [path] => State::Free,
            Found::Blocked(obstacles)
                if obstacles
                    .iter()
                    .any(|other| other == path || self.old.digests(other).next().is_none()) =>
            {
                State::UserModified
            }
            Found::Nothing | Found::Blocked(_) if is_expected => State::Deleted,
            Found::Nothing | Found::Blocked(_) => State::Free,
        }
    }

    fn record(&mut self, path: String, found: Found, action: FileAction) {
        if action.is_untracked {
            self.new.files.remove(&path);
        }
        if action.writes {
            self.write.insert(path.clone());
        }
        match found {
            Found::File(digest) if action.deletes => drop(self.delete.insert(path, digest)),
            Found::File(_) if action.backs_up => drop(self.back_up.insert(path)),
            // An obstacle that the old receipt lists is handled under its own path.
            Found::Blocked(obstacles) if action.backs_up => {
                let is_users =
                    |other: &String| *other == path || self.old.digests(other).next().is_none();
                self.back_up.extend(obstacles.into_iter().filter(is_users));
            }
            _ => {}
        }
    }
}
