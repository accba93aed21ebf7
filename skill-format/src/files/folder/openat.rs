//! Folders as Unix file descriptors. No path is resolved twice, so none can be swapped in between.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::buffer::spare_capacity;
use rustix::fd::{BorrowedFd, OwnedFd};
use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};

use super::{Entry, Kind, Stat, replaced};

/// The same for two handles exactly when they are the same folder.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Identity(i128, i128);

pub(crate) struct Folder {
    dir: Dir,
    pub(crate) entries: Vec<Entry>,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Self::list(open(fs::CWD, path.as_os_str(), OFlags::DIRECTORY, true)?)
    }

    pub(crate) fn child(&self, name: &OsStr, follow: bool) -> io::Result<Self> {
        Self::list(open(self.dir.fd()?, name, OFlags::DIRECTORY, follow)?)
    }

    fn list(fd: OwnedFd) -> io::Result<Self> {
        let mut folder = Self { dir: Dir::new(fd)?, entries: Vec::new() };
        while let Some(entry) = folder.dir.read().transpose()? {
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            let kind = match entry.file_type() {
                _ if name == "." || name == ".." => continue,
                FileType::Unknown => folder.stat(name, false)?.kind,
                known => kind(known),
            };
            folder.entries.push(Entry { name: name.to_owned(), kind });
        }
        Ok(folder)
    }

    pub(crate) fn stat(&self, name: &OsStr, follow: bool) -> io::Result<Stat> {
        let flags = if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        Ok(convert(&fs::statat(self.dir.fd()?, name, flags)?))
    }

    pub(crate) fn open_file(&self, name: &OsStr, follow: bool) -> io::Result<(File, Stat)> {
        // Without NONBLOCK, a pipe that has taken the file's place would hang here.
        let fd = open(self.dir.fd()?, name, OFlags::NONBLOCK | OFlags::NOCTTY, follow)?;
        let stat = convert(&fs::fstat(&fd)?);
        if stat.kind == Kind::File { Ok((fd.into(), stat)) } else { Err(replaced()) }
    }

    pub(crate) fn identity(&self) -> io::Result<Identity> {
        let stat = self.dir.stat()?;
        Ok(Identity(stat.st_dev.into(), stat.st_ino.into()))
    }
}

/// The first `size` bytes, in one call as a rule, into memory that is not zeroed first.
pub(crate) fn read(file: File, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    while bytes.len() < size {
        if rustix::io::retry_on_intr(|| rustix::io::read(&file, spare_capacity(&mut bytes)))? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(bytes)
}

fn open(parent: BorrowedFd<'_>, name: &OsStr, flags: OFlags, follow: bool) -> io::Result<OwnedFd> {
    let links = if follow { OFlags::empty() } else { OFlags::NOFOLLOW };
    Ok(fs::openat(parent, name, OFlags::RDONLY | OFlags::CLOEXEC | flags | links, Mode::empty())?)
}

#[allow(clippy::useless_conversion, reason = "the mode has 16 bits on macOS")]
fn convert(stat: &fs::Stat) -> Stat {
    Stat {
        kind: kind(FileType::from_raw_mode(stat.st_mode)),
        size: stat.st_size.try_into().unwrap_or(0),
        mode: stat.st_mode.into(),
    }
}

fn kind(file_type: FileType) -> Kind {
    match file_type {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Folder,
        FileType::Symlink => Kind::Link,
        _ => Kind::Special,
    }
}
