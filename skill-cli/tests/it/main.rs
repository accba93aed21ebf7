//! The command, end to end.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod authoring;
mod check;
mod run;
mod sharing;

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A folder to run the command in, which is also the command's home directory.
struct TestDir(TempDir);

#[derive(Debug)]
struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl TestDir {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(path, contents))
            .unwrap();
        self
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(path)).ok()
    }

    /// Adds a skill with these lines after its name.
    fn skill(&self, folder: &str, lines: &str) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        self.write(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\n{lines}\n---\nSteps of {name}.\n"),
        )
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_embed-skill"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        for name in [
            "NO_COLOR",
            "CLICOLOR_FORCE",
            "XDG_CACHE_HOME",
            "XDG_DATA_HOME",
            "EMBED_SKILL_MEMORY",
            "OPENAI_API_KEY",
            "EMBED_SKILL_MODEL",
            "CLAUDE_CONFIG_DIR",
            "CLAUDECODE",
            "AI_AGENT",
        ] {
            command.env_remove(name);
        }
        command.env("HOME", self.0.path()).env("USERPROFILE", self.0.path());
        // Windows finds the data folder without the environment, so the default is the user's own.
        if cfg!(windows) {
            command.env("EMBED_SKILL_MEMORY", "sqlite://chats.db");
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        execute(&mut self.command(arguments), "")
    }
}

/// Runs `command` to its end, with `input` on its standard input.
fn execute(command: &mut Command, input: &str) -> Outcome {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code(), stdout, stderr }
}

impl Outcome {
    /// Checks the exit code, and that each of `parts` was printed.
    #[track_caller]
    fn expect(self, code: i32, parts: &[&str]) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.code == Some(code) && parts.iter().all(|part| all.contains(part)),
            "{:?}\n{all}",
            self.code
        );
        self
    }
}
