//! Which files of a tree belong to a skill, and which folders are skills.

pub(crate) mod disk;
pub(crate) mod filter;
pub(crate) mod globs;
mod ignore;
pub(crate) mod left_out;
pub(crate) mod limits;
pub(crate) mod listing;
mod main_file;
mod media;
mod media_types;
mod search;
pub(crate) mod secrets;
pub mod tree;
pub(crate) mod walk;
