//! Where files come from: a disk, memory or an archive.
//!
//! The walk and the search use trait objects, so they are compiled once for all sources.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use crate::data::Origin;

/// A source of folders.
pub trait Tree: Sync {
    /// Opens the folder at `path`, following symlinks.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Folder + '_>>;

    /// The origin of a skill whose folder is `path`.
    fn origin(&self, path: &Path) -> Origin;

    /// The canonical form of `path`. `None` if it does not exist, or if the tree has no symlinks.
    fn real_path(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Notes that the result depends on the file at `path`, which is above the folder being read and
    /// may not exist. It is called only for a tree that has a [`real_path`](Self::real_path).
    fn depends_on(&self, _path: &Path) {}

    /// Whether the author named the folder at `path`. Nobody named the root of an archive, and
    /// GitHub names the top folder of a download.
    fn is_named(&self, _path: &Path) -> bool {
        true
    }

    /// Whether `pack` chose these files, so that an ignored file or test case is there on purpose.
    fn is_packed(&self) -> bool {
        false
    }
}

/// An open folder. A symlink is followed only if `follow` is true.
pub trait Folder {
    /// What the folder holds, in any order.
    fn entries(&self) -> &[Entry];

    /// Opens the folder called `name`.
    fn child(&self, name: &OsStr, follow: bool) -> io::Result<Box<dyn Folder + '_>>;

    /// The metadata of the entry called `name`, without opening it.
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
    /// The entry's type, without following a symlink.
    pub kind: Kind,
}

/// The type of an entry.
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

/// The metadata of an entry.
#[derive(Clone, Copy, Debug)]
pub struct Stat {
    /// The entry's type.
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
    /// The metadata of the opened file, even if its path has since been replaced.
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
    /// A device number and an inode number, or their equivalents.
    Number(i128, i128),
    /// A canonical path.
    Path(PathBuf),
}

/// The error for an entry that was replaced after its folder was listed.
pub fn replaced() -> io::Error {
    io::Error::other("it was replaced while the skill was being read")
}

/// The text of the regular file `name` in `folder`, if it is no larger than `max_bytes`.
pub(crate) fn text_up_to(folder: &dyn Folder, name: &OsStr, max_bytes: u64) -> Option<String> {
    folder
        .stat(name, false)
        .ok()
        .filter(|stat| stat.kind == Kind::File && stat.size <= max_bytes)?;
    String::from_utf8(folder.open_file(name, false).ok()?.into_bytes().ok()?).ok()
}
