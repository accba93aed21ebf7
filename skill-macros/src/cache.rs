//! Keeping compressed blocks in the build folder, so that an edit to Rust code does not pay for them.
//!
//! An entry is a copy of the input, followed by the fingerprint of the output. The input is
//! compared rather than hashed: that is exact, and far faster in an unoptimised macro.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::rustc::{Build, fingerprint};
use crate::store::includable;

const FINGERPRINT_BYTES: usize = 16;

pub(crate) enum Packed {
    File {
        path: String,
        len: usize,
    },
    /// There is no folder to write in.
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
        Some(Self::File { path: includable(path)?.to_owned(), len })
    }
}

/// `pack(input)`, from the entry named by `key` if that is for the same input.
pub(crate) fn get_or_pack(
    build: Option<&Build>,
    key: impl Hash,
    input: &[u8],
    pack: fn(&[u8]) -> Vec<u8>,
) -> Packed {
    let Some(build) = build else { return Packed::Bytes(pack(input)) };
    let entry = build
        .folder
        .join(format!("embed-skill-{}.input", fingerprint((env!("CARGO_PKG_VERSION"), key))));
    let output_of = |id: &str| -> PathBuf { entry.with_extension(format!("{id}.lzma2")) };

    let stored = fs::read(&entry).unwrap_or_default();
    let (stored_input, id) = stored.split_at(stored.len().saturating_sub(FINGERPRINT_BYTES));
    if let Some(old) = str::from_utf8(id)
        .ok()
        .filter(|id| id.bytes().all(|b| b.is_ascii_hexdigit()))
        .map(output_of)
    {
        match Packed::file(&old) {
            Some(packed) if stored_input == input => return packed,
            _ => drop(fs::remove_file(old)),
        }
    }

    let bytes = pack(input);
    let id = fingerprint(&bytes);
    let output = output_of(&id);
    let written = write(&output, &[&bytes], build)
        .and_then(|()| write(&entry, &[input, id.as_bytes()], build));
    written.ok().and_then(|()| Packed::file(&output)).unwrap_or(Packed::Bytes(bytes))
}

/// Writes the file whole or not at all, since a crate and its tests are compiled at the same time.
fn write(path: &Path, parts: &[&[u8]], build: &Build) -> io::Result<()> {
    let partial = path.with_extension(format!("{}.partial", build.unit));
    let mut file = File::create(&partial)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    // Cargo takes an input that is newer than the start of the build for a change.
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29))?;
    drop(file);
    fs::rename(partial, path)
}
