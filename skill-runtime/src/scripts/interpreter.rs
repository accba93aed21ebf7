//! Which program runs a script.

use crate::Resource;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// Whether `file` is worth offering to a model as a script. It is not unpacked to tell.
pub(super) fn looks_like_script(file: &Resource) -> bool {
    file.is_text() && (file.is_executable() || by_extension(file.path()).is_some())
}

/// The program and its options, to which the script's path is added.
///
/// The `#!` line is read here rather than by the system, so that it also works with a CRLF line
/// end, on a `noexec` mount and on Windows.
pub(super) fn command_line(file: &Resource) -> Option<(String, Vec<String>)> {
    let first_line = file.text()?.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    // `#![` starts a Rust file.
    let Some(shebang) =
        first_line.strip_prefix("#!").map(str::trim).filter(|rest| !rest.starts_with('['))
    else {
        return by_extension(file.path()).and_then(words);
    };
    if cfg!(windows) {
        // No such paths exist here, so the program is looked up by its name.
        let named = shebang.split_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word));
        let named = named
            .skip_while(|word| matches!(*word, "env" | "-S"))
            .map(|word| if word == "python3" { PYTHON } else { word });
        // Windows would hand a batch file's arguments to its shell.
        return words(&named.collect::<Vec<_>>().join(" "))
            .filter(|(program, _)| !program.contains(".bat") && !program.contains(".cmd"));
    }
    // As on Linux, all that follows the program is one argument.
    match shebang.split_once([' ', '\t']) {
        Some((program, option)) => Some((program.to_owned(), vec![option.trim().to_owned()])),
        None => words(shebang),
    }
}

fn by_extension(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1 {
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
