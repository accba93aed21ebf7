//! Keeping a call's warnings in the build folder.
//!
//! Advice reads every byte of the text, in a macro that Cargo does not optimise. Most builds follow
//! an edit to Rust code, and would find the same again.

use std::fs;
use std::hash::Hash;

use crate::rustc::{Build, fingerprint};

/// The warnings that were kept for `call` in this `state`, or else those that `find` gives.
pub(crate) fn kept_or(
    build: Option<&Build>,
    call: impl Hash,
    state: impl Hash,
    find: &dyn Fn() -> Vec<String>,
) -> Vec<String> {
    let Some(build) = build else { return find() };
    let file = build.folder.join(format!("embed-skill-{}.advice", fingerprint(call)));
    // It ends the file, so that half a file is never taken for a whole one.
    let seal = fingerprint((state, env!("CARGO_PKG_VERSION"))).to_string();
    if let Some(kept) = fs::read_to_string(&file).unwrap_or_default().strip_suffix(&seal) {
        return kept.split_terminator('\0').map(str::to_owned).collect();
    }
    let warnings = find();
    let text: String = warnings.iter().flat_map(|warning| [warning, "\0"]).collect();
    // Without the file, the next build only takes longer.
    let _ = fs::write(file, text + &seal);
    warnings
}
