//! Reading skills at run time, with the reader that the macros use.

#[cfg(feature = "agent")]
mod asynchronous;
mod builder;
#[cfg(all(feature = "watch", any(feature = "agent", feature = "mcp")))]
mod derived;
mod error;
mod file;
#[cfg(unix)]
mod handles;
#[cfg(feature = "include-dir")]
mod include_dir;
#[cfg(feature = "watch")]
mod live;
mod loader;
mod memory;
mod report;
#[cfg(feature = "serde")]
mod stored;
mod strings;
#[cfg(feature = "serde")]
mod typed;
#[cfg(feature = "watch")]
mod watcher;

use std::path::Path;

pub use builder::SkillBuilder;
#[cfg(all(feature = "watch", any(feature = "agent", feature = "mcp")))]
pub(crate) use derived::Derived;
#[cfg(not(unix))]
use embed_skill_format::Disk;
pub use embed_skill_format::{LeftOut, Limit, Reason as LeftOutReason};
pub use error::LoadError;
pub use file::SkillFile;
#[cfg(unix)]
use handles::Disk;
#[cfg(feature = "watch")]
pub use live::LiveSkills;
pub use loader::{Discovery, Loader};
pub use report::Report;
pub use strings::Strings;
#[cfg(feature = "serde")]
pub use typed::FrontmatterError;
#[cfg(feature = "watch")]
pub use watcher::FolderWatcher;

use crate::Skill;

impl Skill {
    /// Loads the skill in `directory` under the default rules. A [`Loader`] has options.
    ///
    /// The result is a snapshot: later changes on disk do not alter it.
    ///
    /// ```
    /// # use embed_skill::Skill;
    /// let skill = Skill::from_directory("doc-skills/greeter")?;
    /// assert_eq!(skill.name(), "greeter");
    /// # Ok::<(), embed_skill::LoadError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the folder is not a valid skill. The error lists every problem.
    pub fn from_directory(directory: impl AsRef<Path>) -> Result<Skill, LoadError> {
        Loader::new().load(directory)
    }

    /// Loads the skill in `directory`, or returns `fallback` if nothing exists at that path.
    ///
    /// # Errors
    ///
    /// If the path exists but is not a valid skill, so a broken override never goes unnoticed.
    pub fn from_directory_or(
        directory: impl AsRef<Path>,
        fallback: &Skill,
    ) -> Result<Skill, LoadError> {
        Loader::new().load_or(directory, fallback)
    }
}
