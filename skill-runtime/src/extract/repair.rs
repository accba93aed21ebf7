//! Repairing an extracted copy one file at a time, since scripts may be running in it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::disk::{
    At, Privacy, StagingDir, WriteError, create_folders, has_mode, inside, remove_link,
};
use crate::{Resource, Skill};

/// The files of `skill` that are missing from `folder`, or differ in contents, mode or type.
pub(super) fn damaged<'a>(skill: &'a Skill, folder: &Path) -> Vec<&'a Resource> {
    let is_intact = |file: &Resource| -> Option<bool> {
        let path = inside(folder, file.path()).ok()?;
        let metadata = path.symlink_metadata().ok()?;
        let is_alike = metadata.is_file()
            && metadata.len() == file.size() as u64
            && has_mode(&metadata.permissions(), file.is_executable())
            && folders_above(&path, folder).all(is_real_folder);
        Some(is_alike && fs::read(&path).ok()? == file.bytes())
    };
    skill.resources().iter().filter(|file| is_intact(file) != Some(true)).collect()
}

pub(super) fn repair(
    damaged: &[&Resource],
    folder: &Path,
    staging: &StagingDir,
) -> Result<(), WriteError> {
    staging.write_all(damaged.iter().copied(), Resource::bytes)?;
    if !is_real_folder(folder) {
        return staging.replace(folder);
    }
    for file in damaged {
        let path = inside(folder, file.path())?;
        for above in Vec::from_iter(folders_above(&path, folder)).into_iter().rev() {
            if !is_real_folder(above) {
                move_aside(above)?;
                create_folders(above, Privacy::Private).at(above)?;
            }
        }
        if is_real_folder(&path) {
            move_aside(&path)?;
        }
        fs::rename(inside(&staging.draft(), file.path())?, &path).at(&path)?;
    }
    Ok(())
}

/// The ancestors of `path`, from its parent up to and including `top`.
fn folders_above<'a>(path: &'a Path, top: &'a Path) -> impl Iterator<Item = &'a Path> {
    path.ancestors().skip(1).take_while(move |above| above.starts_with(top))
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Renames a file that is where the skill needs a folder, or the reverse. A symlink holds no data,
/// so it is removed instead.
fn move_aside(path: &Path) -> Result<(), WriteError> {
    if path.is_symlink() {
        return remove_link(path).at(path);
    }
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    let mut names = (1_u64..).map(|number| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".moved-{number}"));
        PathBuf::from(name)
    });
    match names.find(|name| is_free(name)) {
        Some(name) if !is_free(path) => fs::rename(path, name).at(path),
        _ => Ok(()),
    }
}
