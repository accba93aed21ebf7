//! Reading the disk through Unix file descriptors. No path is resolved twice, so no file or folder
//! can be swapped for a symlink between a check and a read.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use embed_skill_format::data::Origin;
use embed_skill_format::tree::{Entry, Folder, Identity, Kind, OpenFile, Stat, Tree, replaced};
use rustix::buffer::spare_capacity;
use rustix::fd::{BorrowedFd, OwnedFd};
use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};

pub(super) struct Disk;

impl Tree for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Folder + '_>> {
        list(open(fs::CWD, path.as_os_str(), OFlags::DIRECTORY, true)?)
    }

    fn origin(&self, path: &Path) -> Origin {
        embed_skill_format::Disk.origin(path)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        embed_skill_format::Disk.real_path(path)
    }
}

struct FolderHandle {
    dir: Dir,
    entries: Vec<Entry>,
}

fn list(fd: OwnedFd) -> io::Result<Box<dyn Folder>> {
    let mut folder = FolderHandle { dir: Dir::new(fd)?, entries: Vec::new() };
    while let Some(entry) = folder.dir.read().transpose()? {
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        let kind = match entry.file_type() {
            _ if name == "." || name == ".." => continue,
            FileType::Unknown => folder.stat(name, false)?.kind,
            known => kind(known),
        };
        folder.entries.push(Entry { name: name.to_owned(), kind });
    }
    Ok(Box::new(folder))
}

impl Folder for FolderHandle {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn child(&self, name: &OsStr, follow: bool) -> io::Result<Box<dyn Folder + '_>> {
        list(open(self.dir.fd()?, name, OFlags::DIRECTORY, follow)?)
    }

    fn stat(&self, name: &OsStr, follow: bool) -> io::Result<Stat> {
        let flags = if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        Ok(convert(&fs::statat(self.dir.fd()?, name, flags)?))
    }

    fn open_file(&self, name: &OsStr, follow: bool) -> io::Result<OpenFile<'_>> {
        // Without NONBLOCK, a pipe that has taken the file's place would hang here.
        let file = open(self.dir.fd()?, name, OFlags::NONBLOCK | OFlags::NOCTTY, follow)?;
        let stat = convert(&fs::fstat(&file)?);
        if stat.kind != Kind::File {
            return Err(replaced());
        }
        Ok(OpenFile { stat, read: Box::new(move |size| read(&file, size)) })
    }

    fn identity(&self) -> io::Result<Identity> {
        let stat = self.dir.stat()?;
        Ok(Identity::Number(stat.st_dev.into(), stat.st_ino.into()))
    }
}

/// Reads the first `size` bytes, usually in one system call, without zeroing the buffer first.
fn read(file: &OwnedFd, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    while bytes.len() < size {
        if rustix::io::retry_on_intr(|| rustix::io::read(file, spare_capacity(&mut bytes)))? == 0 {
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
