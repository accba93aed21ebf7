//! Backing up the files that an install displaces, so that they are kept but no agent loads them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use embed_skill_format::data::SKILL_MD;

use crate::WriteError;
use crate::disk::{
    At, Privacy, create_folder, create_folders, descendants, inherit_owner, inside, remove_link,
};

/// The folder of backups. It is next to the skills, so that a rename can move files into it.
const BACKUPS: &str = ".embed-skill-displaced";

pub(super) struct Backup<'a> {
    skill_folder: &'a Path,
    /// This backup's own folder, created when the first file is backed up.
    pub(super) folder: Option<PathBuf>,
}

impl<'a> Backup<'a> {
    pub(super) fn new(skill_folder: &'a Path) -> Self {
        Self { skill_folder, folder: None }
    }

    /// Moves the file or folder at `from` to `path` in the backup. A symlink is replaced by a note
    /// of its target.
    pub(super) fn store(&mut self, from: &Path, path: &str) -> Result<(), WriteError> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => self.create()?,
        };
        let folder = self.folder.insert(folder);
        let to = hidden_from_agents(&inside(folder, path)?);
        create_folders(to.parent().unwrap_or(folder), Privacy::Usual).at(&to)?;
        if let Ok(target) = from.read_link() {
            let note = format!("This was a link to {}\n", target.display());
            fs::write(&to, note).and_then(|()| inherit_owner(&to)).at(&to)?;
            return remove_link(from).at(from);
        }
        fs::rename(from, &to).at(from)?;
        let contents = if to.is_dir() { descendants(&to).at(&to)? } else { Vec::new() };
        // Contents come first, so that no path changes before it is used.
        for (path, _) in contents.iter().rev() {
            let hidden = hidden_from_agents(path);
            if hidden != *path {
                fs::rename(path, hidden).at(path)?;
            }
        }
        Ok(())
    }

    fn create(&self) -> Result<PathBuf, WriteError> {
        let all = self.skill_folder.with_file_name(BACKUPS);
        // The backup is private, because the folder that the files come from may be.
        create_folders(&all, Privacy::Private).at(&all)?;
        let name = self.skill_folder.file_name().unwrap_or_default().to_string_lossy();
        let mut number = 1;
        loop {
            let folder = all.join(format!("{name}-{number}"));
            match create_folder(&folder, Privacy::Usual).and_then(|()| inherit_owner(&folder)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                created => return created.at(&all).map(|()| folder),
            }
        }
    }
}

/// Some agents find SKILL.md even in hidden folders, so it gets a name that is not yet taken.
fn hidden_from_agents(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_MD)) {
        name.push(".displaced");
        while Path::new(&name).symlink_metadata().is_ok() {
            name.push("_");
        }
    }
    name.into()
}
