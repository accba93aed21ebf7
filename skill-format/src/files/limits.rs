//! How much a skill may hold, and counting a skill against that.

use crate::data::SKILL_MD;
use crate::report::fault::Fault;

/// How much a skill may hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The size of SKILL.md.
    pub max_skill_md_bytes: u64,
    /// The size of the frontmatter.
    pub max_frontmatter_bytes: u64,
    /// The nesting of the frontmatter.
    pub max_frontmatter_depth: u64,
    /// The number of files, and also of folders.
    pub max_files: u64,
    /// The size of all files together.
    pub max_bytes: u64,
    /// The nesting of folders, in a skill and in a search.
    pub max_depth: u64,
    /// The number of folders that one search looks at.
    pub max_search_folders: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_skill_md_bytes: 4 << 20,
            max_frontmatter_bytes: 64 << 10,
            max_frontmatter_depth: 32,
            max_files: 10_000,
            max_bytes: 256 << 20,
            max_depth: 32,
            max_search_folders: 50_000,
        }
    }
}

impl Limits {
    /// Each limit with the name of its option.
    pub fn by_name(&mut self) -> [(&'static str, &mut u64); 7] {
        let Self {
            max_skill_md_bytes,
            max_frontmatter_bytes,
            max_frontmatter_depth,
            max_files,
            max_bytes,
            max_depth,
            max_search_folders,
        } = self;
        [
            ("max_skill_md_bytes", max_skill_md_bytes),
            ("max_frontmatter_bytes", max_frontmatter_bytes),
            ("max_frontmatter_depth", max_frontmatter_depth),
            ("max_files", max_files),
            ("max_bytes", max_bytes),
            ("max_depth", max_depth),
            ("max_search_folders", max_search_folders),
        ]
    }
}

/// Counts a skill against its limits.
pub(crate) struct Tally<'a> {
    limits: &'a Limits,
    files: u64,
    folders: u64,
    pub(crate) bytes: u64,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(limits: &'a Limits) -> Self {
        Self { limits, files: 0, folders: 0, bytes: 0 }
    }

    pub(crate) fn file(&mut self, path: &str, size: u64) -> Result<(), Fault> {
        let Limits { max_skill_md_bytes, max_files, max_bytes, .. } = *self.limits;
        self.files += 1;
        self.bytes = self.bytes.saturating_add(size);
        if path == SKILL_MD && size > max_skill_md_bytes {
            Err(Fault::limit("SKILL.md is too large", "max_skill_md_bytes", max_skill_md_bytes)
                .in_file(path))
        } else if self.files > max_files {
            Err(Fault::limit("the skill has too many files", "max_files", max_files))
        } else if self.bytes > max_bytes {
            Err(Fault::limit("with this file the skill is too large", "max_bytes", max_bytes)
                .in_file(path))
        } else {
            Ok(())
        }
    }

    pub(crate) fn folder(&mut self, path: &str) -> Result<(), Fault> {
        let Limits { max_files, max_depth, .. } = *self.limits;
        self.folders += 1;
        if path.split('/').count() as u64 > max_depth {
            Err(Fault::limit("folders are nested too deeply", "max_depth", max_depth).in_file(path))
        } else if self.folders > max_files {
            Err(Fault::limit("the skill has too many folders", "max_files", max_files))
        } else {
            Ok(())
        }
    }
}
