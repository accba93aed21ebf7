//! The frontmatter of SKILL.md, from its text to its fields.

pub(crate) mod allowed_tools;
#[cfg(feature = "load")]
pub(crate) mod compose;
pub(crate) mod document;
pub(crate) mod fences;
pub(crate) mod fields;
pub(crate) mod json;
pub(crate) mod name;
pub(crate) mod repair;
pub(crate) mod yaml;
