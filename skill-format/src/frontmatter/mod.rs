//! Parsing SKILL.md into its fields and its body.
//!
//! `replace.rs` explains why so many of these functions are `#[inline]`.

mod allowed_tools;
pub(crate) mod compose;
mod dialect;
mod document;
mod fences;
mod fields;
mod json;
mod name;
mod repair;
mod span_map;
mod yaml;

pub(crate) use dialect::Dialect;
#[cfg(feature = "read")]
pub use document::frontmatter_json;
pub(crate) use document::{Document, read, text_of};
pub(crate) use fields::Fields;
