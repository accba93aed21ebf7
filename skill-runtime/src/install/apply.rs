//! Carrying out a plan.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::plan::{Action, Plan};
use super::receipt::Receipt;
use crate::disk::At;
use crate::disk::{Privacy, StagingDir, create_folders, inside};
use crate::{Skill, WriteError};

/// Everything is written aside first, so that a full disk changes nothing. The receipt goes in last.
pub(super) fn apply(
    plan: &Plan,
    skill: &Skill,
    folder: &Path,
    staging: &StagingDir,
) -> Result<(), WriteError> {
    let receipt_name = Receipt::file_name();
    match &plan.action {
        Action::Nothing => return Ok(()),
        Action::Create(receipt) => {
            staging.write_all(skill.resources())?;
            staging.write(&receipt_name, &receipt.to_json(), false)?;
            staging.replace(folder)?;
        }
        Action::Change { remove, write, receipt } => {
            staging
                .write_all(skill.resources().iter().filter(|file| write.contains(file.path())))?;
            staging.write(&receipt_name, &receipt.to_json(), false)?;
            for path in remove {
                fs::remove_file(path).at(path)?;
                let parents = path.ancestors().skip(1).take_while(|parent| *parent != folder);
                // This stops at the first folder that still holds something.
                let _ = parents.into_iter().try_for_each(fs::remove_dir);
            }
            for path in write.iter().chain([&receipt_name]) {
                move_in(&inside(&staging.draft(), path)?, &inside(folder, path)?)?;
            }
            // Beside the user's own files the empty receipt stays, so that the skill can come back.
            if receipt.files.is_empty() && folder.read_dir().at(folder)?.count() == 1 {
                fs::remove_file(folder.join(&receipt_name))
                    .and_then(|()| fs::remove_dir(folder))
                    .at(folder)?;
            }
        }
    }
    staging.clear();
    Ok(())
}

fn move_in(from: &Path, to: &Path) -> Result<(), WriteError> {
    if to.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        // Only empty folders are left here, and only those can be removed this way.
        for entry in WalkDir::new(to).contents_first(true) {
            fs::remove_dir(entry.at(to)?.path()).at(to)?;
        }
    }
    to.parent()
        .map_or(Ok(()), |parent| create_folders(parent, Privacy::Usual))
        .and_then(|()| fs::rename(from, to))
        .at(to)
}
