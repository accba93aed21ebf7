//! Why a skill could not be put on disk.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why extracting, installing or uninstalling failed. The I/O error is its
/// [`source`](std::error::Error::source).
#[derive(Debug)]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

impl WriteError {
    pub(crate) fn new(path: impl Into<PathBuf>, cause: io::Error) -> Self {
        Self { path: path.into(), cause }
    }

    /// The file or folder that could not be used.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The kind of the I/O error.
    pub fn kind(&self) -> io::ErrorKind {
        self.cause.kind()
    }

    /// The error and its cause, on one line.
    pub(crate) fn line(&self) -> String {
        crate::printable_line(&format!("{self}: {}", self.cause))
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot write a skill at {:?}", self.path)
    }
}

impl Error for WriteError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.cause)
    }
}

/// Attaches a path to an I/O error, making it a [`WriteError`].
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, WriteError>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, WriteError> {
        self.map_err(|cause| WriteError::new(path, cause.into()))
    }
}
