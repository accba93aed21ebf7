//! Deciding what to do with one skill's folder. Nothing is changed here.

use std::path::Path;

use super::InstallStatus::{
    self, Absent, Current, Edited, Foreign, Installed, Newer, Removed, Updated,
};
use super::change::Change;
use super::probe::{FolderState, probe_folder};
use crate::WriteError;
use crate::receipt::Receipt;
use crate::receipt::publisher::Publisher;

/// Which folders, besides its own copies, a publisher claims.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(crate) enum Claim {
    Nothing,
    /// The copies that the program installed before it named an owner. A bundle always claims them.
    FormerOwner,
    /// Those, and a folder that the program's earlier installer may have written.
    FormerInstaller,
}

impl Claim {
    /// Whether `ours` may replace or remove the copy that `installed` published.
    pub(crate) fn covers(self, ours: &Publisher, installed: &Publisher) -> bool {
        ours.owns(installed)
            || (self >= Self::FormerOwner && ours.is_former_self(installed))
            || (self == Self::FormerInstaller && installed.is_anonymous())
    }
}

#[derive(PartialEq)]
pub(super) struct Plan {
    pub(super) status: InstallStatus,
    pub(super) edited: Vec<String>,
    pub(super) action: Action,
}

#[derive(PartialEq)]
pub(super) enum Action {
    Nothing,
    /// Put a whole new folder in place. Whatever is at that path is backed up first.
    Create(Box<Receipt>),
    /// Change the existing folder file by file, keeping the user's own files.
    Change(Box<Change>),
}

impl Plan {
    pub(super) fn install(
        folder: &Path,
        mut new: Receipt,
        claim: Claim,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let create = |new: Receipt, status| Self {
            action: Action::Create(new.into()),
            ..Self::unchanged(status)
        };
        let is_ours = |old: &Receipt| {
            claim.covers(&new.publisher, &old.publisher)
                || (old.publisher.owner.is_none()
                    && (old.files == new.files || old.paths().next().is_none()))
        };
        let state = probe_folder(folder)?;
        if let FolderState::NoReceipt = state {
            if let Some(plan) = Self::adopt(folder, &new)? {
                return Ok(plan);
            }
        }
        let old = match state {
            FolderState::Free => return Ok(create(new, Installed)),
            FolderState::Installed(old) if is_ours(&old) => *old,
            FolderState::NoReceipt | FolderState::File | FolderState::DanglingLink
                if claim == Claim::FormerInstaller =>
            {
                return Ok(create(new, Updated));
            }
            _ if !is_forced => return Ok(Self::unchanged(Foreign)),
            FolderState::Installed(theirs) => return Self::take_over(folder, &theirs, new),
            FolderState::NoReceipt | FolderState::UnusableReceipt => {
                return Self::take_over(folder, &Receipt::default(), new);
            }
            FolderState::File | FolderState::Link | FolderState::DanglingLink => {
                return Ok(create(new, Installed));
            }
        };
        let is_there = !old.files.is_empty();
        if is_there && old.publisher.is_newer_than(&new.publisher) && !is_forced {
            let is_same = old.files == new.files && old.unfinished.is_empty();
            return Ok(Self::unchanged(if is_same { Current } else { Newer }));
        }
        if old.files == new.files && !claim.covers(&new.publisher, &old.publisher) && !is_forced {
            // An identical copy that was installed from another source keeps its publisher.
            new.publisher = old.publisher.clone();
        }
        new.publisher.owner = new.publisher.owner.or(old.publisher.owner.clone());
        Self::change(folder, old, new, if is_there { Updated } else { Installed }, is_forced)
    }

    /// Plans to add a receipt to a folder that has none, if it holds every file of the skill.
    fn adopt(folder: &Path, new: &Receipt) -> Result<Option<Self>, WriteError> {
        let mut old = Receipt { fingerprint: None, ..new.clone() };
        // Many installers drop the executable bit. Those files are written again.
        old.files.iter_mut().for_each(|record| record.executable = false);
        let plan = Self::change(folder, old, new.clone(), Updated, false)?;
        Ok((plan.status != Edited).then_some(plan))
    }

    /// Plans a forced install over someone else's folder.
    fn take_over(folder: &Path, theirs: &Receipt, new: Receipt) -> Result<Self, WriteError> {
        let action = Action::Change(Change::take_over(folder, theirs, new)?);
        Ok(Self { action, ..Self::unchanged(Installed) })
    }

    /// Plans for a skill that was loaded from its own destination folder. The old receipt is kept:
    /// a new one would list the user's edits as ours, and the next update would delete them.
    pub(super) fn in_place(folder: &Path) -> Result<Self, WriteError> {
        match probe_folder(folder)? {
            FolderState::Installed(old) if !old.files.is_empty() && old.unfinished.is_empty() => {
                Self::change(folder, (*old).clone(), *old, Updated, false)
            }
            _ => Ok(Self::unchanged(Foreign)),
        }
    }

    pub(super) fn uninstall(
        folder: &Path,
        publisher: &Publisher,
        claim: Claim,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        // `force` overrides a different source, which may just have moved, but not another owner.
        let is_ours = |old: &Publisher| {
            claim.covers(publisher, old)
                || (is_forced && old.owner.is_none() && publisher.owner.is_none())
        };
        match probe_folder(folder)? {
            FolderState::Free => Ok(Self::unchanged(Absent)),
            FolderState::Installed(old) if is_ours(&old.publisher) => {
                let status = if old.paths().next().is_none() { Absent } else { Removed };
                let new = old.emptied();
                Self::change(folder, *old, new, status, is_forced)
            }
            _ => Ok(Self::unchanged(Foreign)),
        }
    }

    pub(super) fn unchanged(status: InstallStatus) -> Self {
        Self { status, edited: Vec::new(), action: Action::Nothing }
    }

    /// Plans the change from the files of `old` to those of `new`.
    fn change(
        folder: &Path,
        old: Receipt,
        new: Receipt,
        status: InstallStatus,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let (change, edited) = Change::between(folder, old, new, is_forced)?;
        let moves_files = !(change.files.is_empty() && change.back_up.is_empty());
        Ok(match status {
            _ if !edited.is_empty() && !is_forced => Self { edited, ..Self::unchanged(Edited) },
            Updated if !moves_files && change.old == change.new => Self::unchanged(Current),
            // Only the receipt changes, for example the package version that it records.
            Updated if !moves_files && change.old.paths().eq(change.new.paths()) => {
                Self { action: Action::Change(change), ..Self::unchanged(Current) }
            }
            _ => Self { status, edited, action: Action::Change(change) },
        })
    }
}

/// Whether a folder in this `state` is replaced, if the program says that it supersedes that name.
/// Our own copy of a skill that is still shipped, its namesake, is updated instead.
pub(crate) fn is_superseded(state: &FolderState, ours: &Publisher, has_namesake: bool) -> bool {
    match state {
        // Installers often link one agent's copy to another's, which may just have been backed up.
        FolderState::NoReceipt | FolderState::File | FolderState::DanglingLink => true,
        FolderState::Installed(old) => {
            !has_namesake
                && !old.files.is_empty()
                && Claim::FormerInstaller.covers(ours, &old.publisher)
                && !old.publisher.is_newer_than(ours)
        }
        FolderState::Free | FolderState::Link | FolderState::UnusableReceipt => false,
    }
}
