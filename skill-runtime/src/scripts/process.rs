//! Running a script in its own process group, capturing its output, and killing the group.

use std::io;
use std::path::Path;
use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::{ScriptExit, ScriptOutput, Scripts};
use crate::tools::with_cut_mark;

/// The environment variables that interpreters need in order to start. No API key is among them.
const INHERITED: [&str; 21] = [
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "TMPDIR",
    "XDG_CACHE_HOME",
    "UV_CACHE_DIR",
    "SSL_CERT_FILE",
    "SYSTEMROOT",
    "WINDIR",
    "COMSPEC",
    "PATHEXT",
    "TEMP",
    "TMP",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
];

/// Output past the limit is read and discarded, so that a verbose script can finish. The script is
/// killed once this much has been discarded.
const FLOOD_BYTES: u64 = 64 << 20;

/// How long to wait for the pipes to close, which a process that left the group can hold open.
const GRACE: Duration = Duration::from_millis(500);

pub(super) fn command(scripts: &Scripts, program: &str, skill_folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    // A `__pycache__` would look like files that the script saved, and keep the extracted copy from
    // being cleaned up.
    command
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env("SKILL_DIR", skill_folder)
        .envs(scripts.environment.iter().cloned());
    if let Some(folder) = &scripts.current_dir {
        command.current_dir(folder);
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(super) async fn run(
    scripts: &Scripts,
    command: Command,
    input: &str,
) -> io::Result<ScriptOutput> {
    // For a missing working directory, the system's error would blame the interpreter.
    if let Some(folder) = scripts.current_dir.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(io::Error::other(format!("there is no folder {folder:?} to start in")));
    }
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
    let mut group = Group(command.spawn()?);
    let pipes = (group.0.stdin().take(), group.0.stdout().take(), group.0.stderr().take());
    let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
        unreachable!("all three were piped")
    };

    let (mut out, mut err) = (Capture::default(), Capture::default());
    let exit = {
        let feed = async move {
            // A script need not read its input.
            let _ = stdin.write_all(input.as_bytes()).await;
            Ok(())
        };
        let max = scripts.max_output_bytes;
        let mut pipes =
            pin!(async { tokio::try_join!(feed, out.read(stdout, max), err.read(stderr, max)) });
        let mut deadline = pin!(tokio::time::sleep(scripts.timeout));
        let mut are_open = true;
        let exit = loop {
            tokio::select! {
                // Wait only for the script itself, not for processes that it left running.
                status = group.0.inner_mut().wait() => {
                    break status?.code().map_or(ScriptExit::Signalled, ScriptExit::Code);
                }
                () = &mut deadline => break ScriptExit::TimedOut,
                read = &mut pipes, if are_open => {
                    are_open = false;
                    if let Err(Flood) = read {
                        break ScriptExit::Flooded;
                    }
                }
            }
        };
        drop(group);
        if are_open {
            let _ = tokio::time::timeout(GRACE, pipes).await;
        }
        exit
    };
    Ok(ScriptOutput { exit, stdout: out.into_text(), stderr: err.into_text(), hint: None })
}

/// A guard that kills the script's whole process group when it is dropped.
struct Group(Box<dyn ChildWrapper>);

impl Drop for Group {
    fn drop(&mut self) {
        // Killing fails only if every process in the group has already exited.
        let _ = self.0.start_kill();
    }
}

struct Flood;

#[derive(Default)]
struct Capture {
    kept: Vec<u8>,
    dropped: u64,
}

impl Capture {
    async fn read(&mut self, mut pipe: impl AsyncRead + Unpin, max: usize) -> Result<(), Flood> {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(read @ 1..) = pipe.read(&mut buffer).await {
            let kept = read.min(max - self.kept.len());
            self.kept.extend(&buffer[..kept]);
            self.dropped += (read - kept) as u64;
            if self.dropped > FLOOD_BYTES {
                return Err(Flood);
            }
        }
        Ok(())
    }

    fn into_text(self) -> String {
        with_cut_mark(&String::from_utf8_lossy(&self.kept), self.dropped)
    }
}
