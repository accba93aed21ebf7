//! Removing extracted copies that have not been used for a long time.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use embed_skill_format::data::RESERVED_PREFIX;
use walkdir::{DirEntry, WalkDir};

use super::SlotDigest;
use crate::disk::{Privacy, StagingDir, has_mode};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_UNUSED_DAYS: u32 = 30;
/// With up to this many entries, every extraction that writes looks for unused copies.
const SMALL_CACHE: usize = 64;
/// A larger file is assumed to be a script's output without being read, so its slot is kept.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// Whether a use of `slot` was recorded in the last day. Once a day is often enough.
pub(super) fn was_used_today(slot: &Path) -> bool {
    age(slot).is_some_and(|age| age < DAY)
}

/// Records a use of `slot` in its modification time. Creating an entry in a folder updates that
/// time on every platform.
pub(super) fn record_use(slot: &Path) -> io::Result<()> {
    let marker = slot.join(format!("{RESERVED_PREFIX}.used"));
    fs::create_dir_all(&marker).and_then(|()| fs::remove_dir(marker))
}

fn age(path: &Path) -> Option<Duration> {
    path.symlink_metadata().ok()?.modified().ok()?.elapsed().ok()
}

/// Removes the slots that are unused and unmodified. A failure is left for a later pass.
pub(super) fn remove_unused(cache: &Path) {
    // Each pass lists the whole cache, so the larger the cache, the more passes are skipped.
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
            && digest_of(&slot).is_some_and(|digest| name == *digest)
        {
            let lock = StagingDir::try_open(&slot, Privacy::Private);
            if lock.is_ok() && !was_used_today(&slot) {
                let _ = fs::remove_dir_all(&slot);
            }
        }
    }
}

/// The digest of the current contents of `slot`. It equals the slot's name only if no file was
/// added or changed.
fn digest_of(slot: &Path) -> Option<String> {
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
                has_mode(&metadata.permissions(), true),
                entry.into_path(),
            ));
        }
    }
    files.sort();
    let mut digest = SlotDigest::new();
    for (path, is_executable, file) in files {
        digest.add(&path, is_executable, &fs::read(file).ok()?);
    }
    Some(digest.finish())
}
