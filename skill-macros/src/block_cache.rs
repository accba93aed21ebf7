//! Caching compressed blocks in the build folder, so an edit to Rust code does not recompress them.
//!
//! An entry is a copy of the input, followed by the fingerprint of the output. The input is
//! compared rather than hashed: that is exact, and far faster in an unoptimised macro. The output
//! is checked against its fingerprint, since a crash or a full disk can leave it damaged.

use std::collections::HashSet;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use embed_skill_format::data::fingerprint;

use crate::hash;
use crate::rustc::{Build, write_input};
use crate::store::includable_path;

const FINGERPRINT_BYTES: usize = 16;

pub(crate) enum Packed {
    File {
        path: String,
        len: usize,
    },
    /// The bytes themselves, when they could not be cached in a file.
    Bytes(Vec<u8>),
}

impl Packed {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::File { len, .. } => *len,
            Self::Bytes(bytes) => bytes.len(),
        }
    }

    fn file(path: &Path) -> Option<Self> {
        let len = path.metadata().ok()?.len().try_into().ok()?;
        Some(Self::File { path: includable_path(path)?.to_owned(), len })
    }
}

/// The blocks of one macro call, in a folder of their own.
pub(crate) struct Cache<'a> {
    build: &'a Build,
    folder: PathBuf,
}

impl<'a> Cache<'a> {
    /// `call` uniquely identifies this macro call in the build.
    pub(crate) fn open(build: &'a Build, call: impl Hash) -> Option<Self> {
        let name =
            format!("embed-skill-{}.packed", hash::name_for((env!("CARGO_PKG_VERSION"), call)));
        let folder = build.folder.join(name);
        fs::create_dir_all(&folder).ok().map(|()| Self { build, folder })
    }

    /// Returns the cached output for `key` if its input matches. Otherwise packs and caches
    /// `input`.
    pub(crate) fn get_or_pack(
        &self,
        key: impl Hash,
        input: &[u8],
        pack: &dyn Fn(&[u8]) -> Vec<u8>,
    ) -> Packed {
        let entry = self.folder.join(format!("{}.input", hash::name_for(key)));
        // The output is named by its hash, so that a compiler cache sees when it changes.
        let output_of = |id: &[u8]| entry.with_extension(format!("{}.lzma2", id.escape_ascii()));

        let stored = fs::read(&entry).unwrap_or_default();
        let (stored_input, id) = stored.split_at(stored.len().saturating_sub(FINGERPRINT_BYTES));
        let is_intact = || fs::read(output_of(id)).is_ok_and(|output| id_of(&output) == id);
        if let Some(packed) =
            Packed::file(&output_of(id)).filter(|_| stored_input == input && is_intact())
        {
            return packed;
        }
        let bytes = pack(input);
        let id = id_of(&bytes);
        let written = write_input(self.build, &output_of(&id), &[&bytes])
            .and_then(|()| write_input(self.build, &entry, &[input, &id]));
        written.ok().and_then(|()| Packed::file(&output_of(&id))).unwrap_or(Packed::Bytes(bytes))
    }

    /// Deletes every cache entry that `current` does not use.
    pub(crate) fn prune(&self, current: &[Packed]) {
        let in_use: HashSet<PathBuf> = current
            .iter()
            .filter_map(|packed| match packed {
                Packed::File { path, .. } => Some(Path::new(path)),
                Packed::Bytes(_) => None,
            })
            .flat_map(|output| {
                [output.to_owned(), output.with_extension("").with_extension("input")]
            })
            .collect();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if !in_use.contains(&entry.path()) {
                // A failed deletion is retried at the next build.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// The fingerprint of `output`, in [`FINGERPRINT_BYTES`] hex digits.
fn id_of(output: &[u8]) -> Vec<u8> {
    format!("{:016x}", fingerprint::add(0, output) >> 64).into_bytes()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_damaged_entry_is_packed_again() {
        let root = tempfile::tempdir().unwrap();
        let build = Build::for_tests(root.path(), Vec::new());
        let (cache, runs) = (Cache::open(&build, "call").unwrap(), Cell::new(0));
        let pack = |input: &[u8]| {
            runs.set(runs.get() + 1);
            input.to_ascii_uppercase()
        };
        let output = || match cache.get_or_pack("key", b"some input", &pack) {
            Packed::File { path, .. } => PathBuf::from(path),
            Packed::Bytes(_) => panic!("the output is not in a file"),
        };
        let files = [output(), output().with_extension("").with_extension("input")];
        assert_eq!(runs.take(), 1);
        for file in files {
            for damaged in ["", "SOME", "SOME INPUX"] {
                fs::write(&file, damaged).unwrap();
                assert_eq!(fs::read(output()).unwrap(), b"SOME INPUT");
                assert_eq!(runs.take(), 1, "{file:?} {damaged}");
            }
        }
    }
}
