//! Recording which files and folders the reader accesses.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use embed_skill_format::Disk;
use embed_skill_format::data::Origin;
use embed_skill_format::tree::{Entry, Folder, Identity, OpenFile, Stat, Tree};

/// A wrapper around [`Disk`] that records every path it is asked about.
#[derive(Default)]
pub(crate) struct RecordingDisk(Mutex<Vec<PathBuf>>);

struct RecordingFolder<'a> {
    disk: &'a RecordingDisk,
    path: PathBuf,
    folder: Box<dyn Folder + 'a>,
}

impl RecordingDisk {
    pub(crate) fn into_paths(self) -> Vec<PathBuf> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, path: PathBuf) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(path);
    }

    fn record_folder<'a>(
        &'a self,
        path: PathBuf,
        opened: io::Result<Box<dyn Folder + 'a>>,
    ) -> io::Result<Box<dyn Folder + 'a>> {
        self.record(path.clone());
        Ok(Box::new(RecordingFolder { disk: self, path, folder: opened? }))
    }
}

impl Tree for RecordingDisk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Folder + '_>> {
        self.record_folder(path.to_owned(), Disk.open(path))
    }

    fn origin(&self, path: &Path) -> Origin {
        Disk.origin(path)
    }

    fn depends_on(&self, path: &Path) {
        self.record(path.to_owned());
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.record(path.to_owned());
        Disk.real_path(path)
    }
}

impl Folder for RecordingFolder<'_> {
    fn entries(&self) -> &[Entry] {
        self.folder.entries()
    }

    fn child(&self, name: &OsStr, follow: bool) -> io::Result<Box<dyn Folder + '_>> {
        self.disk.record_folder(self.path.join(name), self.folder.child(name, follow))
    }

    fn stat(&self, name: &OsStr, follow: bool) -> io::Result<Stat> {
        self.disk.record(self.path.join(name));
        self.folder.stat(name, follow)
    }

    fn open_file(&self, name: &OsStr, follow: bool) -> io::Result<OpenFile<'_>> {
        self.disk.record(self.path.join(name));
        self.folder.open_file(name, follow)
    }

    fn identity(&self) -> io::Result<Identity> {
        self.folder.identity()
    }
}
