//! The data behind [`embed-skill`], and the one reader that its macros and its loader share.
//!
//! This crate has no stable interface of its own. Depend on `embed-skill`, which pins it.
//!
//! [`embed-skill`]: https://docs.rs/embed-skill

pub mod data;
pub mod suggest;

#[cfg(feature = "read")]
mod checks;
#[cfg(feature = "read")]
mod files;
#[cfg(feature = "read")]
mod frontmatter;
#[cfg(feature = "read")]
mod options;
#[cfg(feature = "read")]
mod parallel;
#[cfg(feature = "read")]
mod reader;
#[cfg(feature = "read")]
mod report;

#[cfg(feature = "read")]
pub use {
    files::filter::{LeftOut, Reason},
    frontmatter::name::folder_name,
    options::{Limits, Options, Purpose, Reader},
    parallel::parallel_map,
    reader::Reading,
};
#[cfg(feature = "load")]
pub use {
    files::globs::literal_glob,
    files::memory::{File, Origin, taken_back},
    frontmatter::compose::Draft,
    frontmatter::document::frontmatter_json,
};
