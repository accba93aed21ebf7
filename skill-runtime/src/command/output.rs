//! What a command prints, and its exit code.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use serde_json::Value;

use crate::{printable, printable_json};

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) output: Vec<u8>,
    pub(super) warnings: Vec<String>,
    pub(super) errors: Vec<String>,
    /// Makes the exit code 1 even if there is no error to print.
    pub(super) is_incomplete: bool,
}

impl Outcome {
    pub(super) fn text(output: impl Into<Vec<u8>>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }

    pub(super) fn json(document: &Value) -> Self {
        Self::text(printable_json(&format!("{document:#}\n")))
    }

    pub(super) fn error(message: String) -> Self {
        Self { errors: vec![message], ..Self::default() }
    }

    pub(super) fn finish(mut self) -> ExitCode {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(&self.output).and_then(|()| stdout.flush()) {
            // A broken pipe is not an error: the reader, such as `head`, has just stopped.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                self.errors.push(error.to_string())
            }
            _ => {}
        }
        for (level, messages) in [("warning", &self.warnings), ("error", &self.errors)] {
            for message in messages {
                // There is nowhere left to report this failure.
                let _ = writeln!(io::stderr(), "{level}: {}", printable(message));
            }
        }
        if self.is_incomplete || !self.errors.is_empty() {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        }
    }
}
