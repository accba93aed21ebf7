//! Backing up the files that `force` displaces, so that they are kept but no agent loads them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use embed_skill_format::data::SKILL_MD;

use crate::WriteError;
use crate::disk::{At, Privacy, create_folders, inside, remove_link};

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

    /// Moves the file at `from` to `path` in the backup. A symlink is replaced by a note of its
    /// target.
    pub(super) fn store(&mut self, from: &Path, path: &str) -> Result<(), WriteError> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => self.create()?,
        };
        let folder = self.folder.insert(folder);
        // Some agents find SKILL.md even in hidden folders and through symlinks, so rename it.
        let is_skill_md = from.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_MD))
            || path == SKILL_MD;
        let to = inside(
            folder,
            &if is_skill_md { format!("{path}.displaced") } else { path.to_owned() },
        )?;
        create_folders(to.parent().unwrap_or(folder), Privacy::Usual).at(&to)?;
        match from.read_link() {
            Ok(target) => {
                let note = format!("This was a link to {}\n", target.display());
                fs::write(&to, note).and_then(|()| remove_link(from)).at(from)
            }
            Err(_) => fs::rename(from, &to).at(from),
        }
    }

    fn create(&self) -> Result<PathBuf, WriteError> {
        let all = self.skill_folder.with_file_name(BACKUPS);
        // The backup is private, because the folder that the files come from may be.
        create_folders(&all, Privacy::Private).at(&all)?;
        let name = self.skill_folder.file_name().unwrap_or_default().to_string_lossy();
        let mut number = 1;
        loop {
            let folder = all.join(format!("{name}-{number}"));
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                created => return created.at(&all).map(|()| folder),
            }
        }
    }
}
