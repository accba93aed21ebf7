//! Which files of a folder belong to the skill.

pub(crate) mod filter;
pub(crate) mod folder;
pub(crate) mod gathered;
pub(crate) mod globs;
pub(crate) mod media;
#[cfg(feature = "load")]
pub(crate) mod memory;
pub(crate) mod search;
pub(crate) mod secrets;
pub(crate) mod walk;
