#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod catalog;
mod handle;
mod locations;
mod meta;
mod set;
mod skill;

pub use embed_skill_format::data::{Diagnostic, Resource, printable};
pub use locations::{project_skills_dir, user_skills_dir};
pub use meta::Meta;
pub use set::SkillSet;
pub use skill::{ResourceError, Skill};

#[cfg(feature = "embed")]
mod embed;
#[cfg(feature = "embed")]
#[doc(hidden)]
pub use embed::__private;

#[cfg(feature = "load")]
mod load;
#[cfg(feature = "load")]
pub use load::{
    Discovery, LeftOut, LeftOutReason, LoadError, Loader, Report, SkillBuilder, Strings,
};

#[cfg(feature = "include-dir")]
mod bundled;

#[cfg(any(feature = "serde", feature = "tools"))]
mod base64_bytes;
#[cfg(feature = "serde")]
mod stored;
