//! Faults, and where they are.

pub(crate) mod fault;
pub(crate) mod source;
