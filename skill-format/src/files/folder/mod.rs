//! An open folder, whose entries are reached without following links unless asked to.
//!
//! Both kinds have the same methods. The macros use the portable one on every platform, which
//! keeps `rustix` out of their build.

use std::ffi::OsString;
use std::io;

#[cfg_attr(all(unix, feature = "load"), path = "openat.rs")]
#[cfg_attr(not(all(unix, feature = "load")), path = "portable.rs")]
mod system;

pub(crate) use system::{Folder, Identity, read};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    Link,
    Special,
}

pub(crate) struct Entry {
    pub(crate) name: OsString,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy)]
pub(crate) struct Stat {
    pub(crate) kind: Kind,
    pub(crate) size: u64,
    /// Unix permission bits. Zero where there are none.
    pub(crate) mode: u32,
}

impl Stat {
    pub(crate) fn is_executable(self) -> bool {
        self.mode & 0o111 != 0
    }

    pub(crate) fn is_readable_by_all(self) -> bool {
        self.mode & 0o444 == 0o444
    }
}

fn replaced() -> io::Error {
    io::Error::other("it was replaced while the skill was being read")
}
