//! Folders as paths, with the standard library alone.

use std::ffi::OsStr;
use std::fs::{self, File, FileType, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Entry, Kind, Stat, replaced};

/// The same for two handles exactly when they are the same folder.
pub(crate) type Identity = PathBuf;

pub(crate) struct Folder {
    path: PathBuf,
    pub(crate) entries: Vec<Entry>,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            entries.push(Entry { kind: kind(entry.file_type()?), name: entry.file_name() });
        }
        Ok(Self { path: path.to_owned(), entries })
    }

    pub(crate) fn child(&self, name: &OsStr, follow: bool) -> io::Result<Self> {
        let child = Self::open(&self.path.join(name))?;
        if self.stat(name, follow)?.kind == Kind::Folder { Ok(child) } else { Err(replaced()) }
    }

    pub(crate) fn stat(&self, name: &OsStr, follow: bool) -> io::Result<Stat> {
        metadata(&self.path.join(name), follow).map(|found| convert(&found))
    }

    pub(crate) fn open_file(&self, name: &OsStr, follow: bool) -> io::Result<(File, Stat)> {
        let path = self.path.join(name);
        let expected = metadata(&path, follow)?;
        if !expected.is_file() {
            return Err(replaced());
        }
        let file = File::open(path)?;
        let opened = file.metadata()?;
        if is_same(&expected, &opened) { Ok((file, convert(&opened))) } else { Err(replaced()) }
    }

    pub(crate) fn identity(&self) -> io::Result<Identity> {
        self.path.canonicalize()
    }
}

/// The first `size` bytes.
pub(crate) fn read(mut file: File, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size];
    file.read_exact(&mut bytes).map(|()| bytes)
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

/// The standard library has no stable file identity here, so the times stand in for it.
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
