//! Removing the extracted copies that have long gone unused.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use embed_skill_format::data::RESERVED_PREFIX;
use walkdir::{DirEntry, WalkDir};

use super::Address;
use crate::disk::{Privacy, StagingDir, has_mode};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_UNUSED_DAYS: u32 = 30;
/// With up to this many entries, every extraction that writes looks for unused copies.
const SMALL_CACHE: usize = 64;
/// Nothing larger is read to tell whether a script saved it.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// Whether a use of `slot` has been noted today, which is often enough.
pub(super) fn is_use_noted(slot: &Path) -> bool {
    age(slot).is_some_and(|age| age < DAY)
}

/// The time of `slot` is that of its last use. Making something in it sets that on every system.
pub(super) fn note_use(slot: &Path) -> io::Result<()> {
    let marker = slot.join(format!("{RESERVED_PREFIX}.used"));
    fs::create_dir_all(&marker).and_then(|()| fs::remove_dir(marker))
}

fn age(path: &Path) -> Option<Duration> {
    path.symlink_metadata().ok()?.modified().ok()?.elapsed().ok()
}

/// What cannot be removed now is tried again another day.
pub(super) fn remove_unused(cache: &Path) {
    // Each pass lists the whole cache, so a program that extracts many skills makes fewer of them.
    static PASSES_TO_SKIP: AtomicUsize = AtomicUsize::new(0);
    if PASSES_TO_SKIP.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok() {
        return;
    }
    let entries = Vec::from_iter(fs::read_dir(cache).into_iter().flatten().flatten());
    PASSES_TO_SKIP.store(entries.len().saturating_sub(SMALL_CACHE), Relaxed);
    for entry in entries {
        let (slot, name) = (entry.path(), entry.file_name());
        let is_slot = name.len() == 32 && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_slot
            && age(&slot).is_some_and(|age| age > DAY * MAX_UNUSED_DAYS)
            && address_of(&slot).is_some_and(|address| name == *address)
            && let Ok(_lock) = StagingDir::open_now(&slot, Privacy::Private)
            && !is_use_noted(&slot)
        {
            let _ = fs::remove_dir_all(&slot);
        }
    }
}

/// The address of what `slot` holds now. It is the slot's name only if nothing was saved there.
fn address_of(slot: &Path) -> Option<String> {
    let is_content = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name != "__pycache__" && !(entry.depth() == 1 && name.starts_with(RESERVED_PREFIX))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(slot).into_iter().filter_entry(is_content) {
        let entry = entry.ok()?;
        let metadata = entry.path().symlink_metadata().ok()?;
        if !metadata.is_dir() {
            (metadata.is_file() && metadata.len() <= MAX_FILE_BYTES).then_some(())?;
            let names =
                entry.path().strip_prefix(slot).ok()?.iter().skip(1).map(|name| name.to_str());
            files.push((
                names.collect::<Option<Vec<_>>>()?.join("/"),
                has_mode(&metadata, true),
                entry.into_path(),
            ));
        }
    }
    files.sort();
    let mut address = Address::new();
    for (path, is_executable, file) in files {
        address.add(&path, is_executable, &fs::read(file).ok()?);
    }
    Some(address.finish())
}
