//! Recognising folders by what they hold: caches, Python environments and a skill's test cases.

use super::left_out::Reason;
use super::tree::Folder;

/// A folder with one of these is a Python environment, of venv or of conda.
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// What else venv, virtualenv, uv and conda put at the top of an environment, in lower case.
#[rustfmt::skip]
const ENVIRONMENT_PARTS: [&str; 18] = [
    ".gitignore", ".lock", "bin", "cachedir.tag", "compiler_compat", "dlls", "etc", "include",
    "lib", "lib64", "library", "libs", "man", "sbin", "share", "ssl", "tools", "var",
];

/// The files in `evals/` that hold expected answers.
const CASE_FILES: [&str; 4] =
    ["evals.json", "eval_queries.json", "trigger-eval.json", "trigger-evals.json"];

/// Whether `folder` has an entry with one of these `names`.
pub(super) fn has_any(folder: &dyn Folder, names: &[&str]) -> bool {
    folder.entries().iter().any(|entry| names.iter().any(|name| entry.name == *name))
}

/// Whether a tool made this folder, whatever its name: a cache (<https://bford.info/cachedir/>), or
/// a Python environment.
pub(super) fn is_generated(folder: &dyn Folder) -> bool {
    has_any(folder, &["CACHEDIR.TAG", ENVIRONMENT_MARKS[0], ENVIRONMENT_MARKS[1]])
}

/// Whether a Python environment was created in the folder at `path`, beside the skill's own files.
pub(super) fn shares_with_environment(folder: &dyn Folder, path: &str) -> bool {
    let is_script =
        |name: &[u8]| [".py", ".sh", ".js"].iter().any(|end| name.ends_with(end.as_bytes()));
    has_any(folder, &ENVIRONMENT_MARKS)
        && (matches!(path, "" | "scripts")
            || folder.entries().iter().any(|entry| is_script(entry.name.as_encoded_bytes())))
}

/// Why the entry `name` is left out of a folder that it shares with a Python environment, if it is.
/// Only the environment's mark gets a warning.
pub(super) fn environment_reason(name: &str) -> Option<Reason> {
    // On Windows, an environment has `Scripts`.
    let is_part = name == "Scripts"
        || name.contains("-conda")
        || ENVIRONMENT_PARTS.contains(&&*name.to_ascii_lowercase());
    let is_mark = ENVIRONMENT_MARKS.contains(&name);
    is_mark.then_some(Reason::Environment).or(is_part.then_some(Reason::Litter))
}

/// Whether this is the `.gitignore` that venv, virtualenv and uv write, which ignores everything.
pub(super) fn ignores_everything(gitignore: &[u8]) -> bool {
    gitignore.trim_ascii_end().rsplit(|byte| *byte == b'\n').next() == Some(b"*")
}

/// Whether the folder at `path` holds the skill's test cases.
pub(super) fn holds_cases(folder: &dyn Folder, path: &str) -> bool {
    path == "evals" && has_any(folder, &CASE_FILES)
}
