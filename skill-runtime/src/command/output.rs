//! What a command prints, and its exit code.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::bundle::Error;
use crate::{printable, printable_json};

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) output: Vec<u8>,
    pub(super) warnings: Vec<String>,
    pub(super) errors: Vec<String>,
    /// The exit code. An error makes it at least 1.
    pub(super) code: u8,
}

impl Outcome {
    pub(super) fn text(output: impl Into<Vec<u8>>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }

    pub(super) fn json(document: &str) -> Self {
        Self::text(printable_json(document) + "\n")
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
        ExitCode::from(self.code.max(u8::from(!self.errors.is_empty())))
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        match error {
            Error::NoHome => Self::error(format!("{error}: give a folder with --dir")),
            // This is the code with which clap rejects a flag's value.
            Error::UnknownAgent { .. } => Self { code: 2, ..Self::error(error.to_string()) },
            _ => Self::error(error.to_string()),
        }
    }
}
