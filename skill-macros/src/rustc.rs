//! What the compiler's command line says about the build that a macro runs in.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::hash;

/// A run of rustc that has an output folder. Editors and documentation tests have none.
pub(crate) struct Build {
    /// The only place where the macros write.
    pub(crate) folder: PathBuf,
    /// Identifies this compilation unit among those that share the folder.
    pub(crate) unit: String,
    /// Whether this is a release build, or another with optimisation.
    pub(crate) is_optimised: bool,
    /// The compiled dependencies through which the crate may be calling these macros.
    pub(crate) libraries: Vec<PathBuf>,
}

impl Build {
    pub(crate) fn current() -> Option<Self> {
        let args = arguments();
        let folder = match values(&args, "--out-dir").next() {
            Some(folder) => folder.into(),
            None if is_listing_inputs() => infer_out_dir(&args, &env::var("CARGO_PKG_NAME").ok()?)?,
            None => return None,
        };
        let metadata: Vec<&str> = codegen_values(&args, "metadata=").collect();
        let unit = hash::name_for((values(&args, "--crate-name").next(), metadata));
        Some(Self {
            folder: std::path::absolute(folder).ok()?,
            unit,
            is_optimised: is_optimised(&args),
            libraries: libraries(&args),
        })
    }
}

#[cfg(test)]
impl Build {
    pub(crate) fn for_tests(folder: &Path, libraries: Vec<PathBuf>) -> Self {
        Self { folder: folder.into(), unit: "unit".into(), is_optimised: false, libraries }
    }
}

/// As in rustc, the last flag that sets an optimisation level wins.
fn is_optimised(args: &[String]) -> bool {
    let level = |option: &str| match option.split_once('=')? {
        ("opt-level" | "opt_level", level) => Some(level != "0"),
        _ => None,
    };
    values(args, "-C").filter_map(level).last().unwrap_or(false)
}

/// The library file of embed-skill or, if the macros are re-exported, of every direct dependency.
fn libraries(args: &[String]) -> Vec<PathBuf> {
    let files =
        values(args, "--extern").filter_map(|flag| Some(Path::new(flag.split_once('=')?.1)));
    let is_ours = |file: &PathBuf| {
        file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libembed_skill-"))
    };
    let (ours, others): (Vec<_>, _) = files.map(Path::to_owned).partition(is_ours);
    if ours.is_empty() { others } else { ours }
}

/// Whether this run only lists the crate's inputs, for a compiler cache such as sccache.
pub(crate) fn is_listing_inputs() -> bool {
    values(&arguments(), "--emit").eq(["dep-info"])
}

/// Reconstructs the `--out-dir` that sccache removes when it lists the inputs.
///
/// After a cache hit rustc is not run again, so this run has to write the files that Cargo will
/// look for. Cargo has two layouts. In one, all crates share `deps`, which is the first
/// `-L dependency=`. In the other, each crate has `build/PACKAGE/HASH/LEAF`, so our folder is
/// derived from the other crates' folders in those flags.
fn infer_out_dir(args: &[String], package: &str) -> Option<PathBuf> {
    let dependencies =
        || values(args, "-L").filter_map(|flag| flag.strip_prefix("dependency=")).map(Path::new);
    let hash = codegen_values(args, "extra-filename=-").next();
    let beside = |other: &Path| {
        Some(other.ancestors().nth(3)?.join(package).join(hash?).join(other.file_name()?))
    };
    let shared = dependencies()
        .next()
        .filter(|folder| folder.with_file_name(".fingerprint").exists())
        .map(Path::to_owned);
    shared.or_else(|| dependencies().filter_map(beside).find(|folder| folder.is_dir()))
}

/// Writes a file that the expansion will include.
///
/// The write is atomic, because a crate and its tests are compiled at the same time.
pub(crate) fn write_input(build: &Build, path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let partial =
        build.folder.join(format!("embed-skill-{}.partial", hash::name_for((&build.unit, path))));
    let mut file = File::create(&partial)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    // Backdate the file: Cargo treats an input newer than the start of the build as changed.
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29))?;
    drop(file);
    fs::rename(partial, path)
}

/// Cargo moves a long command line into a file, one argument a line, and passes `@file`.
fn arguments() -> Vec<String> {
    let mut args = Vec::new();
    for arg in env::args_os() {
        let Some(arg) = arg.to_str() else { continue };
        match arg.strip_prefix('@').map(fs::read_to_string) {
            Some(Ok(lines)) => args.extend(lines.lines().map(normalize)),
            _ => args.push(normalize(arg)),
        }
    }
    args
}

/// Rewrites the other spellings of `-C` to ones that [`values`] reads.
fn normalize(arg: &str) -> String {
    match (arg.strip_prefix("--codegen"), arg.strip_prefix("-C")) {
        (Some(rest), _) => format!("-C{rest}"),
        (_, Some(joined)) if !joined.is_empty() => format!("-C={joined}"),
        _ if arg == "-O" => "-C=opt-level=3".into(),
        _ => arg.into(),
    }
}

/// The values of the `-C` option that starts with `prefix`.
fn codegen_values<'a>(args: &'a [String], prefix: &'a str) -> impl Iterator<Item = &'a str> {
    values(args, "-C").filter_map(move |option| option.strip_prefix(prefix))
}

/// The values of `flag`, whether written `flag value` or `flag=value`.
fn values<'a>(args: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    args.iter().enumerate().filter_map(move |(index, arg)| match arg.strip_prefix(flag)? {
        "" => args.get(index + 1).map(String::as_str),
        joined => joined.strip_prefix('='),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_optimisation_level_is_understood() {
        let is_optimised =
            |line: &str| is_optimised(&line.split(' ').map(normalize).collect::<Vec<_>>());
        for line in [
            "-O",
            "-C opt-level=s",
            "-Copt-level=3",
            "-Copt_level=3",
            "--codegen=opt-level=3",
            "--codegen opt-level=1",
            "-C opt-level=0 -O",
        ] {
            assert!(is_optimised(line), "{line}");
        }
        for line in ["-g", "-C debuginfo=2", "-Copt-level=0", "-O --codegen opt-level=0"] {
            assert!(!is_optimised(line), "{line}");
        }
    }

    #[test]
    fn the_inferred_folder_is_never_another_crates() {
        let root = tempfile::tempdir().unwrap();
        let find = |dependency: &str| {
            let flag = format!("dependency={}", root.path().join(dependency).display());
            let args = ["-C", "extra-filename=-b2", "-L", &flag].map(String::from);
            infer_out_dir(&args, "ours")
        };
        let make = |folder| fs::create_dir_all(root.path().join(folder)).unwrap();
        make("new/build/other/a1/out");
        assert_eq!(find("new/build/other/a1/out"), None);
        make("new/build/ours/b2/out");
        assert_eq!(find("new/build/other/a1/out"), Some(root.path().join("new/build/ours/b2/out")));
        make("old/.fingerprint");
        assert_eq!(find("old/deps"), Some(root.path().join("old/deps")));
    }
}
