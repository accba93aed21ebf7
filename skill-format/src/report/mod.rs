//! Locating faults in a file, assigning their level, and rendering them.

pub(crate) mod draw;
#[cfg(feature = "read")]
pub(crate) mod fault;
#[cfg(feature = "read")]
pub(crate) mod source;
