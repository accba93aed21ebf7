//! Showing an answer as it arrives: its text on standard output, all else on standard error.

use embed_skill::{Call, Event, printable};

use crate::failure::Failure;
use crate::output;
use crate::terminal::{self, DIM, progress};

const MAX_ACTIVITY_CHARS: usize = 160;

pub(super) async fn stream(call: Call) -> Result<(), Failure> {
    let mut events = call.stream();
    let (mut is_mid_line, mut running) = (false, 0_usize);
    let mut waiting = Some(progress("waiting for the model"));
    while let Some(event) = events.next().await {
        if let Ok(Event::Usage(_)) = event {
            continue;
        }
        drop(waiting.take());
        if let Ok(Event::Text(text)) = &event {
            is_mid_line = !text.ends_with('\n');
            output::print(printable(&text.replace('\r', "")))?;
            continue;
        }
        if std::mem::take(&mut is_mid_line) {
            output::print("\n")?;
        }
        match event? {
            Event::ToolStarted(call) => {
                running += 1;
                activity(&format!("→ {} {}", call.name, call.arguments));
            }
            Event::ToolFinished(result) => {
                let outcome = if result.is_error {
                    format!("failed: {}", result.text())
                } else {
                    "done".to_owned()
                };
                activity(&format!("← {} {outcome}", result.name));
                running -= 1;
                // While a tool runs, the terminal may be needed to ask for approval.
                waiting = (running == 0).then(|| progress("waiting for the model"));
            }
            Event::Commentary(message) | Event::Progress { message, .. } => activity(&message),
            Event::Blob(blob) => {
                activity(&format!("the model gave {blob}, which cannot be shown here"))
            }
            _ => {}
        }
    }
    Ok(())
}

fn activity(text: &str) {
    let mut line = printable(text).replace('\n', " ");
    if let Some((cut, _)) = line.char_indices().nth(MAX_ACTIVITY_CHARS) {
        line.replace_range(cut.., "…");
    }
    terminal::err(format_args!("{DIM}{line}{DIM:#}\n"));
}
