//! Files in memory, as a tree that the reader can walk.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use embed_skill_format::data::Origin;
use embed_skill_format::tree::{Folder, Kind, Stat, Tree};
use embed_skill_format::{Fault, Listing};

use super::SkillFile;

/// The files of one skill. `open` ignores its path, and always opens the skill's folder.
pub(super) struct MemoryTree(Listing<Vec<u8>>);

impl MemoryTree {
    pub(super) fn new(files: Vec<SkillFile>) -> Result<Self, Fault> {
        let mut listing = Listing::default();
        for SkillFile { path, bytes, mode } in files {
            listing.add(&path, Stat { kind: Kind::File, size: bytes.len() as u64, mode }, bytes)?;
        }
        Ok(Self(listing))
    }
}

impl Tree for MemoryTree {
    fn open(&self, _: &Path) -> io::Result<Box<dyn Folder + '_>> {
        self.0.open(std::iter::empty::<&OsStr>(), &|bytes, _| Ok(bytes.clone()))
    }

    fn origin(&self, _: &Path) -> Origin {
        Origin::Code
    }
}
