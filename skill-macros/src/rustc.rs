//! What the compiler's command line says about the build that a macro runs in.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{env, fs};

/// A run of rustc that has a folder to write in. Editors and documentation tests have none.
pub(crate) struct Build {
    /// The only place where the macros write.
    pub(crate) folder: PathBuf,
    /// Tells this compilation unit from the others that share the folder.
    pub(crate) unit: String,
    /// This run only lists the crate's input files, for a compiler cache such as sccache.
    pub(crate) is_listing_inputs: bool,
}

impl Build {
    pub(crate) fn current() -> Option<Self> {
        let args = arguments();
        let values = |flag| values(&args, flag);
        let is_listing_inputs = values("--emit").eq(["dep-info"]);
        let folder = values("--out-dir").next().or_else(|| {
            // sccache takes `--out-dir` away for that run, but Cargo names the same folder here.
            values("-L")
                .find_map(|path| path.strip_prefix("dependency="))
                .filter(|_| is_listing_inputs)
        })?;
        let metadata: Vec<&str> =
            values("-C").filter(|option| option.starts_with("metadata=")).collect();
        Some(Self {
            folder: std::path::absolute(folder).ok()?,
            unit: fingerprint((values("--crate-name").next(), metadata)),
            is_listing_inputs,
        })
    }
}

/// A short name for `value`, the same in every run of one compiler.
pub(crate) fn fingerprint(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Cargo moves a long command line into a file, one argument a line, and passes `@file`.
fn arguments() -> Vec<String> {
    let expand =
        |arg: String| match arg.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
            Some(lines) => lines.lines().map(str::to_owned).collect(),
            None => vec![arg],
        };
    env::args_os().filter_map(|arg| arg.into_string().ok()).flat_map(expand).collect()
}

/// The values of `flag`, whether written `flag value` or `flag=value`.
fn values<'a>(args: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    args.iter().enumerate().filter_map(move |(index, arg)| match arg.strip_prefix(flag)? {
        "" => args.get(index + 1).map(String::as_str),
        joined => joined.strip_prefix('='),
    })
}
