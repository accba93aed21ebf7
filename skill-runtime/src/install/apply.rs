//! Applying a plan in steps. It is safe for the process to be killed after any step.
//!
//! New files are staged first, so a full disk changes nothing. An interim receipt then lists the
//! files that are about to change, so that any version can finish the work or undo it.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::path::Path;

use embed_skill_format::data::{RECEIPT, SKILL_MD, path};

use super::backup::Backup;
use super::change::{Change, FileChange};
use super::plan::Action;
use super::probe::digest_of;
use super::receipt_file::RECEIPT_WHILE_REMOVING;
use crate::disk::{At, Privacy, StagingDir, create_folders, descendants, inside};
use crate::receipt::Receipt;
use crate::{Resource, WriteError};

/// The staged name of the interim receipt, which lists the files that are about to change.
const INTERIM_RECEIPT: &str = ".embed-skill.interim.json";
/// A file's temporary name during the last digest check before it is deleted. No editor saves to
/// this name, so the file cannot change after the check.
const TAKEN_OUT: &str = ".embed-skill.old";

/// Writes the files that `action` needs into the staging folder. A removal needs none.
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
            let written = change.files.iter().filter(|file| file.writes);
            staging.write_all(
                written.filter_map(|change| Some(&files[path::find(files, &change.path).ok()?])),
                Resource::portable_bytes,
            )?;
            staging.write(INTERIM_RECEIPT, &interim_receipt(change).to_json(), false)?;
            staging.write(RECEIPT, &change.new.to_json(), false)
        }
        Action::Change(_) | Action::Nothing => Ok(()),
    }
}

fn interim_receipt(change: &Change) -> Receipt {
    let mut receipt = change.old.clone();
    receipt.fingerprint = None;
    for FileChange { path, deletes, .. } in &change.files {
        for digest in change.new.file(path).map(|record| &record.sha256).into_iter().chain(deletes)
        {
            receipt.add_unfinished(path, digest);
        }
    }
    receipt.sort();
    receipt
}

