//! An agent: instructions, tools and memory around a model.

mod activation;
mod builder;
mod call;
mod conversation;
mod delegate;
mod dispatch;
mod error;
mod event;
mod identity;
mod in_memory;
mod memory;
mod message;
mod model;
mod output;
mod pins;
mod scripted;
mod toolkit;
mod toolkits;
mod turn;
mod usage;

use std::fmt;
use std::sync::Arc;

pub use builder::AgentBuilder;
pub use call::{Call, Input, Reply};
pub use dispatch::ToolRequest;
pub use error::{AgentError, BuildError, ModelError, ModelErrorKind};
pub(crate) use event::Emitter;
pub use event::{Event, Events};
pub use identity::Identity;
pub use in_memory::InMemory;
pub use memory::Memory;
pub use message::{Message, Part, ToolCall, ToolResult};
pub use model::{Finish, Model, Request, Response, ToolSpec};
pub use output::{Output, OutputSchema};
pub use scripted::{RecordedRequest, ScriptedModel, ScriptedReply};
pub use usage::{Meter, Usage};

/// Answers questions with a [`Model`], running the tools that the model asks for.
///
/// Cloning is cheap, and any number of calls can run at once.
///
/// ```
/// use embed_skill::serde_json::json;
/// use embed_skill::{Agent, ScriptedModel, ScriptedReply, Skill};
///
/// # futures::executor::block_on(async {
/// let skill = Skill::from_directory("doc-skills/greeter")?;
/// // With the `providers` feature: `Provider::new("gpt-5.5")?`.
/// let model = ScriptedModel::new([
///     ScriptedReply::new().tool_call("read_resource", json!({ "path": "references/words.md" })),
///     ScriptedReply::new().text("Bonjour!"),
/// ]);
///
/// let agent = Agent::from_skill(&skill, model).build()?;
/// assert_eq!(agent.call("Salut").text().await?, "Bonjour!");
/// # Ok::<(), embed_skill::BoxError>(()) }).unwrap();
/// ```
#[derive(Clone)]
pub struct Agent(Arc<Config>);

struct Config {
    identity: Identity,
    model: Box<dyn Model>,
    memory: Option<Box<dyn Memory>>,
    output: Output,
    max_steps: usize,
    budget: conversation::Budget,
    policy: Option<crate::tools::approval::Policy<ToolRequest>>,
    toolkits: toolkits::Toolkits,
}

impl Agent {
    /// The agent's name, description and metadata.
    pub fn identity(&self) -> &Identity {
        &self.0.identity
    }

    /// Starts a question. Nothing happens until the [`Call`] is awaited or streamed.
    pub fn call(&self, input: impl Into<Input>) -> Call {
        Call::new(self.clone(), input.into())
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("name", &self.0.identity.name)
            .field(
                "tools",
                &self.0.toolkits.current().map(|kit| kit.tools.clone()).unwrap_or_default(),
            )
            .finish_non_exhaustive()
    }
}
