//! Which program runs a script.

use std::path::Path;

use tokio::process::Command;

use crate::Resource;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub(super) const UV: &str = "uv";

/// How a script is started.
pub(super) struct Interpreter {
    pub(super) program: String,
    options: Vec<String>,
    is_python: bool,
    /// The module name for `python -m`, without which relative imports fail.
    module: Option<String>,
    /// What to try if `program` is not installed.
    pub(super) fallback: Option<Box<Interpreter>>,
}

impl Interpreter {
    pub(super) fn of(script: &Resource) -> Option<Self> {
        let (program, options) = command_line(script)?;
        let name = program.rsplit('/').next().unwrap_or_default();
        let is_plain_python = name.starts_with("python");
        let is_python = is_plain_python || name == UV;
        let has_relative_import =
            script.text()?.lines().any(|line| line.trim_start().starts_with("from ."));
        let module = script
            .path()
            .strip_suffix(".py")
            .filter(|stem| !stem.contains('.') && !stem.starts_with('-'));
        let module = module
            .filter(|_| is_plain_python && has_relative_import)
            .map(|stem| stem.replace('/', "."));
        let direct = Self { program, options, is_python, module, fallback: None };
        if !is_plain_python || !has_inline_dependencies(script) {
            return Some(direct);
        }
        let (program, options) = words("uv run --quiet --script")?;
        Some(Self { program, options, is_python, module: None, fallback: Some(direct.into()) })
    }

    /// Sets up `command` to run `file`, which is in the skill's `folder`.
    pub(super) fn prepare(&self, command: &mut Command, folder: &Path, file: &Path) {
        command.args(&self.options);
        match &self.module {
            // Without `PYTHONSAFEPATH`, a `scripts` folder in the user's project would shadow the
            // skill's.
            Some(module) => command.args(["-m", module]).env("PYTHONSAFEPATH", "1"),
            None => command.arg(file),
        };
        if self.is_python {
            let given = command.as_std().get_envs().find(|(name, _)| *name == "PYTHONPATH");
            let given =
                given.and_then(|(_, paths)| paths).into_iter().flat_map(std::env::split_paths);
            let ours = [Some(folder), file.parent()].into_iter().flatten().map(Path::to_owned);
            // Joining fails only if the cache's path contains the `PYTHONPATH` separator.
            if let Ok(paths) = std::env::join_paths(ours.chain(given)) {
                command.env("PYTHONPATH", paths);
            }
        }
    }
}

/// Whether `script` has a [PEP 723](https://peps.python.org/pep-0723/) metadata block.
pub(super) fn has_inline_dependencies(script: &Resource) -> bool {
    script.text().is_some_and(|text| {
        text.lines().any(|line| line.trim_start_matches('\u{feff}') == "# /// script")
    })
}

/// Whether `file` is worth offering to a model as a script. The check does not decompress it.
pub(super) fn looks_like_script(file: &Resource) -> bool {
    file.is_text() && (file.is_executable() || by_extension(file.path()).is_some())
}

/// The program and its options, to which the script's path is added.
///
/// The `#!` line is read here rather than by the system, so that it also works with a CRLF line
/// end, on a `noexec` mount and on Windows.
fn command_line(file: &Resource) -> Option<(String, Vec<String>)> {
    let first_line = file.text()?.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    // `#![` starts a Rust file.
    let Some(shebang) =
        first_line.strip_prefix("#!").map(str::trim).filter(|rest| !rest.starts_with('['))
    else {
        return by_extension(file.path()).and_then(words);
    };
    if cfg!(windows) { on_windows(shebang) } else { on_unix(shebang) }
}

/// Unix paths do not exist on Windows, so the program is looked up by its name.
fn on_windows(shebang: &str) -> Option<(String, Vec<String>)> {
    let named = shebang.split_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word));
    let named = named
        .skip_while(|word| matches!(*word, "env" | "-S"))
        .map(|word| if word == "python3" { PYTHON } else { word });
    // Windows would hand a batch file's arguments to its shell.
    let is_batch_file = |program: &str| {
        [".bat", ".cmd"].iter().any(|ending| program.to_ascii_lowercase().contains(ending))
    };
    words(&named.collect::<Vec<_>>().join(" ")).filter(|(program, _)| !is_batch_file(program))
}

fn on_unix(shebang: &str) -> Option<(String, Vec<String>)> {
    // Skip `env` if it only looks up the program, so that a missing program is reported as a
    // `ScriptError` rather than as the script's failure.
    if let Some((env, rest)) = shebang.split_once([' ', '\t'])
        && env.ends_with("/env")
        && let rest = rest.trim_start().trim_start_matches("-S")
        && !rest.trim_start().starts_with('-')
        && !rest.contains(['=', '"', '\'', '$', '\\'])
    {
        return words(rest);
    }
    // As on Linux, all that follows the program is one argument.
    match shebang.split_once([' ', '\t']) {
        Some((program, option)) => Some((program.to_owned(), vec![option.trim().to_owned()])),
        None => words(shebang),
    }
}

fn by_extension(path: &str) -> Option<&'static str> {
    Some(match &*path.rsplit_once('.')?.1.to_ascii_lowercase() {
        "py" => PYTHON,
        "sh" | "bash" => "bash",
        "js" | "mjs" | "cjs" => "node",
        "rb" => "ruby",
        "pl" => "perl",
        "ps1" => "pwsh -NoProfile -NonInteractive -File",
        _ => return None,
    })
}

fn words(line: &str) -> Option<(String, Vec<String>)> {
    let mut words = line.split_whitespace().map(str::to_owned);
    Some((words.next()?, words.collect()))
}

#[cfg(test)]
mod tests {
    use super::{by_extension, on_windows, words};

    #[test]
    fn windows_finds_a_program_by_name_and_never_runs_a_batch_file() {
        assert_eq!(on_windows("/usr/bin/env -S node --trace"), words("node --trace"));
        for shebang in ["run.bat", "/bin/RUN.BAT -x", "/usr/bin/env run.Cmd", "run.bat."] {
            assert_eq!(on_windows(shebang), None, "{shebang}");
        }
    }

    #[test]
    fn an_extension_counts_in_any_case() {
        assert_eq!(by_extension("scripts/Build.SH"), Some("bash"));
    }
}
