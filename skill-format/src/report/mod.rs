//! Faults: finding their place in a file, giving them a level, and drawing them.

pub(crate) mod draw;
#[cfg(feature = "read")]
pub(crate) mod fault;
#[cfg(feature = "read")]
pub(crate) mod source;
