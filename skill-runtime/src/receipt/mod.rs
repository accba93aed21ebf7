//! The receipt: a file in an installed skill's folder that lists what was installed. Its format is
//! stored on users' disks, so it must stay compatible. Nothing in this module reads the disk.

// The loader only reads receipts.
#![cfg_attr(not(feature = "install"), allow(dead_code))]

pub(crate) mod digest;
mod parse;
pub(crate) mod publisher;
mod version;

use embed_skill_format::sort_by;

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
    /// Sorted by path, as is `unfinished`. Maps would add a second to a release build.
    pub(crate) files: Vec<Record>,
    /// The files that an update has begun to change, with one record for each digest that a file
    /// may now have. Any of these files may also be missing.
    pub(crate) unfinished: Vec<Record>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) path: String,
    pub(crate) sha256: String,
    pub(crate) executable: bool,
}

impl Receipt {
    /// A receipt for the same skill and publisher, which lists no files.
    pub(crate) fn emptied(&self) -> Self {
        Self { name: self.name.clone(), publisher: self.publisher.clone(), ..Self::default() }
    }

    /// Every path that may hold a file that we installed. A path may appear more than once.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().chain(&self.unfinished).map(|record| record.path.as_str())
    }

    pub(crate) fn file(&self, path: &str) -> Option<&Record> {
        at(&self.files, path).first()
    }

    pub(crate) fn is_unfinished(&self, path: &str) -> bool {
        !at(&self.unfinished, path).is_empty()
    }

    /// Whether `path` is among the [`paths`](Self::paths).
    pub(crate) fn tracks(&self, path: &str) -> bool {
        self.file(path).is_some() || self.is_unfinished(path)
    }

    /// Whether the file at `path` is one that we installed, if it has this `digest`.
    pub(crate) fn lists(&self, path: &str, digest: &str) -> bool {
        at(&self.files, path)
            .iter()
            .chain(at(&self.unfinished, path))
            .any(|found| found.sha256 == digest)
    }

    /// Notes that the file at `path` may have this `digest`. Call [`sort`](Self::sort) afterwards.
    pub(crate) fn add_unfinished(&mut self, path: &str, digest: &str) {
        let (path, sha256) = (path.to_owned(), digest.to_owned());
        self.unfinished.push(Record { path, sha256, executable: false });
    }

    pub(crate) fn sort(&mut self) {
        for records in [&mut self.files, &mut self.unfinished] {
            sort_by(records, &|a, b| (&a.path, &a.sha256).cmp(&(&b.path, &b.sha256)));
            records.dedup();
        }
    }
}

/// The records for `path` among the sorted `records`.
#[inline(never)]
fn at<'a>(records: &'a [Record], path: &str) -> &'a [Record] {
    let rest = &records[records.partition_point(|record| *record.path < *path)..];
    &rest[..rest.partition_point(|record| record.path == path)]
}
