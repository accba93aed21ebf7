//! Why a script did not run.

use std::io;

use crate::tools::approval::denial;
use crate::{ResourceError, WriteError};

/// Why a script could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScriptError {
    /// The skill has no such file.
    #[error(transparent)]
    Resource(ResourceError),
    /// This file has neither a `#!` line nor a known extension.
    #[error("{0:?} is not a script: it has neither a `#!` line nor a known extension")]
    NotAScript(String),
    /// The policy did not approve this script.
    #[error("{}", denial(.0, ""))]
    Denied(String),
    /// The policy did not approve this script, and said why.
    #[non_exhaustive]
    #[error("{}", denial(.path, .reason))]
    DeniedBecause {
        /// The script.
        path: String,
        /// The policy's reason.
        reason: String,
    },
    /// The skill could not be extracted.
    #[error(transparent)]
    Extract(#[from] WriteError),
    /// The interpreter could not be started, or waited for.
    #[non_exhaustive]
    #[error("cannot run {program:?}{}", not_installed(.cause))]
    Io {
        /// The interpreter.
        program: String,
        /// The operating system's error.
        #[source]
        cause: io::Error,
    },
}

fn not_installed(cause: &io::Error) -> &'static str {
    if cause.kind() == io::ErrorKind::NotFound {
        ": it is not installed, or not on the PATH"
    } else {
        ""
    }
}
