//! Rules that look at the whole skill.

pub(crate) mod links;
