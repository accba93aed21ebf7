//! A folder tree built from a flat list of paths, for sources that have no real folders.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;

use super::tree::{Entry, Folder, Identity, Kind, OpenFile, Stat};
use crate::data::Code;
use crate::report::fault::Fault;

const FOLDER: Stat = Stat { kind: Kind::Folder, size: 0, mode: 0 };

/// Files by path. `T` is what is needed to read a file: its bytes, or its position in an archive.
#[derive(Debug)]
pub struct Listing<T> {
    /// The root is first. Folders refer to each other by index, so deep nesting needs no recursion.
    folders: Vec<Contents<T>>,
}

/// Reads a file of a [`Listing`], given its size.
pub type ReadFile<'a, T> = &'a dyn Fn(&T, usize) -> io::Result<Vec<u8>>;

#[derive(Debug)]
struct Contents<T> {
    entries: Vec<Entry>,
    by_name: HashMap<OsString, Node<T>>,
}

#[derive(Debug)]
enum Node<T> {
    Folder(usize),
    File(Stat, T),
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self { folders: vec![Contents::empty()] }
    }
}

impl<T> Listing<T> {
    /// Adds a file and its parent folders.
    ///
    /// # Errors
    ///
    /// If `path` escapes the root, or conflicts with a path that was already added.
    pub fn add(&mut self, path: &str, stat: Stat, file: T) -> Result<(), Fault> {
        let invalid = |why: &str| {
            let help = "give each file its own relative path, such as `references/api.md`";
            Fault::new(Code::InvalidPath, format!("`{path}` {why}"), help)
        };
        let names: Vec<&str> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        let is_inside = !path.starts_with('/') && !path.contains('\0') && !names.contains(&"..");
        let Some((name, parents)) = names.split_last().filter(|_| is_inside) else {
            return Err(invalid("is not a path inside the skill"));
        };
        let mut current = 0;
        for parent in parents {
            current = match self.folders[current].by_name.get(OsStr::new(parent)) {
                Some(Node::Folder(position)) => *position,
                Some(Node::File(..)) => return Err(invalid("is inside a path that is a file")),
                None => {
                    let position = self.folders.len();
                    self.folders.push(Contents::empty());
                    self.folders[current].insert(parent, Kind::Folder, Node::Folder(position));
                    position
                }
            };
        }
        match self.folders[current].by_name.get(OsStr::new(name)) {
            Some(Node::Folder(_)) => return Err(invalid("is both a file and a folder")),
            Some(Node::File(..)) => return Err(invalid("is given twice")),
            None => self.folders[current].insert(name, stat.kind, Node::File(stat, file)),
        }
        Ok(())
    }

    /// Opens the folder that `names` lead to from the root.
    ///
    /// # Errors
    ///
    /// If there is no such folder.
    pub fn open<'a, 'n>(
        &'a self,
        mut names: impl Iterator<Item = &'n OsStr>,
        read: ReadFile<'a, T>,
    ) -> io::Result<Box<dyn Folder + 'a>> {
        let root = ListedFolder { listing: self, position: 0, read };
        Ok(Box::new(names.try_fold(root, |folder, name| folder.enter(name))?))
    }
}

impl<T> Contents<T> {
    fn empty() -> Self {
        Self { entries: Vec::new(), by_name: HashMap::new() }
    }

    fn insert(&mut self, name: &str, kind: Kind, node: Node<T>) {
        self.entries.push(Entry { name: name.into(), kind });
        self.by_name.insert(name.into(), node);
    }
}

struct ListedFolder<'a, T> {
    listing: &'a Listing<T>,
    position: usize,
    read: ReadFile<'a, T>,
}

impl<'a, T> ListedFolder<'a, T> {
    fn node(&self, name: &OsStr) -> io::Result<&'a Node<T>> {
        let node = self.listing.folders[self.position].by_name.get(name);
        node.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn enter(&self, name: &OsStr) -> io::Result<Self> {
        match self.node(name)? {
            Node::Folder(position) => Ok(Self { position: *position, ..*self }),
            Node::File(..) => Err(io::ErrorKind::NotADirectory.into()),
        }
    }
}

impl<T> Folder for ListedFolder<'_, T> {
    fn entries(&self) -> &[Entry] {
        &self.listing.folders[self.position].entries
    }

    fn child(&self, name: &OsStr, _: bool) -> io::Result<Box<dyn Folder + '_>> {
        Ok(Box::new(self.enter(name)?))
    }

    fn stat(&self, name: &OsStr, _: bool) -> io::Result<Stat> {
        Ok(match self.node(name)? {
            Node::Folder(_) => FOLDER,
            Node::File(stat, _) => *stat,
        })
    }

    fn open_file(&self, name: &OsStr, _: bool) -> io::Result<OpenFile<'_>> {
        match self.node(name)? {
            Node::Folder(_) => Err(io::ErrorKind::IsADirectory.into()),
            Node::File(stat, file) => {
                Ok(OpenFile { stat: *stat, read: Box::new(|size| (self.read)(file, size)) })
            }
        }
    }

    fn identity(&self) -> io::Result<Identity> {
        Ok(Identity::Number(0, self.position as i128))
    }
}