/// One change to the disk.
pub(super) enum Step<'a> {
    /// Backs up whatever is at the path of the skill's folder.
    Vacate,
    Create,
    /// Cleans up a `TAKEN_OUT` file left by a killed run: deletes it if ours, or else backs it up.
    Recover(&'a Receipt),
    Begin,
    BeginRemoval,
    BackUp(&'a str),
    TakeOut(&'a str),
    /// Deletes the file that was taken out of this path, if it has this digest.
    Delete(&'a str, &'a str),
    MoveIn(&'a FileChange, &'a Change),
    RemoveEmptyFolders(&'a Change),
    Finish,
    FinishRemoval(&'a Receipt),
}

pub(super) fn steps(action: &Action, is_removal: bool) -> Vec<Step<'_>> {
    let change = match action {
        Action::Nothing => return Vec::new(),
        Action::Create(_) => return vec![Step::Vacate, Step::Create],
        Action::Change(change) => change,
    };
    let mut steps =
        vec![Step::Recover(&change.old), if is_removal { Step::BeginRemoval } else { Step::Begin }];
    steps.extend(change.back_up.iter().map(|path| Step::BackUp(path)));
    // SKILL.md is deleted first and written last, so that agents rarely see a partial skill.
    for (writes, is_main) in [(false, true), (false, false), (true, false), (true, true)] {
        for file in &change.files {
            if (file.writes, file.path == SKILL_MD) == (writes, is_main) {
                if let Some(digest) = &file.deletes {
                    steps.extend([Step::TakeOut(&file.path), Step::Delete(&file.path, digest)]);
                }
                steps.extend(writes.then_some(Step::MoveIn(file, change)));
            }
        }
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

/// Runs the steps for one skill's folder.
pub(super) struct Worker<'a> {
    folder: &'a Path,
    staging: &'a StagingDir,
    pub(super) backup: Backup<'a>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(folder: &'a Path, staging: &'a StagingDir) -> Self {
        Self { folder, staging, backup: Backup::new(folder) }
    }

    pub(super) fn run(&mut self, step: &Step<'_>) -> Result<(), Stop> {
        let (folder, draft) = (self.folder, self.staging.draft());
        let [receipt, removing, taken_out] =
            [RECEIPT, RECEIPT_WHILE_REMOVING, TAKEN_OUT].map(|name| folder.join(name));
        match *step {
            Step::Vacate => match folder.symlink_metadata() {
                Ok(found) if found.is_dir() && fs::remove_dir(folder).is_ok() => {}
                Ok(_) => {
                    let name = folder.file_name().unwrap_or_default().to_string_lossy();
                    self.backup.store(folder, &name)?;
                }
                Err(_) => {}
            },
            Step::Create => fs::rename(draft, folder).at(folder)?,
            Step::Recover(old) if taken_out.symlink_metadata().is_ok() => {
                let digest = digest_of(&taken_out).unwrap_or_default();
                if old.paths().any(|path| old.lists(path, &digest)) {
                    fs::remove_file(&taken_out).at(&taken_out)?;
                } else {
                    self.backup.store(&taken_out, "recovered")?;
                }
            }
            Step::Recover(_) => {}
            Step::Begin => {
                fs::rename(draft.join(INTERIM_RECEIPT), &receipt).at(&receipt)?;
                unless_missing(fs::remove_file(&removing)).at(&removing)?;
            }
            Step::BeginRemoval => unless_missing(fs::rename(&receipt, &removing)).at(&receipt)?,
            Step::BackUp(path) => self.backup.store(&inside(folder, path)?, path)?,
            Step::TakeOut(path) => {
                let from = inside(folder, path)?;
                unless_missing(fs::rename(&from, &taken_out)).at(&from)?;
            }
            Step::Delete(path, digest) => match digest_of(&taken_out) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Ok(found) if found == digest => fs::remove_file(&taken_out).at(&taken_out)?,
                _ => {
                    if move_without_replacing(&taken_out, &inside(folder, path)?).is_err() {
                        self.backup.store(&taken_out, path)?;
                    }
                    return Err(Stop::Edited(path.to_owned()));
                }
            },
            Step::MoveIn(file, change) => self.move_in(file, change)?,
            Step::RemoveEmptyFolders(change) => {
                for path in change.old.paths().chain(change.back_up.iter().map(String::as_str)) {
                    let parents = Path::new(path)
                        .ancestors()
                        .skip(1)
                        .filter(|parent| *parent != Path::new(""));
                    // Never remove through a symlink, and stop at the first non-empty folder.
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
            // The user's own files remain. Leave an empty receipt, so that a later install does not
            // take the folder for someone else's.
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

    fn move_in(&self, file: &FileChange, change: &Change) -> Result<(), Stop> {
        let path = &file.path;
        let (from, to) = (inside(&self.staging.draft(), path)?, inside(self.folder, path)?);
        if let Some(old_mode) = &file.permissions {
            let is_executable =
                |receipt: &Receipt| receipt.file(path).map(|record| record.executable);
            let wanted = is_executable(&change.new).filter(|wanted| {
                change.resets_modes || is_executable(&change.old) != Some(*wanted)
            });
            keep_mode(&from, old_mode, wanted).at(&from)?;
        }
        if to.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            // Only empty folders should be left here, and `remove_dir` fails on anything else.
            for (inner, _) in descendants(&to).at(&to)?.iter().rev() {
                fs::remove_dir(inner).at(&to)?;
            }
            fs::remove_dir(&to).at(&to)?;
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

/// Moves by hard link, which unlike a rename fails if `to` exists. Falls back to a rename on file
/// systems without hard links.
fn move_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    match fs::hard_link(from, to) {
        Ok(()) => fs::remove_file(from),
        Err(_) if to.symlink_metadata().is_ok() => Err(ErrorKind::AlreadyExists.into()),
        Err(_) => fs::rename(from, to),
    }
}

/// Gives `file` the mode of the file that it replaces. `executable`, if given, sets or clears the
/// executable bits.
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
