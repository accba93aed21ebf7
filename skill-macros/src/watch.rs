//! Making Cargo rebuild when a folder changes, with no build script and no symlink.
//!
//! `include_bytes!` adds a file to rustc's dep-info list, but does not accept a folder. If a folder
//! were in that list, Cargo would watch it recursively. Cargo splits the list at any Unicode white
//! space, while rustc escapes only the plain space. So the macro makes two empty files:
//!
//! ```text
//! OUT/embed-skill-ID.watch
//! OUT/embed-skill-ID.watch<EM SPACE>/path/to/skill
//! ```
//!
//! The expansion includes the second. Cargo reads its path as two inputs: the first file, and the
//! real `/path/to/skill`. Nothing in the build folder leads into the user's sources.
//!
//! A failure here never fails the build. `proc_macro::tracked::path` will replace this module once
//! it is stable.

use std::fs;
use std::path::{Component, Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;

use crate::hash;
use crate::rustc::{Build, write_input};
use crate::store::includable_path;

const EM_SPACE: char = '\u{2003}';

/// Items that make Cargo watch `root`, and the parent folders that change when `root` is replaced.
pub(crate) fn watch(build: &Build, root: &Path) -> TokenStream {
    let Some(root) = resolve_dot_dots(root) else { return TokenStream::new() };
    // Moving an older folder into place, or retargeting a symlink, changes only the parent folder.
    let replaceable = root.ancestors().filter(|path| *path == root || path.is_symlink());
    let mut folders: Vec<&Path> =
        replaceable.filter_map(Path::parent).filter(|above| may_watch(build, above)).collect();
    if folders.first().copied() != root.parent() {
        folders.push(&root);
    }
    let paths = folders.into_iter().filter_map(|folder| write_markers(build, folder));
    quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)*)
}

/// Whether `folder` is in the package, and holds nothing that a build writes to.
fn may_watch(build: &Build, folder: &Path) -> bool {
    let is_in_package =
        std::env::var_os("CARGO_MANIFEST_DIR").is_some_and(|package| folder.starts_with(package));
    let holds_this_build = || match (build.folder.canonicalize(), folder.canonicalize()) {
        (Ok(build), Ok(folder)) => build.starts_with(folder),
        _ => true,
    };
    // With `build.build-dir`, or with an editor's own builds, Cargo writes to a second folder.
    let holds_other_build = || {
        fs::read_dir(folder).is_ok_and(|entries| {
            entries.flatten().any(|entry| entry.path().join("CACHEDIR.TAG").exists())
        })
    };
    is_in_package && !holds_this_build() && !holds_other_build()
}

/// Creates the two empty files for `folder`, and returns the path to include.
fn write_markers(build: &Build, folder: &Path) -> Option<String> {
    let marker = build.folder.join(format!("embed-skill-{}.watch", hash::name_for(folder)));
    let path = format!(
        "{}{EM_SPACE}{}",
        includable_path(&marker)?,
        includable_path(&without_drive(folder)?)?
    );
    fs::create_dir_all(Path::new(&path).parent()?).ok()?;
    [Path::new(&path), &marker]
        .into_iter()
        .try_for_each(|file| write_input(build, file, &[]))
        .ok()?;
    Some(path)
}

/// Resolves any `..` in `path`, which could otherwise put a marker file outside the build folder.
fn resolve_dot_dots(path: &Path) -> Option<PathBuf> {
    let Some(last_step) = path.ancestors().find(|above| above.ends_with("..")) else {
        return Some(path.components().collect());
    };
    let mut real = last_step.canonicalize().ok()?;
    real.extend(path.strip_prefix(last_step).ok()?);
    Some(real)
}

/// Strips the drive, which cannot appear in the middle of a Windows path. Cargo then assumes its
/// current drive, so this is `None` for a folder on another one.
fn without_drive(folder: &Path) -> Option<PathBuf> {
    let rest: PathBuf =
        folder.components().filter(|part| !matches!(part, Component::Prefix(_))).collect();
    (rest.canonicalize().ok()? == folder.canonicalize().ok()?).then_some(rest)
}

/// An item that makes `expansion` an input of the crate, when a compiler cache is listing inputs.
///
/// Such a cache hashes the included files and the environment variables that were read. It would
/// miss a new file name or mode, so the item reads a variable named after the expansion's hash.
pub(crate) fn as_cache_input(expansion: &str) -> Option<TokenStream> {
    crate::rustc::is_listing_inputs().then(|| {
        let variable = format!("EMBED_SKILL_{}", hash::name_for(expansion));
        quote!(
            const _: Option<&str> = ::core::option_env!(#variable);
        )
    })
}
