//! A [`Tree`] over the file system that uses only paths and the standard library.
//!
//! The macros use this tree on every platform, which keeps `rustix` out of their build.

use std::ffi::OsStr;
use std::fs::{self, File, FileType, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::tree::{Entry, Folder, Identity, Kind, OpenFile, Stat, Tree, replaced};
use crate::data::Origin;

/// The file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Tree for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Folder + '_>> {
        match DiskFolder::list(path.to_owned()) {
            Ok(folder) => Ok(Box::new(folder)),
            // Only Unix reliably reports `NotADirectory` for a file.
            Err(_) if path.is_file() => Err(io::ErrorKind::NotADirectory.into()),
            Err(cause) => Err(cause),
        }
    }

    fn origin(&self, path: &Path) -> Origin {
        Origin::Folder(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }
}

struct DiskFolder {
    path: PathBuf,
    entries: Vec<Entry>,
}

impl DiskFolder {
    fn list(path: PathBuf) -> io::Result<Self> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&path)? {
            let entry = entry?;
            entries.push(Entry { kind: kind(entry.file_type()?), name: entry.file_name() });
        }
        Ok(Self { path, entries })
    }
}

impl Folder for DiskFolder {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn child(&self, name: &OsStr, follow: bool) -> io::Result<Box<dyn Folder + '_>> {
        let child = Self::list(self.path.join(name))?;
        let is_still_folder = self.stat(name, follow)?.kind == Kind::Folder;
        if is_still_folder { Ok(Box::new(child)) } else { Err(replaced()) }
    }

    fn stat(&self, name: &OsStr, follow: bool) -> io::Result<Stat> {
        metadata(&self.path.join(name), follow).map(|found| convert(&found))
    }

    fn open_file(&self, name: &OsStr, follow: bool) -> io::Result<OpenFile<'_>> {
        let path = self.path.join(name);
        let expected = metadata(&path, follow)?;
        if !expected.is_file() {
            return Err(replaced());
        }
        let mut file = File::open(path)?;
        let opened = file.metadata()?;
        if !is_same(&expected, &opened) {
            return Err(replaced());
        }
        let read = move |size| {
            let mut bytes = vec![0; size];
            file.read_exact(&mut bytes).map(|()| bytes)
        };
        Ok(OpenFile { stat: convert(&opened), read: Box::new(read) })
    }

    fn identity(&self) -> io::Result<Identity> {
        self.path.canonicalize().map(Identity::Path)
    }
}

fn metadata(path: &Path, follow: bool) -> io::Result<Metadata> {
    if follow { path.metadata() } else { path.symlink_metadata() }
}

fn convert(metadata: &Metadata) -> Stat {
    #[cfg(unix)]
    let mode = std::os::unix::fs::MetadataExt::mode(metadata);
    #[cfg(not(unix))]
    let mode = 0;
    Stat { kind: kind(metadata.file_type()), size: metadata.len(), mode }
}

#[cfg(unix)]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

/// Outside Unix, the standard library has no stable file identity, so compare size and timestamps.
#[cfg(not(unix))]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    let mark = |file: &Metadata| (file.len(), file.created().ok(), file.modified().ok());
    mark(a) == mark(b)
}

fn kind(file_type: FileType) -> Kind {
    match file_type {
        found if found.is_symlink() => Kind::Link,
        found if found.is_dir() => Kind::Folder,
        found if found.is_file() => Kind::File,
        _ => Kind::Special,
    }
}
