//! The data behind [`embed-skill`], and the one reader that its macros and its loader share.
//!
//! This crate has no stable interface of its own. Depend on `embed-skill`, which pins it.
//!
//! [`embed-skill`]: https://docs.rs/embed-skill

pub mod data;
#[cfg(feature = "read")]
pub mod read;
pub mod suggest;
