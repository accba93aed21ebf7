//! Keeping what `force` displaces, where no agent loads it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use embed_skill_format::data::SKILL_MD;

use crate::WriteError;
use crate::disk::{At, Privacy, create_folders, inside};

/// Beside the skills, so that a file gets there by a rename.
const DISPLACED: &str = ".embed-skill-displaced";

pub(super) struct Aside<'a> {
    skill_folder: &'a Path,
    /// A new folder, made when the first file is set aside.
    pub(super) folder: Option<PathBuf>,
}

impl<'a> Aside<'a> {
    pub(super) fn new(skill_folder: &'a Path) -> Self {
        Self { skill_folder, folder: None }
    }

    /// Moves the file or the link at `from`, which is kept under `path`.
    pub(super) fn take(&mut self, from: &Path, path: &str) -> Result<(), WriteError> {
        let folder = match self.folder.take() {
            Some(folder) => folder,
            None => self.create()?,
        };
        let folder = self.folder.insert(folder);
        // Some agents look for SKILL.md in hidden folders too, and through links.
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
                // To Windows, a link to a folder is a folder.
                fs::write(&to, note)
                    .and_then(|()| fs::remove_file(from).or_else(|_| fs::remove_dir(from)))
                    .at(from)
            }
            Err(_) => fs::rename(from, &to).at(from),
        }
    }

    fn create(&self) -> Result<PathBuf, WriteError> {
        let all = self.skill_folder.with_file_name(DISPLACED);
        // The user may have kept others out of the folder that the files come from.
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
