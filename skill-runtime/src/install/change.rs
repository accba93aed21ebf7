//! Deciding what to do with each file of an installed skill. Nothing is changed here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::probe::{Found, other_digests_of, probe};
use crate::WriteError;
use crate::disk::has_mode;
use crate::receipt::Receipt;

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

impl Change {
    pub(super) fn new(old: Receipt, new: Receipt, resets_modes: bool) -> Self {
        Self {
            old,
            new,
            back_up: BTreeSet::new(),
            delete: BTreeMap::new(),
            write: BTreeSet::new(),
            resets_modes,
        }
    }

    /// Decides on each file of either receipt, and returns the paths that the user has changed.
    pub(super) fn compare_files(&mut self, folder: &Path) -> Result<Vec<String>, WriteError> {
        let (mut paths, mut dropped) = (BTreeSet::new(), BTreeMap::new());
        paths.extend(self.old.paths().chain(self.new.paths()).cloned());
        for path in self.old.paths().filter(|path| !self.new.files.contains_key(*path)) {
            dropped.insert(path.to_lowercase(), path.clone());
        }
        let mut edited = Vec::new();
        for path in paths {
            let found = probe(folder, &path)?;
            let state = self.state(folder, &path, &found, dropped.get(&path.to_lowercase()));
            let action = file_action(state, self.new.files.contains_key(&path));
            edited.extend(action.is_edit.then(|| path.clone()));
            self.record(path, found, action);
        }
        Ok(edited)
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
        let is_expected = was.is_some() && !self.old.unfinished.contains_key(path);
        match found {
            Found::File(digest) => {
                let is_tracked = self.old.digests(path).next().is_some();
                let is_known =
                    |digest: &&String| self.old.lists(path, digest) || self.new.lists(path, digest);
                // Other line endings are not an edit.
                let others = (is_tracked && !is_known(&digest))
                    .then(|| other_digests_of(&folder.join(path)));
                let digest = others.iter().flatten().flatten().find(is_known).unwrap_or(digest);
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
                    _ if self.old.lists(path, digest) => State::Outdated,
                    // On a case-insensitive file system, this is the old file under its new name.
                    _ if !is_tracked
                        && case_variant.is_some_and(|old| self.old.lists(old, digest)) =>
                    {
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
