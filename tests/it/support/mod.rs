pub(crate) mod consumer;
pub(crate) mod databases;
pub(crate) mod property;
pub(crate) mod server;
pub(crate) mod tree;

use embed_skill::{Diagnostic, LoadError, Skill};

pub(crate) fn codes(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(Diagnostic::code).collect()
}

/// The diagnostics that `check` reports for every skill under `path`.
pub(crate) fn advice(
    loader: &embed_skill::Loader,
    path: impl AsRef<std::path::Path>,
) -> Vec<Diagnostic> {
    loader.check(path).unwrap().iter().flat_map(|report| report.diagnostics()).cloned().collect()
}

pub(crate) fn paths(skill: &Skill) -> Vec<&str> {
    skill.resources().iter().map(|resource| resource.path()).collect()
}

#[track_caller]
pub(crate) fn assert_refused(result: Result<Skill, LoadError>, code: &str) -> LoadError {
    let error = result.unwrap_err();
    assert_eq!(codes(error.diagnostics()), [code], "{error}");
    error
}

#[track_caller]
pub(crate) fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Bytes that do not compress, the same for the same seed.
pub(crate) fn random_bytes(seed: u64, len: usize) -> Vec<u8> {
    let mut state = seed;
    let next = |_| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 56) as u8
    };
    (0..len).map(next).collect()
}

/// Forty letters and digits that look like a real token, the same for the same seed.
pub(crate) fn token(seed: u64) -> String {
    let alphabet = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    random_bytes(seed, 40)
        .iter()
        .map(|byte| char::from(alphabet[usize::from(*byte) % 62]))
        .collect()
}

/// A valid skill named `demo` with these files.
pub(crate) fn demo(files: &[(&str, &[u8])]) -> Skill {
    let builder = Skill::builder("demo", "Sorts the post.").instructions("Sort it by street.");
    files
        .iter()
        .fold(builder, |builder, (path, bytes)| builder.resource(*path, *bytes))
        .build()
        .unwrap()
}

/// A command that runs the test `name` in a new process, with its own environment.
pub(crate) fn subprocess(name: &str) -> std::process::Command {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", name, "--include-ignored", "--quiet"])
        .env("EMBED_SKILL_TEST_SUBPROCESS", "1");
    command
}

/// Runs a [`subprocess`], which must pass.
#[track_caller]
pub(crate) fn assert_passes(command: &mut std::process::Command) {
    assert_contains(consumer::stdout(command), "1 passed");
}

/// Whether this process is a [`subprocess`], and not a plain run of the ignored tests.
pub(crate) fn is_subprocess() -> bool {
    std::env::var_os("EMBED_SKILL_TEST_SUBPROCESS").is_some()
}

/// Runs the test `name` again in a process whose home is a new folder, and there calls `test`.
#[track_caller]
pub(crate) fn in_own_home(name: &str, test: impl FnOnce(&tree::Tree)) {
    if is_subprocess() {
        return test(&tree::Tree::at(std::env::home_dir().unwrap()));
    }
    let home = tree::Tree::new();
    let mut command = subprocess(name);
    command.envs(["HOME", "USERPROFILE"].map(|name| (name, home.root())));
    assert_passes(without_agents(&mut command));
}

/// Hides the coding agent that may be running the tests.
pub(crate) fn without_agents(command: &mut std::process::Command) -> &mut std::process::Command {
    let names =
        ["CLAUDE_CONFIG_DIR", "CLAUDECODE", "AI_AGENT", "ANTIGRAVITY_AGENT", "AUGMENT_AGENT"];
    names.iter().fold(command, |command, name| command.env_remove(name))
}
