//! Carrying out a plan, in steps after any of which the process may be killed.
//!
//! New files are written aside first, so a full disk changes nothing. The receipt then says which
//! files are about to change, so that any version can finish the work or undo it.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use embed_skill_format::data::{RECEIPT, SKILL_MD};
use walkdir::WalkDir;

use super::backup::Aside;
use super::plan::{Action, Change};
use super::receipt::{RECEIPT_WHILE_REMOVING, Receipt, digest_of};
use crate::disk::{At, Privacy, StagingDir, create_folders, inside};
use crate::{Resource, WriteError};

/// The name in the draft of the receipt that announces a change.
const ANNOUNCEMENT: &str = ".embed-skill.announcement.json";
/// Where a file is while its digest is checked for the last time. No editor saves to that name.
const TAKEN_OUT: &str = ".embed-skill.old";

/// Writes all that `action` needs into the draft. Removing a skill needs nothing.
pub(super) fn stage(
    action: &Action,
    files: &[Resource],
    staging: &StagingDir,
) -> Result<(), WriteError> {
    staging.clear();
    match action {
        Action::Create(receipt) => {
            staging.write_all(files, Resource::portable_bytes)?;
            staging.write(RECEIPT, &receipt.to_json(), false)
        }
        Action::Change(change) if !files.is_empty() => {
            staging.write_all(
                files.iter().filter(|file| change.write.contains(file.path())),
                Resource::portable_bytes,
            )?;
            staging.write(ANNOUNCEMENT, &announcement(change).to_json(), false)?;
            staging.write(RECEIPT, &change.new.to_json(), false)
        }
        Action::Change(_) | Action::Nothing => Ok(()),
    }
}

fn announcement(change: &Change) -> Receipt {
    let mut receipt = change.old.clone();
    receipt.fingerprint = None;
    for path in change.write.iter().chain(change.delete.keys()) {
        let digests = change.new.digests(path).chain(change.delete.get(path));
        receipt.unfinished.entry(path.clone()).or_default().extend(digests.cloned());
    }
    receipt
}

