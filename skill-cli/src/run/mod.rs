//! `run`: one question, or a chat.

mod answer;
mod input;
mod session;

use std::io::{self, IsTerminal, Read};

use self::session::Session;
use crate::args::Run;
use crate::failure::Failure;
use crate::terminal::{self, BOLD, DIM};

/// More than any model's context holds.
const MAX_INPUT_BYTES: u64 = 16 << 20;

pub(crate) async fn run(args: &Run) -> Result<(), Failure> {
    let mut session = Session::start(args).await?;
    let is_interactive = io::stdin().is_terminal();
    if args.chat || (is_interactive && args.prompt.is_none()) {
        return chat(&mut session, is_interactive).await;
    }
    let piped = if is_interactive { String::new() } else { input::blocking(piped_input).await? };
    let parts = [args.prompt.as_deref().unwrap_or_default(), piped.trim_end()];
    let question =
        parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n");
    if question.is_empty() {
        return Err(Failure::Usage("there is no question: give a PROMPT, or pipe one in".into()));
    }
    answer::stream(session.call(question)?).await
}

fn piped_input() -> io::Result<String> {
    let mut input = io::stdin().take(MAX_INPUT_BYTES + 1);
    let text = io::read_to_string(&mut input);
    match text {
        _ if input.limit() == 0 => Err(io::Error::other("the piped input is larger than 16 MiB")),
        text => text,
    }
}

async fn chat(session: &mut Session<'_>, is_interactive: bool) -> Result<(), Failure> {
    if is_interactive {
        terminal::err(format_args!("{DIM}Ctrl-D or Ctrl-C ends the chat.{DIM:#}\n"));
    }
    loop {
        if is_interactive {
            terminal::err(format_args!("{BOLD}>{BOLD:#} "));
        }
        let Some(line) = input::blocking(|| io::stdin().lines().next().transpose()).await? else {
            terminal::err(if is_interactive { "\n" } else { "" });
            return Ok(());
        };
        if line.trim().is_empty() {
            continue;
        }
        match answer::stream(session.call(line)?).await {
            // In an interactive chat, report the error and carry on, so that the user can retry.
            Err(failure @ Failure::Error(_)) if is_interactive => drop(failure.report()),
            outcome => outcome?,
        }
    }
}
