//! Why a script did not run.

use std::error::Error;
use std::{fmt, io};

use crate::tools::approval::denial;
use crate::{ResourceError, WriteError};

/// Why a script did not get to run.
#[derive(Debug)]
#[non_exhaustive]
pub enum ScriptError {
    /// The skill has no such file.
    Resource(ResourceError),
    /// This file has neither a `#!` line nor a known extension.
    NotAScript(String),
    /// The policy did not approve this script.
    Denied(String),
    /// The policy did not approve this script, and said why.
    #[non_exhaustive]
    DeniedBecause {
        /// The script.
        path: String,
        /// The policy's reason.
        reason: String,
    },
    /// The skill could not be extracted.
    Extract(WriteError),
    /// The interpreter could not be started, or waited for.
    #[non_exhaustive]
    Io {
        /// The interpreter.
        program: String,
        /// What the system said.
        cause: io::Error,
    },
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(error) => error.fmt(f),
            Self::NotAScript(path) => write!(
                f,
                "{path:?} is not a script: it has neither a `#!` line nor a known extension"
            ),
            Self::Denied(path) => f.write_str(&denial(path, "")),
            Self::DeniedBecause { path, reason } => f.write_str(&denial(path, reason)),
            Self::Extract(error) => error.fmt(f),
            Self::Io { program, cause } if cause.kind() == io::ErrorKind::NotFound => {
                write!(f, "cannot run {program:?}: it is not installed, or not on the PATH")
            }
            Self::Io { program, .. } => write!(f, "cannot run {program:?}"),
        }
    }
}

impl Error for ScriptError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Extract(error) => error.source(),
            Self::Io { cause, .. } => Some(cause),
            Self::Resource(_)
            | Self::NotAScript(_)
            | Self::Denied(_)
            | Self::DeniedBecause { .. } => None,
        }
    }
}

impl From<WriteError> for ScriptError {
    fn from(error: WriteError) -> Self {
        Self::Extract(error)
    }
}
