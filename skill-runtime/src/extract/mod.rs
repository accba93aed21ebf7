//! Skills as real folders, for scripts and for other programs.

mod cache;
pub(crate) mod disk;
mod error;

pub(crate) use error::At;
pub use error::WriteError;
