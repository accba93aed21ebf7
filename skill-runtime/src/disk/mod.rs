//! Locked, atomic file writing, shared by extraction and installation.

mod error;
mod paths;
mod staging;

pub(crate) use error::At;
pub use error::WriteError;
pub(crate) use paths::{Privacy, create_folders, has_mode, hex, inside, remove_link, skill_folder};
pub(crate) use staging::StagingDir;
