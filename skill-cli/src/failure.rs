//! The ways that a command ends early, and the exit code of each.

use std::error::Error;
use std::process::ExitCode;

use embed_skill::{LoadError, printable};

use crate::terminal::{self, ERROR};

pub(crate) enum Failure {
    /// The error has been printed already.
    Reported,
    Error(String),
    /// The command line is invalid.
    Usage(String),
    /// The reader of standard output, such as `head`, has closed the pipe.
    ClosedPipe,
    /// The signal with this number interrupted the command.
    Interrupted(u8),
}

impl Failure {
    pub(crate) fn report(self) -> ExitCode {
        let say = |message: String| {
            terminal::err(format_args!("{ERROR}error{ERROR:#}: {}\n", printable(&message)))
        };
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Reported => 1,
            Self::Error(message) => {
                say(message);
                1
            }
            Self::Usage(message) => {
                say(message);
                2
            }
            Self::Interrupted(signal) => {
                terminal::err("\n");
                128 + signal
            }
        })
    }

    /// Converts an error that the command line caused, rather than a skill on disk.
    pub(crate) fn usage(error: &LoadError) -> Self {
        let lines = error
            .diagnostics()
            .iter()
            .map(|fault| format!("{} ({})", fault.message(), fault.help()));
        Self::Usage(lines.collect::<Vec<_>>().join("\n"))
    }
}

impl<E: Error> From<E> for Failure {
    fn from(error: E) -> Self {
        let sources = std::iter::successors(error.source(), |error| (*error).source());
        Self::Error(
            sources.fold(error.to_string(), |message, source| format!("{message}: {source}")),
        )
    }
}
