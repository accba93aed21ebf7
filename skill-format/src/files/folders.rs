//! Recognising folders by what they hold: caches, Python environments and a skill's test cases.

use super::tree::Folder;

/// A folder with one of these is a Python environment, of venv or of conda.
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// What venv, virtualenv, uv and pip put at the top of an environment, in lower case.
#[rustfmt::skip]
const VENV_PARTS: [&str; 10] = [
    ".gitignore", ".lock", "bin", "cachedir.tag", "include", "lib", "lib64", "pyvenv.cfg", "share",
    "src",
];
/// What conda adds to those.
#[rustfmt::skip]
const CONDA_PARTS: [&str; 12] = [
    "compiler_compat", "conda-meta", "condabin", "dlls", "etc", "library", "libs", "man", "pkgs",
    "sbin", "ssl", "tools",
];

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
    // On Windows, conda puts scripts of its own at the top.
    let is_venv_with_script = has_any(folder, &ENVIRONMENT_MARKS[..1])
        && folder.entries().iter().any(|entry| is_script(entry.name.as_encoded_bytes()));
    is_venv_with_script || (matches!(path, "" | "scripts") && has_any(folder, &ENVIRONMENT_MARKS))
}

/// Whether the entry `name` belongs to the Python environment in `folder`.
pub(super) fn is_environment_part(folder: &dyn Folder, name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_conda_part = CONDA_PARTS.contains(&&*lower)
        || ["-conda-linux-gnu", ".dll", ".exe"].iter().any(|end| lower.ends_with(end));
    // On Windows, an environment has `Scripts`.
    name == "Scripts"
        || VENV_PARTS.contains(&&*lower)
        || (is_conda_part && has_any(folder, &ENVIRONMENT_MARKS[1..]))
}

/// Whether this is the `.gitignore` that venv, virtualenv and uv write, which ignores everything.
pub(super) fn ignores_everything(gitignore: &[u8]) -> bool {
    gitignore.trim_ascii_end().rsplit(|byte| *byte == b'\n').next() == Some(b"*")
}

/// Whether the folder at `path` holds the skill's test cases: `evals.json`, or a trigger set.
pub(super) fn holds_cases(folder: &dyn Folder, path: &str) -> bool {
    let is_case_file = |name: &str| {
        let stem = name.strip_suffix(".json").unwrap_or_default();
        stem.starts_with("eval") || stem.starts_with("trigger")
    };
    path == "evals"
        && folder.entries().iter().filter_map(|entry| entry.name.to_str()).any(is_case_file)
}
