//! The one reader: walk a folder, parse SKILL.md, check both, and report every fault.
//!
//! `walk` and `memory` gather the files, past `filter`. `document` takes SKILL.md through
//! `fences`, `repair`, `yaml` and `fields`. `skill` joins the two, and `search` does that for
//! every skill under a folder.

mod advice;
#[cfg(feature = "load")]
mod compose;
mod document;
mod faults;
mod fences;
mod fields;
mod filter;
mod folder;
mod gathered;
mod globs;
mod json;
mod media;
#[cfg(feature = "load")]
mod memory;
mod name;
mod options;
mod parallel;
mod repair;
mod search;
mod secrets;
mod skill;
mod source;
mod tools;
mod walk;
mod yaml;

#[cfg(feature = "load")]
pub use compose::Draft;
#[cfg(feature = "load")]
pub use document::frontmatter_json;
pub use filter::{LeftOut, Reason};
#[cfg(feature = "load")]
pub use globs::literal_glob;
#[cfg(feature = "load")]
pub use memory::{File, Origin, taken_back};
pub use name::folder_name;
pub use options::{Limits, Options, Purpose, Reader};
pub use parallel::parallel_map;
pub use skill::Reading;