/// One change to the disk.
pub(super) enum Step<'a> {
    Create,
    /// Deals with the file that a killed run had taken out.
    Recover(&'a Receipt),
    Announce,
    AnnounceRemoval,
    SetAside(&'a str),
    TakeOut(&'a str),
    /// Deletes the file that was taken out of this path, if it has this digest.
    Delete(&'a str, &'a str),
    MoveIn(&'a str, &'a Change),
    RemoveEmptyFolders(&'a Change),
    Finish,
    FinishRemoval(&'a Receipt),
}

pub(super) fn steps(action: &Action, is_removal: bool) -> Vec<Step<'_>> {
    let change = match action {
        Action::Nothing => return Vec::new(),
        Action::Create(_) => return vec![Step::Create],
        Action::Change(change) => change,
    };
    let mut steps = vec![
        Step::Recover(&change.old),
        if is_removal { Step::AnnounceRemoval } else { Step::Announce },
    ];
    steps.extend(change.set_aside.iter().map(|path| Step::SetAside(path)));
    let (replaced, gone): (Vec<_>, Vec<_>) =
        change.delete.iter().partition(|(path, _)| change.write.contains(*path));
    // SKILL.md goes first and comes last, so that no agent loads half a skill for long.
    for (path, digest) in gone
        .iter()
        .filter(|(path, _)| *path == SKILL_MD)
        .chain(gone.iter().filter(|(path, _)| *path != SKILL_MD))
    {
        steps.extend([Step::TakeOut(path), Step::Delete(path, digest)]);
    }
    let replaced = BTreeMap::from_iter(replaced);
    for path in
        change.write.iter().filter(|path| *path != SKILL_MD).chain(change.write.get(SKILL_MD))
    {
        steps.extend(
            replaced
                .get(path)
                .into_iter()
                .flat_map(|digest| [Step::TakeOut(path), Step::Delete(path, digest)]),
        );
        steps.push(Step::MoveIn(path, change));
    }
    steps.extend([
        Step::RemoveEmptyFolders(change),
        if is_removal { Step::FinishRemoval(&change.new) } else { Step::Finish },
    ]);
    steps
}

/// Why the steps ended early.
pub(super) enum Stop {
    /// The user has just saved the file at this path.
    Edited(String),
    Failed(WriteError),
}

impl From<WriteError> for Stop {
    fn from(error: WriteError) -> Self {
        Self::Failed(error)
    }
}

/// Takes the steps for one skill's folder.
pub(super) struct Worker<'a> {
    folder: &'a Path,
    staging: &'a StagingDir,
    pub(super) aside: Aside<'a>,
    /// The modes of the files that have gone, for those that take their places.
    modes: BTreeMap<PathBuf, Permissions>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(folder: &'a Path, staging: &'a StagingDir) -> Self {
        Self { folder, staging, aside: Aside::new(folder), modes: BTreeMap::new() }
    }

    pub(super) fn take(&mut self, step: &Step<'_>) -> Result<(), Stop> {
        let (folder, draft) = (self.folder, self.staging.draft());
        let [receipt, removing, taken_out] =
            [RECEIPT, RECEIPT_WHILE_REMOVING, TAKEN_OUT].map(|name| folder.join(name));
        match *step {
            Step::Create => {
                match folder.symlink_metadata() {
                    Ok(found) if found.is_dir() => fs::remove_dir(folder).at(folder)?,
                    Ok(_) => self
                        .aside
                        .take(folder, &folder.file_name().unwrap_or_default().to_string_lossy())?,
                    Err(_) => {}
                }
                fs::rename(draft, folder).at(folder)?;
            }
            Step::Recover(old) if taken_out.symlink_metadata().is_ok() => {
                let digest = digest_of(&taken_out).unwrap_or_default();
                if old.paths().any(|path| old.digests(path).any(|ours| *ours == digest)) {
                    fs::remove_file(&taken_out).at(&taken_out)?;
                } else {
                    self.aside.take(&taken_out, "recovered")?;
                }
            }
            Step::Recover(_) => {}
            Step::Announce => {
                fs::rename(draft.join(ANNOUNCEMENT), &receipt).at(&receipt)?;
                unless_missing(fs::remove_file(&removing)).at(&removing)?;
            }
            Step::AnnounceRemoval => {
                unless_missing(fs::rename(&receipt, &removing)).at(&receipt)?
            }
            Step::SetAside(path) => {
                let from = self.note_mode(path)?;
                self.aside.take(&from, path)?;
            }
            Step::TakeOut(path) => {
                let from = self.note_mode(path)?;
                unless_missing(fs::rename(&from, &taken_out)).at(&from)?;
            }
            Step::Delete(path, digest) => match digest_of(&taken_out) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Ok(found) if found == digest => fs::remove_file(&taken_out).at(&taken_out)?,
                _ => {
                    if move_without_replacing(&taken_out, &inside(folder, path)?).is_err() {
                        self.aside.take(&taken_out, path)?;
                    }
                    return Err(Stop::Edited(path.to_owned()));
                }
            },
            Step::MoveIn(path, change) => self.move_in(path, change)?,
            Step::RemoveEmptyFolders(change) => {
                for path in change.old.paths().chain(&change.set_aside) {
                    let parents = Path::new(path)
                        .ancestors()
                        .skip(1)
                        .filter(|parent| *parent != Path::new(""));
                    // Nothing is removed through a link, and this stops at a folder that holds something.
                    if !parents.clone().any(|parent| folder.join(parent).is_symlink()) {
                        let _ = parents.into_iter().try_for_each(|parent| {
                            unless_missing(fs::remove_dir(folder.join(parent)))
                        });
                    }
                }
            }
            Step::Finish => fs::rename(draft.join(RECEIPT), &receipt).at(&receipt)?,
            Step::FinishRemoval(_) if folder.read_dir().at(folder)?.count() == 1 => {
                fs::remove_file(&removing).and_then(|()| fs::remove_dir(folder)).at(folder)?;
            }
            // Beside the user's own files an empty receipt stays, so that the skill can come back.
            Step::FinishRemoval(empty) => {
                if self.staging.write(RECEIPT, &empty.to_json(), false).is_ok() {
                    fs::rename(draft.join(RECEIPT), &receipt)
                        .and_then(|()| fs::remove_file(&removing))
                        .at(&receipt)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the file's place on the disk.
    fn note_mode(&mut self, path: &str) -> Result<PathBuf, WriteError> {
        let file = inside(self.folder, path)?;
        if let Some(found) = file.symlink_metadata().ok().filter(fs::Metadata::is_file) {
            self.modes.insert(file.clone(), found.permissions());
        }
        Ok(file)
    }

    fn move_in(&self, path: &str, change: &Change) -> Result<(), Stop> {
        let (from, to) = (inside(&self.staging.draft(), path)?, inside(self.folder, path)?);
        if let Some(old_mode) = self.modes.get(&to) {
            let is_executable =
                |receipt: &Receipt| receipt.files.get(path).map(|record| record.executable);
            let wanted = is_executable(&change.new).filter(|wanted| {
                change.resets_modes || is_executable(&change.old) != Some(*wanted)
            });
            keep_mode(&from, old_mode, wanted).at(&from)?;
        }
        if to.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            // Only empty folders are left here, and only those can be removed this way.
            for entry in WalkDir::new(&to).contents_first(true) {
                fs::remove_dir(entry.at(&to)?.path()).at(&to)?;
            }
        }
        to.parent().map_or(Ok(()), |parent| create_folders(parent, Privacy::Usual)).at(&to)?;
        match move_without_replacing(&from, &to) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(Stop::Edited(path.to_owned()))
            }
            moved => Ok(moved.at(&to)?),
        }
    }
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Unlike a rename, a hard link fails if the name is taken. Some file systems have none.
fn move_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    match fs::hard_link(from, to) {
        Ok(()) => fs::remove_file(from),
        Err(_) if to.symlink_metadata().is_ok() => Err(ErrorKind::AlreadyExists.into()),
        Err(_) => fs::rename(from, to),
    }
}

/// Gives `file` the mode of the one that it replaces, with the executable bits set as `executable` says.
#[cfg(unix)]
fn keep_mode(file: &Path, old: &Permissions, executable: Option<bool>) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = match executable {
        None => old.mode() & 0o777,
        Some(true) => (old.mode() & 0o644) | ((old.mode() & 0o444) >> 2),
        Some(false) => old.mode() & 0o644,
    };
    fs::set_permissions(file, Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn keep_mode(_: &Path, _: &Permissions, _: Option<bool>) -> io::Result<()> {
    Ok(())
}
