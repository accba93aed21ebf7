//! Skills in `.skill` and `.zip` files.

mod tree;
pub(crate) mod write;

use std::path::{Path, PathBuf};

use self::tree::Archive;
use super::filter::is_litter;
use super::main_file::is_main;
use super::tree::{Kind, Tree};
use crate::data::Code;
use crate::report::fault::{Fault, join};
use crate::{Reader, Reading};

impl Reader {
    /// Reads the archive at `path` as it would a folder. There is one reading, unless `is_search`.
    pub(super) fn read_archive(&self, path: &Path, label: &str, is_search: bool) -> Vec<Reading> {
        let archive = match Archive::open(path, &self.limits) {
            Ok(archive) => archive,
            Err(fault) => return vec![self.refuse(fault, path, label)],
        };
        let readings = match only_skill(&archive, path, label) {
            Some((folder, label)) if is_search => self.search(&archive, &folder, &label),
            Some((folder, label)) => vec![self.read(&archive, &folder, &label)],
            None => self.search_some(&archive, path, label),
        };
        if is_search || readings.len() == 1 {
            return readings;
        }
        let message = format!("this archive holds {} skills, not one", readings.len());
        let help = "read it as a set, with `embed_skills!` or `Loader::discover`";
        vec![self.refuse(Fault::new(Code::MissingSkillMd, message, help), path, label)]
    }
}

/// The folder and label of a skill at the archive's root, or inside a chain of lone folders.
fn only_skill(archive: &Archive, path: &Path, label: &str) -> Option<(PathBuf, String)> {
    let top = archive.open(path).ok()?;
    let names = top.entries().iter().filter_map(|entry| Some((entry.name.to_str()?, entry.kind)));
    let names: Vec<_> = names.filter(|(name, _)| !is_litter(name)).collect();
    match names[..] {
        _ if names.iter().any(|(name, _)| is_main(name)) => Some((path.into(), label.into())),
        [(name, Kind::Folder)] => only_skill(archive, &path.join(name), &join(label, name)),
        _ => None,
    }
}
