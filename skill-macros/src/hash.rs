//! Naming files in the build folder.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A hash of `value` in 16 hex digits, which is stable for a given compiler version.
pub(crate) fn name_for(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
