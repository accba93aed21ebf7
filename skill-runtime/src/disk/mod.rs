//! Locked, atomic file writing, shared by extraction and installation.

mod create;
mod error;
mod paths;
mod staging;

pub(crate) use create::{Privacy, create_folder, create_folders, inherit_owner};
pub(crate) use error::At;
pub use error::WriteError;
pub(crate) use paths::{
    descendants, has_mode, inside, real_path, remove_link, repository_root, skill_folder,
};
pub(crate) use staging::StagingDir;
