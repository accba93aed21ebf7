//! Which files of a tree belong to a skill, and which folders are skills.

#[cfg(feature = "zip")]
pub(crate) mod archive;
pub(crate) mod disk;
mod duplicates;
pub(crate) mod filter;
mod folders;
pub(crate) mod globs;
pub(crate) mod ignore;
mod ignored;
pub(crate) mod left_out;
pub(crate) mod listing;
mod main_file;
mod not_a_folder;
pub(crate) mod repository;
mod search;
pub mod tree;
pub(crate) mod walk;
