//! Tools for a model. They need no agent and no async runtime, so any framework can wrap them.

mod activate;
#[cfg(any(feature = "agent", feature = "scripts"))]
pub(crate) mod approval;
mod content;
mod context;
mod function;
#[cfg(any(feature = "agent", feature = "mcp"))]
pub(crate) mod guarded;
mod pages;
mod path;
pub(crate) mod pin;
pub(crate) mod prompt;
mod read;
mod search;
mod skill_search;
mod target;
mod tool;

pub use activate::ActivateSkill;
pub use content::{Blob, Content};
pub use context::ToolContext;
pub use function::FnTool;
#[cfg(feature = "agent")]
pub(crate) use function::schema_of;
pub use read::ReadResource;
pub use search::SearchResources;
pub use skill_search::SearchSkills;
#[cfg(any(feature = "agent", feature = "scripts"))]
pub(crate) use target::Target;
#[cfg(feature = "scripts")]
pub(crate) use tool::parse_arguments;
pub use tool::{BoxError, Tool, ToolOutput};

/// Truncates `text` to `max_bytes`, and appends a note if anything was left out.
#[cfg(any(feature = "agent", feature = "mcp"))]
pub(crate) fn capped(text: &str, max_bytes: usize) -> String {
    let (kept, rest) = text.split_at(text.floor_char_boundary(max_bytes));
    with_cut_mark(kept, rest.len() as u64)
}

/// `kept`, followed by a note that `cut_bytes` more were left out, unless that is zero.
#[cfg(any(feature = "agent", feature = "mcp", feature = "scripts"))]
pub(crate) fn with_cut_mark(kept: &str, cut_bytes: u64) -> String {
    match cut_bytes {
        0 => kept.to_owned(),
        _ => format!("{kept}\n[{cut_bytes} more bytes are left out.]"),
    }
}
