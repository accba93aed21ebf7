//! A command's result, on standard output.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use crate::failure::Failure;

pub(crate) fn print(text: impl Display) -> Result<(), Failure> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Failure::ClosedPipe),
        written => Ok(written?),
    }
}

/// The outcome of a command that has printed its result. A failed check takes precedence over a
/// closed pipe, which would otherwise exit with 0.
pub(crate) fn conclude(printed: Result<(), Failure>, passed: bool) -> Result<(), Failure> {
    match printed {
        Ok(()) | Err(Failure::ClosedPipe) if !passed => Err(Failure::Reported),
        printed => printed,
    }
}
