//! Asking the user.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use embed_skill::ScriptRequest;
use tokio::sync::Mutex;

use crate::terminal;

/// The terminal's input and output devices, used because the standard streams may be pipes.
const TERMINAL: [&str; 2] =
    if cfg!(windows) { ["CONIN$", "CONOUT$"] } else { ["/dev/tty", "/dev/tty"] };

/// Reads on another thread, so that Ctrl-C is still noticed.
pub(super) async fn blocking<T: Send + 'static>(
    read: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(read).await?
}

/// Asks whether a script may run. Anything but a yes is a no, and so is having no terminal.
pub(super) async fn approve(request: ScriptRequest) -> bool {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
    let _turn = ONE_AT_A_TIME.lock().await;

    // `Debug` quotes each value and escapes terminal control sequences.
    let ScriptRequest { skill, path, args, stdin, .. } = request;
    let input = if stdin.is_empty() { String::new() } else { format!("\n  input: {stdin:?}") };
    let question = format!(
        "The model wants to run {path:?} from {:?}\n  arguments: {args:?}{input}\n\
         Run it, with all your rights? [y/N] ",
        skill.name()
    );
    let answer = blocking(move || {
        File::options().write(true).open(TERMINAL[1])?.write_all(question.as_bytes())?;
        BufReader::new(File::open(TERMINAL[0])?).lines().next().transpose()
    });
    match answer.await {
        Ok(answer) => {
            answer.is_some_and(|answer| matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
        }
        Err(_) => {
            terminal::err("a script was not run, because there is no terminal to ask on\n");
            false
        }
    }
}
