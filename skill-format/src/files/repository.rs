//! The `.gitignore` files above a skill, from the root of its repository down.
//!
//! They say what the author keeps out of the repository, so they apply only to the author's own
//! skills: not to one that they ignore as a whole, and not to one that was downloaded. In this
//! module, `None` means that no rules from above apply.

use std::fs;
use std::path::Path;

use super::folders::has_any;
use super::ignore::{GITIGNORE, Ignores, check_size};
use super::tree::{Folder, Tree};
use crate::report::fault::Fault;

/// A folder with one of these is the root of a repository. Jujutsu reads `.gitignore` too.
pub(super) const ROOT_MARKS: [&str; 2] = [".git", ".jj"];
/// A folder with one of these is a package that Cargo has downloaded.
const PACKAGE_MARKS: [&str; 3] = [".cargo-checksum.json", ".cargo-ok", ".cargo_vcs_info.json"];
/// Package managers download into folders with these names.
const DOWNLOAD_FOLDERS: [&str; 3] = [".cargo", "node_modules", "site-packages"];

/// The rules that the folders above `path` put in force in it. No file over `max_bytes` is read.
pub(crate) fn rules_above(
    tree: &dyn Tree,
    path: &Path,
    max_bytes: u64,
) -> Result<Option<Ignores>, Fault> {
    let Some(real) = tree.real_path(path) else { return Ok(None) };
    let (Some(parent), Some(name)) = (real.parent(), real.file_name()) else { return Ok(None) };
    let rules = rules_for_entries(tree, parent, max_bytes)?;
    Ok(rules.and_then(|rules| rules_for_child(&rules, &name.to_string_lossy())))
}

/// The rules for the entries of the folder whose canonical path is `real`.
pub(super) fn rules_for_entries(
    tree: &dyn Tree,
    real: &Path,
    max_bytes: u64,
) -> Result<Option<Ignores>, Fault> {
    let is_root = |folder: &&Path| {
        let is_root = ROOT_MARKS.iter().any(|mark| folder.join(mark).exists());
        // `.git` changes with every commit, so only its absence is an input.
        if !is_root {
            tree.depends_on(&folder.join(ROOT_MARKS[0]));
        }
        is_root
    };
    let Some(root) = real.ancestors().find(is_root) else { return Ok(None) };
    let mut names = real.strip_prefix(root).unwrap_or(real).iter();
    let (mut folder, mut rules) = (root.to_owned(), rules_at_root(root));
    loop {
        let file = folder.join(GITIGNORE);
        tree.depends_on(&file);
        if let Some(found) = file.symlink_metadata().ok().filter(fs::Metadata::is_file) {
            check_size(found.len(), max_bytes)
                .and_then(|()| rules.push("", &fs::read(&file).map_err(Fault::unreadable)?))
                .map_err(|fault| fault.with_help(format!("correct `{}`", file.display())))?;
        }
        let Some(name) = names.next() else { return Ok(Some(rules)) };
        folder.push(name);
        let mut marks = PACKAGE_MARKS.iter().chain(&["CACHEDIR.TAG"]);
        match rules_for_child(&rules, &name.to_string_lossy()) {
            Some(inner) if !marks.any(|mark| folder.join(mark).exists()) => rules = inner,
            _ => return Ok(None),
        }
    }
}

/// The rules in force in the open `folder` at `path` before its own `.gitignore`, given those from
/// `above`.
pub(super) fn rules_in(
    folder: &dyn Folder,
    path: &Path,
    above: Option<&Ignores>,
) -> Option<Ignores> {
    match above {
        _ if has_any(folder, &ROOT_MARKS) => Some(rules_at_root(path)),
        Some(rules) if !has_any(folder, &PACKAGE_MARKS) => Some(rules.clone()),
        _ => None,
    }
}

/// The rules that a folder with these `rules` puts in force in its sub-folder `name`.
pub(super) fn rules_for_child(rules: &Ignores, name: &str) -> Option<Ignores> {
    (!DOWNLOAD_FOLDERS.contains(&name) && !rules.matches(name, true)).then(|| rules.entering(name))
}

/// No rules yet. If `root` is the user's home, they carry Git's index for [`is_download_in_home`].
#[allow(deprecated, reason = "Rust 1.85 corrected `home_dir`, and 1.87 removed the warning")]
fn rules_at_root(root: &Path) -> Ignores {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    if home.is_none() || home != root.canonicalize().ok() {
        return Ignores::default();
    }
    let mut index = Vec::new();
    let Ok(mut files) = fs::read_dir(root.join(".git")) else { return Ignores::default() };
    while let Some(Ok(file)) = files.next() {
        // A split index keeps most of its entries in `sharedindex.*`.
        if file.file_name().to_string_lossy().contains("index") {
            index.append(&mut fs::read(file.path()).unwrap_or_default());
        }
    }
    Ignores::in_home(index)
}

/// Whether the folder of `rules` is in a home that is a repository of dotfiles, in a place where
/// programs put downloads, and holds nothing that the repository tracks.
pub(super) fn is_download_in_home(rules: &Ignores) -> bool {
    let Some(index) = &rules.home_index else { return false };
    let path = rules.base.trim_start_matches('/').to_owned() + "/";
    // The index holds each tracked path as plain text, except in version 4.
    let may_be_tracked = index.starts_with(b"DIRC\0\0\0\x04")
        || memchr::memmem::find(index, path.as_bytes()).is_some();
    (path.starts_with('.') || path.starts_with("Downloads/")) && !may_be_tracked
}
