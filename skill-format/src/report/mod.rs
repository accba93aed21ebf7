//! Locating faults in a file, assigning their level, and rendering them.

pub(crate) mod draw;
#[cfg(feature = "parse")]
pub(crate) mod fault;
#[cfg(feature = "parse")]
pub(crate) mod source;
