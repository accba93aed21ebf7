//! Where files come from: a disk, memory or an archive.
//!
//! The walk and the search use these traits as objects, so they are compiled once for all sources.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use crate::data::Origin;

/// A source of folders.
pub trait Tree: Sync {
    /// Opens the folder at `path`, following links on the way.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Folder + '_>>;

    /// The origin of a skill whose folder is `path`.
    fn origin(&self, path: &Path) -> Origin;

    /// `path` with every link resolved. `None` if nothing is there, or if the tree has no links.
    fn real_path(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether the end of `path` is a folder's name. The top of an archive has none.
    fn is_named(&self, _path: &Path) -> bool {
        true
    }
}

/// An open folder. An entry that is a link is followed only if `follow` is true.
pub trait Folder {
    /// What the folder holds, in any order.
    fn entries(&self) -> &[Entry];

    /// Opens the folder called `name`.
    fn child(&self, name: &OsStr, follow: bool) -> io::Result<Box<dyn Folder + '_>>;

    /// Looks at the entry called `name`, without opening it.
    fn stat(&self, name: &OsStr, follow: bool) -> io::Result<Stat>;

    /// Opens the regular file called `name`.
    fn open_file(&self, name: &OsStr, follow: bool) -> io::Result<OpenFile<'_>>;

    /// A value that is equal for two open folders exactly when they are the same folder.
    fn identity(&self) -> io::Result<Identity>;
}

/// A name in a folder.
#[derive(Debug)]
pub struct Entry {
    /// The name, which may not be UTF-8.
    pub name: OsString,
    /// What it is, without following a link.
    pub kind: Kind,
}

/// What an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A pipe, a socket or a device.
    Special,
}

/// What is known of an entry before it is read.
#[derive(Clone, Copy, Debug)]
pub struct Stat {
    /// What it is.
    pub kind: Kind,
    /// The length in bytes.
    pub size: u64,
    /// Unix permission bits. Zero where there are none.
    pub mode: u32,
}

impl Stat {
    pub(crate) fn is_executable(self) -> bool {
        self.mode & 0o111 != 0
    }
}

/// A file whose size can be checked against the limits before it is read.
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct OpenFile<'a> {
    /// Describes the file that was opened, even if another has taken its name since.
    pub stat: Stat,
    /// Reads the file, given its size.
    pub read: Box<dyn FnOnce(usize) -> io::Result<Vec<u8>> + 'a>,
}

impl OpenFile<'_> {
    pub(crate) fn into_bytes(self) -> io::Result<Vec<u8>> {
        (self.read)(usize::try_from(self.stat.size).unwrap_or(usize::MAX))
    }
}

/// See [`Folder::identity`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    /// A device and a number on it.
    Number(i128, i128),
    /// A path without links.
    Path(PathBuf),
}

/// The error for an entry that is no longer what its folder listed.
pub fn replaced() -> io::Error {
    io::Error::other("it was replaced while the skill was being read")
}
