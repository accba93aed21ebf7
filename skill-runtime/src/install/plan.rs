//! Deciding what to do with one skill's folder. Nothing is changed here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::InstallStatus::{
    self, Absent, Current, Edited, Foreign, Installed, Newer, Removed, Updated,
};
use super::probe::{Found, Place, look, probe};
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
    /// Put a whole new folder in place. A file or a link that is there is set aside.
    Create(Receipt),
    /// Change the folder that is there, around the user's own files.
    Change(Box<Change>),
}

#[derive(PartialEq)]
pub(super) struct Change {
    pub(super) old: Receipt,
    /// It has no files if the skill is being removed.
    pub(super) new: Receipt,
    /// What is not ours and is in the way. It is moved, and never deleted.
    pub(super) set_aside: BTreeSet<String>,
    /// Our files that go or are replaced, each with the digest that it must still have.
    pub(super) delete: BTreeMap<String, String>,
    pub(super) write: BTreeSet<String>,
    /// Whether to restore the executable bits that the user changed.
    pub(super) resets_modes: bool,
}

/// What is at the path of one file, compared with the old receipt and the new one.
#[derive(Clone, Copy)]
enum State {
    /// Nothing is there, and nothing was promised to be. Files of ours that are going do not count.
    Free,
    /// The user has deleted our file.
    Deleted,
    /// Our file, as the new version has it.
    UpToDate,
    /// Our file, of another version.
    Outdated,
    /// The user's own file, which is equal to the new version's.
    UsersTwin,
    /// The user's edit, or something else of theirs.
    Users,
}

/// What is done at that path.
#[derive(Clone, Copy, Default)]
struct Fate {
    /// It takes `force` to go on.
    is_edit: bool,
    sets_aside: bool,
    deletes: bool,
    writes: bool,
    /// The new receipt does not claim the file.
    is_unclaimed: bool,
}

