//! The `.gitignore` files above a skill, from the root of its repository down.
//!
//! They say what the author keeps out of the repository, so they apply only to the author's own
//! skills: not to one that they ignore as a whole, and not to one that was downloaded. In this
//! module, `None` means that no rules from above apply.

use std::fs;
use std::path::Path;

use super::folders::has_any;
use super::ignore::{GITIGNORE, Ignores};
use super::tree::{Folder, Tree};
use crate::data::path::with_slashes;
use crate::report::fault::Fault;

/// A folder with one of these is the root of a repository. Jujutsu reads `.gitignore` too.
const ROOT_MARKS: [&str; 2] = [".git", ".jj"];
/// A folder with one of these is a package that Cargo has downloaded, or is a cache.
const DOWNLOAD_MARKS: [&str; 4] =
    [".cargo-checksum.json", ".cargo-ok", ".cargo_vcs_info.json", "CACHEDIR.TAG"];
/// Package managers download into folders with these names.
const DOWNLOAD_FOLDERS: [&str; 3] = [".cargo", "node_modules", "site-packages"];

/// The rules that the folders above `path` put in force in it. No file over `max_bytes` is read.
pub(crate) fn rules_above(
    tree: &dyn Tree,
    path: &Path,
    max_bytes: u64,
) -> Result<Option<Ignores>, Fault> {
    let Some(real) = tree.real_path(path) else { return Ok(None) };
    let is_root = |folder: &&Path| {
        let is_root = ROOT_MARKS.iter().any(|mark| folder.join(mark).exists());
        // `.git` changes with every commit, so only its absence is an input.
        if !is_root {
            tree.depends_on(&folder.join(ROOT_MARKS[0]));
        }
        is_root
    };
    let Some(root) = real.ancestors().skip(1).find(is_root) else { return Ok(None) };
    let relative = real.strip_prefix(root).unwrap_or(&real);
    if is_download_in_home(root, relative) {
        return Ok(None);
    }
    let (mut folder, mut rules) = (root.to_owned(), Ignores::default());
    for name in relative {
        if folder != root && DOWNLOAD_MARKS.iter().any(|mark| folder.join(mark).exists()) {
            return Ok(None);
        }
        let file = folder.join(GITIGNORE);
        tree.depends_on(&file);
        if file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() <= max_bytes) {
            rules.push("", &fs::read(&file).map_err(Fault::unreadable)?)?;
        }
        let Some(inner) = rules_for_child(&rules, &name.to_string_lossy()) else { return Ok(None) };
        folder.push(name);
        rules = inner;
    }
    Ok(Some(rules))
}

/// The rules in force in the open `folder` before its own `.gitignore`, given those from `above`.
pub(super) fn rules_in(folder: &dyn Folder, above: Option<&Ignores>) -> Option<Ignores> {
    match above {
        _ if has_any(folder, &ROOT_MARKS) => Some(Ignores::default()),
        Some(rules) if !has_any(folder, &DOWNLOAD_MARKS) => Some(rules.clone()),
        _ => None,
    }
}

/// The rules that a folder with these `rules` puts in force in its sub-folder `name`.
pub(super) fn rules_for_child(rules: &Ignores, name: &str) -> Option<Ignores> {
    (!DOWNLOAD_FOLDERS.contains(&name) && !rules.matches(name, true)).then(|| rules.entering(name))
}

/// Whether `root` is a repository of the user's dotfiles, and `relative` a place where programs
/// put downloads, of which that repository tracks nothing.
#[allow(deprecated, reason = "Rust 1.85 corrected `home_dir`, and 1.87 removed the warning")]
fn is_download_in_home(root: &Path, relative: &Path) -> bool {
    let relative = with_slashes(relative) + "/";
    // Git's index holds each tracked path as plain text.
    let is_tracked = || {
        fs::read(root.join(".git/index"))
            .is_ok_and(|index| memchr::memmem::find(&index, relative.as_bytes()).is_some())
    };
    (relative.starts_with('.') || relative.starts_with("Downloads/"))
        && std::env::home_dir()
            .is_some_and(|home| home.canonicalize().is_ok_and(|home| home == root))
        && !is_tracked()
}
