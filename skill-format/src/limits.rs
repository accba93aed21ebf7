//! The limits on a skill's size and depth, and their enforcement.

use crate::data::SKILL_MD;
use crate::report::fault::Fault;

/// The single list of limits. Calls `$define!` with the name, default and meaning of each.
#[macro_export]
macro_rules! with_limits {
    ($define:ident) => {
        $define! {
            max_skill_md_bytes 4_194_304 "the size of SKILL.md",
            max_frontmatter_bytes 65_536 "the size of the frontmatter",
            max_frontmatter_depth 32 "the nesting of the frontmatter",
            max_files 10_000 "the files in a skill, and also its folders",
            max_bytes 268_435_456 "the size of all of a skill's files together",
            max_depth 32 "the nesting of folders, in a skill and in a search",
            max_search_folders 50_000 "the folders that one search looks at",
        }
    };
}

macro_rules! define {
    ($($name:ident $default:literal $meaning:literal,)*) => {
        /// The limits on a skill's size and depth.
        #[derive(Clone, Copy, Debug)]
        pub struct Limits {
            $(#[doc = $meaning] pub $name: u64,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($name: $default),* }
            }
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(
                Self {
                    name: stringify!($name),
                    meaning: $meaning,
                    default: $default,
                    field: |limits| &mut limits.$name,
                }
            ),*];
        }
    };
}

with_limits!(define);

/// One of the limits on a skill, for a program that lets its users set them.
#[derive(Debug)]
pub struct Limit {
    /// The option's name, such as `max_files`.
    pub name: &'static str,
    /// What it bounds, such as "the size of SKILL.md".
    pub meaning: &'static str,
    /// The default value.
    pub default: u64,
    field: fn(&mut Limits) -> &mut u64,
}

impl Limits {
    /// Changes one limit.
    pub fn set(&mut self, limit: &Limit, value: u64) {
        *(limit.field)(self) = value;
    }

    /// Limits that accept the frontmatter of every skill that has been read before.
    pub(crate) fn highest() -> Self {
        let (max_frontmatter_bytes, max_frontmatter_depth) = (u64::MAX, u64::MAX);
        Self { max_frontmatter_bytes, max_frontmatter_depth, ..Self::default() }.clamped()
    }

    /// Clamps the limits so that offsets into a skill's text fit in 32 bits.
    pub(crate) fn clamped(self) -> Self {
        Self {
            max_skill_md_bytes: self.max_skill_md_bytes.min(1 << 31),
            max_frontmatter_bytes: self.max_frontmatter_bytes.min(1 << 24),
            ..self
        }
    }
}

/// Counts a skill's files, folders and bytes against the limits.
pub(crate) struct LimitCounter<'a> {
    limits: &'a Limits,
    files: u64,
    folders: u64,
    pub(crate) bytes: u64,
}

impl<'a> LimitCounter<'a> {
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