/// The one place that decides what is deleted.
#[rustfmt::skip]
fn fate(state: State, is_wanted: bool) -> Fate {
    let nothing = Fate::default();
    match (state, is_wanted) {
        (State::Free,      true)  => Fate { writes: true, ..nothing },
        (State::Free,      false) => nothing,
        (State::Deleted,   true)  => Fate { is_edit: true, writes: true, ..nothing },
        (State::Deleted,   false) => nothing,
        (State::UpToDate,  _)     => nothing,
        (State::Outdated,  true)  => Fate { deletes: true, writes: true, ..nothing },
        (State::Outdated,  false) => Fate { deletes: true, ..nothing },
        (State::UsersTwin, _)     => Fate { is_unclaimed: true, ..nothing },
        (State::Users,     true)  => Fate { is_edit: true, sets_aside: true, writes: true, ..nothing },
        (State::Users,     false) => Fate { is_edit: true, sets_aside: true, ..nothing },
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
        let old = match look(folder)? {
            Place::Installed(old) if is_ours(&old) => old,
            Place::Installed(_) | Place::NoReceipt | Place::NoFolder if !is_forced => {
                return Ok(Self::leave(Foreign));
            }
            Place::Installed(theirs) => return Self::take_over(folder, theirs.paths(), new),
            Place::NoReceipt => return Self::take_over(folder, std::iter::empty(), new),
            Place::Free | Place::NoFolder => {
                return Ok(Self { action: Action::Create(new), ..Self::leave(Installed) });
            }
        };
        let is_there = !old.files.is_empty();
        if is_there && old.publisher.is_newer_than(&new.publisher) && !is_forced {
            let is_same = old.files == new.files && old.unfinished.is_empty();
            return Ok(Self::leave(if is_same { Current } else { Newer }));
        }
        if old.files == new.files && !old.publisher.is_same_as(&new.publisher) && !is_forced {
            // An equal copy from another source stays that source's.
            (new.publisher, new.fingerprint) = (old.publisher.clone(), old.fingerprint.clone());
        }
        new.publisher.owner = new.publisher.owner.or(old.publisher.owner.clone());
        Self::change(folder, old, new, if is_there { Updated } else { Installed }, is_forced)
    }

    /// Sets aside `their_files`, and whatever else is where a file of ours goes.
    fn take_over<'a>(
        folder: &Path,
        their_files: impl Iterator<Item = &'a String>,
        new: Receipt,
    ) -> Result<Self, WriteError> {
        let mut change = Change::new(Receipt::empty(new.publisher.clone()), new, true);
        for path in their_files.cloned().chain(change.new.files.keys().cloned()) {
            match probe(folder, &path)? {
                Found::Nothing => {}
                Found::File(_) => drop(change.set_aside.insert(path)),
                Found::Blocked(obstacles) => change.set_aside.extend(obstacles),
            }
        }
        change.write = change.new.files.keys().cloned().collect();
        Ok(Self { action: Action::Change(change.into()), ..Self::leave(Installed) })
    }

    /// For a skill that was loaded from the very folder it would go to. A new receipt would claim
    /// the user's edits as ours, and the next update would then delete them.
    pub(super) fn in_place(folder: &Path) -> Result<Self, WriteError> {
        match look(folder)? {
            Place::Installed(old) if !old.files.is_empty() && old.unfinished.is_empty() => {
                Self::change(folder, old.clone(), old, Updated, false)
            }
            _ => Ok(Self::leave(Foreign)),
        }
    }

    pub(super) fn uninstall(
        folder: &Path,
        publisher: &Publisher,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        // The source may have moved since, so force gets past that, but never past another owner.
        let is_ours = |old: &Publisher| {
            old.is_same_as(publisher) || (is_forced && !old.has_other_owner_than(publisher))
        };
        match look(folder)? {
            Place::Free => Ok(Self::leave(Absent)),
            Place::Installed(old) if is_ours(&old.publisher) => {
                let status = if old.paths().next().is_none() { Absent } else { Removed };
                let new = Receipt::empty(old.publisher.clone());
                Self::change(folder, old, new, status, is_forced)
            }
            _ => Ok(Self::leave(Foreign)),
        }
    }

    pub(super) fn leave(status: InstallStatus) -> Self {
        Self { status, edited: BTreeSet::new(), action: Action::Nothing }
    }

    /// From the files of `old` to those of `new`.
    fn change(
        folder: &Path,
        old: Receipt,
        new: Receipt,
        status: InstallStatus,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let paths: BTreeSet<String> = old.paths().chain(new.paths()).cloned().collect();
        let going = old.paths().filter(|path| !new.files.contains_key(*path));
        let going: BTreeMap<String, String> =
            going.map(|path| (path.to_lowercase(), path.clone())).collect();
        let (mut change, mut edited) = (Change::new(old, new, is_forced), BTreeSet::new());
        for path in paths {
            let found = probe(folder, &path)?;
            let state = change.state(folder, &path, &found, going.get(&path.to_lowercase()));
            let fate = fate(state, change.new.files.contains_key(&path));
            edited.extend(fate.is_edit.then(|| path.clone()));
            change.record(path, found, fate);
        }
        let moves_files =
            !(change.write.is_empty() && change.delete.is_empty() && change.set_aside.is_empty());
        Ok(match status {
            _ if !edited.is_empty() && !is_forced => Self { edited, ..Self::leave(Edited) },
            Updated if !moves_files && change.old == change.new => Self::leave(Current),
            // Only the receipt is new, such as the version in it.
            Updated if !moves_files && change.old.files == change.new.files => {
                Self { action: Action::Change(change.into()), ..Self::leave(Current) }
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
            set_aside: BTreeSet::new(),
            delete: BTreeMap::new(),
            write: BTreeSet::new(),
            resets_modes,
        }
    }

    /// `namesake` is a file of ours that is going, whose path differs from `path` in case at most.
    fn state(&self, folder: &Path, path: &str, found: &Found, namesake: Option<&String>) -> State {
        let (was, wanted) = (self.old.files.get(path), self.new.files.get(path));
        let is_ours =
            |path: &str, digest: &String| self.old.digests(path).any(|ours| ours == digest);
        let is_promised = was.is_some() && !self.old.unfinished.contains_key(path);
        match found {
            Found::File(digest) => {
                let is_claimed = self.old.digests(path).next().is_some();
                let twin = wanted.filter(|wanted| wanted.sha256 == *digest);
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
                match twin {
                    Some(wanted) if is_claimed && is_mode_fine(wanted.executable) => {
                        State::UpToDate
                    }
                    Some(_) if is_claimed => State::Outdated,
                    _ if is_ours(path, digest) => State::Outdated,
                    // Where names ignore case, this is the old file under its new name.
                    _ if !is_claimed && namesake.is_some_and(|old| is_ours(old, digest)) => {
                        State::Free
                    }
                    Some(_) => State::UsersTwin,
                    None => State::Users,
                }
            }
            Found::Blocked(obstacles) if wanted.is_none() && *obstacles != [path] => State::Free,
            Found::Blocked(obstacles)
                if obstacles
                    .iter()
                    .any(|other| other == path || self.old.digests(other).next().is_none()) =>
            {
                State::Users
            }
            Found::Nothing | Found::Blocked(_) if is_promised => State::Deleted,
            Found::Nothing | Found::Blocked(_) => State::Free,
        }
    }

    fn record(&mut self, path: String, found: Found, fate: Fate) {
        if fate.is_unclaimed {
            self.new.files.remove(&path);
        }
        if fate.writes {
            self.write.insert(path.clone());
        }
        match found {
            Found::File(digest) if fate.deletes => drop(self.delete.insert(path, digest)),
            Found::File(_) if fate.sets_aside => drop(self.set_aside.insert(path)),
            // An obstacle that the receipt claims has a fate of its own.
            Found::Blocked(obstacles) if fate.sets_aside => {
                let is_users =
                    |other: &String| *other == path || self.old.digests(other).next().is_none();
                self.set_aside.extend(obstacles.into_iter().filter(is_users));
            }
            _ => {}
        }
    }
}
