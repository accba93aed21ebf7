//! The data types of a validated skill. Everything here can be built in a `static`.

#[cfg(feature = "unpack")]
mod block;
mod code;
mod diagnostic;
pub mod fingerprint;
mod handle;
mod media_type;
mod origin;
pub mod path;
mod printable;
mod resource;
mod skill;
mod tables;
mod text;

#[cfg(feature = "unpack")]
pub use block::Block;
pub use code::{Class, Code};
pub use diagnostic::{Diagnostic, DiagnosticData, Excerpt, Level};
pub use handle::Handle;
pub use media_type::MediaType;
pub use origin::{Embedding, Origin};
pub use printable::{printable, printable_json, printable_line};
pub use resource::{Attributes, Contents, Resource, ResourceData};
pub use skill::{Location, SkillData, parse_boolean};
pub use tables::{Span, Tables};
pub use text::{floor_char_boundary, line_ending, quote};

/// Text that is baked into the binary or was read at run time.
pub type Text = std::borrow::Cow<'static, str>;

/// The file that makes a folder a skill.
pub const SKILL_MD: &str = "SKILL.md";

/// The record of an install, in the skill's folder.
pub const RECEIPT: &str = ".embed-skill.json";

/// The largest receipt that is read. It is enough for far more files than a skill may have.
pub const MAX_RECEIPT_BYTES: u64 = 64 << 20;

/// The name prefix of install receipts, locks and partial copies. Such files are never resources.
pub const RESERVED_PREFIX: &str = ".embed-skill";
