//! Deciding what to do with each file of an installed skill. Nothing is changed here.

use std::fs::Permissions;
use std::path::Path;

use embed_skill_format::sort_by;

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
    pub(super) back_up: Vec<String>,
    /// The files to delete, replace or add, sorted by path.
    pub(super) files: Vec<FileChange>,
    /// Whether to restore the executable bits that the user changed.
    pub(super) resets_modes: bool,
}

#[derive(PartialEq)]
pub(super) struct FileChange {
    pub(super) path: String,
    /// The digest that our old file must still have when it is deleted. `None` if there is none.
    pub(super) deletes: Option<String>,
    pub(super) writes: bool,
    /// The permissions of the file that is there now, to be given to its replacement.
    pub(super) permissions: Option<Permissions>,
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
    /// Decides on each file of either receipt. Also returns the paths that the user has changed.
    pub(super) fn between(
        folder: &Path,
        old: Receipt,
        new: Receipt,
        resets_modes: bool,
    ) -> Result<(Box<Self>, Vec<String>), WriteError> {
        let (mut paths, mut dropped) = (Vec::new(), Vec::new());
        for path in old.paths().chain(new.paths()) {
            paths.push(path.to_owned());
            dropped
                .extend(new.file(path).is_none().then(|| (path.to_lowercase(), path.to_owned())));
        }
        sort_and_dedup(&mut paths);
        sort_by(&mut dropped, &|a, b| a.0.cmp(&b.0));

        let mut change =
            Box::new(Self { old, new, back_up: Vec::new(), files: Vec::new(), resets_modes });
        let (mut edited, mut untracked) = (Vec::new(), Vec::new());
        for path in paths {
            let (found, lower) = (probe(folder, &path)?, path.to_lowercase());
            let case_variant = dropped.binary_search_by(|(other, _)| other.cmp(&lower)).ok();
            let state = change.state(folder, &path, &found, case_variant.map(|at| &*dropped[at].1));
            let action = file_action(state, change.new.file(&path).is_some());
            edited.extend(action.is_edit.then(|| path.clone()));
            untracked.extend(action.is_untracked.then(|| path.clone()));
            change.record(path, found, action);
        }
        change.new.files.retain(|record| untracked.binary_search(&record.path).is_err());
        sort_and_dedup(&mut change.back_up);
        Ok((change, edited))
    }

    /// Backs up the files that `theirs` lists, and anything else that conflicts with a file of ours.
    pub(super) fn take_over(
        folder: &Path,
        theirs: &Receipt,
        new: Receipt,
    ) -> Result<Box<Self>, WriteError> {
        let (mut back_up, mut files) = (Vec::new(), Vec::new());
        for (position, path) in new.paths().chain(theirs.paths()).enumerate() {
            let mut permissions = None;
            match probe(folder, path)? {
                Found::Nothing => {}
                Found::File(_, found) => {
                    permissions = Some(found);
                    back_up.push(path.to_owned());
                }
                Found::Blocked(obstacles) => back_up.extend(obstacles),
            }
            if position < new.files.len() {
                files.push(FileChange {
                    path: path.to_owned(),
                    deletes: None,
                    writes: true,
                    permissions,
                });
            }
        }
        sort_and_dedup(&mut back_up);
        Ok(Box::new(Self { old: new.emptied(), new, back_up, files, resets_modes: true }))
    }

    /// Classifies what was `found` at `path`. `case_variant` is a file of ours that the new version
    /// drops, and whose path equals `path` when case is ignored.
    fn state(&self, folder: &Path, path: &str, found: &Found, case_variant: Option<&str>) -> State {
        let (was, wanted) = (self.old.file(path), self.new.file(path));
        let is_expected = was.is_some() && !self.old.is_unfinished(path);
        match found {
            Found::File(digest, permissions) => {
                let is_tracked = self.old.tracks(path);
                let is_known =
                    |digest: &&String| self.old.lists(path, digest) || self.new.lists(path, digest);
                // Other line endings are not an edit.
                let others = (is_tracked && !is_known(&digest))
                    .then(|| other_digests_of(&folder.join(path)));
                let others = others.flatten().unwrap_or_default();
                let digest = others.iter().find(is_known).unwrap_or(digest);
                let is_mode_fine = |executable| {
                    (!self.resets_modes && was.is_some_and(|was| was.executable == executable))
                        || has_mode(permissions, executable)
                };
                match wanted.filter(|wanted| wanted.sha256 == *digest) {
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
                if obstacles.iter().any(|other| self.belongs_to_user(other, path)) =>
            {
                State::UserModified
            }
            Found::Nothing | Found::Blocked(_) if is_expected => State::Deleted,
            Found::Nothing | Found::Blocked(_) => State::Free,
        }
    }

    /// Whether an `obstacle` to `path` is the user's. One that the old receipt lists is handled
    /// under its own path.
    fn belongs_to_user(&self, obstacle: &str, path: &str) -> bool {
        obstacle == path || !self.old.tracks(obstacle)
    }

    fn record(&mut self, path: String, found: Found, action: FileAction) {
        let mut file = FileChange { path, deletes: None, writes: action.writes, permissions: None };
        match found {
            Found::File(digest, permissions) => {
                self.back_up.extend(action.backs_up.then(|| file.path.clone()));
                (file.deletes, file.permissions) =
                    (action.deletes.then_some(digest), Some(permissions));
            }
            Found::Blocked(mut obstacles) if action.backs_up => {
                obstacles.retain(|other| self.belongs_to_user(other, &file.path));
                self.back_up.append(&mut obstacles);
            }
            Found::Blocked(_) | Found::Nothing => {}
        }
        if action.writes || action.deletes {
            self.files.push(file);
        }
    }
}

fn sort_and_dedup(paths: &mut Vec<String>) {
    sort_by(paths, &Ord::cmp);
    paths.dedup();
}
