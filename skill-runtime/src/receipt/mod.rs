//! The receipt: a file in an installed skill's folder that lists what was installed. Its format is
//! stored on users' disks, so it must stay compatible. Nothing in this module reads the disk.

// The loader only reads receipts.
#![cfg_attr(not(feature = "install"), allow(dead_code))]

pub(crate) mod digest;
mod parse;
pub(crate) mod publisher;
mod version;

use std::collections::BTreeMap;

use publisher::Publisher;

/// The version that is written. Fields that were added to it later are optional.
pub(crate) const VERSION: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Receipt {
    /// The skill's name, and so the folder's. Older receipts have none.
    pub(crate) name: Option<String>,
    pub(crate) publisher: Publisher,
    /// The skill's fingerprint. It is set only once the install is complete.
    pub(crate) fingerprint: Option<String>,
    pub(crate) files: BTreeMap<String, Record>,
    /// The files that an update has begun to change, each with the digests that it may now have.
    /// Any of these files may also be missing.
    pub(crate) unfinished: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) sha256: String,
    pub(crate) executable: bool,
}

impl Receipt {
    /// A receipt for the same skill and publisher, which lists no files.
    pub(crate) fn emptied(&self) -> Self {
        Self { name: self.name.clone(), publisher: self.publisher.clone(), ..Self::default() }
    }

    /// Every path that may hold a file that we installed. A path may appear twice.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys().chain(self.unfinished.keys())
    }

    /// The digests that the file at `path` may have if we installed it.
    pub(crate) fn digests(&self, path: &str) -> impl Iterator<Item = &String> {
        let finished = self.files.get(path).map(|record| &record.sha256);
        finished.into_iter().chain(self.unfinished.get(path).into_iter().flatten())
    }

    /// Whether the file at `path` is one that we installed, if it has this `digest`.
    pub(crate) fn lists(&self, path: &str, digest: &str) -> bool {
        self.digests(path).any(|listed| listed == digest)
    }
}
