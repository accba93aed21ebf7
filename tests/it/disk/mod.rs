mod extract;
mod install;
mod platforms;
#[cfg(unix)]
mod scripts;

use std::path::Path;

/// The names in `folder`, sorted, without the lock file that Windows needs.
pub(crate) fn names(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = folder
        .as_ref()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(entries.filter(|name| name != ".embed-skill.lock"));
    names.sort();
    names
}
