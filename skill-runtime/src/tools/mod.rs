//! Tools for a model. They need no agent and no async runtime, so any framework can wrap them.

mod activate;
mod content;
mod function;
mod pages;
mod read;
mod search;
mod target;
mod tool;

use std::sync::Arc;

pub use activate::ActivateSkill;
pub use content::{Blob, Content};
pub use function::FnTool;
#[cfg(feature = "agent")]
pub(crate) use function::schema_of;
pub use read::ReadResource;
pub use search::SearchResources;
#[cfg(any(feature = "agent", feature = "scripts"))]
pub(crate) use target::Target;
#[cfg(feature = "scripts")]
pub(crate) use tool::parse_arguments;
pub use tool::{BoxError, Tool, ToolContext, ToolOutput};

use crate::SkillSet;

impl SkillSet {
    /// What to put in a system prompt: how to use skills, then the [`catalog`](Self::catalog).
    ///
    /// It is empty if the catalogue is.
    pub fn prompt(&self) -> String {
        const GUIDE: &str = "Each skill below holds instructions for one kind of task. \
            Before you start on such a task, call `activate_skill` with the skill's name, and follow what it returns.";
        let catalog = self.catalog();
        if catalog.is_empty() { catalog } else { format!("{GUIDE}\n\n{catalog}") }
    }

    /// The tools that go with [`prompt`](Self::prompt): `activate_skill`, `read_resource` and
    /// `search_resources`. There are none if the catalogue is empty.
    pub fn tools(&self) -> Vec<Arc<dyn Tool>> {
        if self.offered().next().is_none() {
            return Vec::new();
        }
        vec![
            Arc::new(self.activation_tool()),
            Arc::new(self.resources_tool()),
            Arc::new(self.search_tool()),
        ]
    }
}
