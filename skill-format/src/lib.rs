//! The data types of [`embed-skill`], and the reader that its macros and its loader share.
//!
//! `reader.rs` is the pipeline. Given a tree, it selects the skill's `files`, parses the
//! `frontmatter` and runs the `checks`. The result is a `report` or a skill (`data`).
//!
//! This crate has no stable interface of its own. Depend on `embed-skill`, which pins it.
//!
//! [`embed-skill`]: https://docs.rs/embed-skill

// What only the reader calls is not compiled into a build without the reader.
#![cfg_attr(not(feature = "read"), allow(dead_code, unreachable_pub, unused_imports))]

pub mod data;
mod report;
mod sort;
pub mod suggest;

pub use report::draw::DrawingPart;
pub use sort::sort_by;

#[cfg(feature = "parse")]
mod assemble;
#[cfg(feature = "parse")]
mod checkout;
#[cfg(feature = "parse")]
mod frontmatter;
#[cfg(feature = "parse")]
mod limits;
#[cfg(feature = "parse")]
pub mod markdown;
#[cfg(feature = "parse")]
mod media;
#[cfg(feature = "parse")]
mod replace;
#[cfg(feature = "parse")]
mod secrets;

#[cfg(feature = "parse")]
pub use {
    limits::{Limit, Limits},
    markdown::targets::links_out_of,
    replace::replace_text,
    report::fault::Fault,
    report::source::Source,
};

#[cfg(feature = "read")]
mod checks;
#[cfg(feature = "read")]
mod files;
#[cfg(feature = "read")]
mod options;
#[cfg(feature = "read")]
mod parallel;
#[cfg(feature = "read")]
mod reader;

#[cfg(feature = "read")]
pub use {
    checks::folder_name::folder_name,
    files::disk::Disk,
    files::left_out::{LeftOut, Reason},
    files::listing::{Listing, ReadFile},
    files::tree,
    frontmatter::compose::Draft,
    frontmatter::frontmatter_json,
    options::{Options, Purpose, Reader},
    parallel::parallel_map,
    reader::Reading,
};

#[cfg(feature = "zip")]
pub use files::archive::write::write_archive;
