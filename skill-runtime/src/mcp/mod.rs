//! Serving skills over the Model Context Protocol, with its Skills extension.

mod entries;
mod handler;
mod tools;
mod uri;

use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use rmcp::ServiceExt;
use rmcp::model::{self, Implementation};
use rmcp::service::ServerInitializeError;

use crate::{Skill, SkillSet, Tool};

/// An MCP server for a set of skills. It is an [`rmcp::ServerHandler`], so any of rmcp's
/// transports can carry it. A clone is cheap, and shares the digests worked out so far.
///
/// Clients with the `io.modelcontextprotocol/skills` extension get `skills/list`, `skills/get` and
/// directory reads. All clients get each file as a `skill://NAME/PATH` resource, and the
/// `activate_skill`, `read_resource` and `search_resources` tools. No script is ever run.
///
/// ```no_run
/// use embed_skill::{McpServer, SkillSet, embed_skills};
///
/// static ALL: SkillSet = embed_skills!("doc-skills");
///
/// # async fn serve() -> std::io::Result<()> {
/// McpServer::new(&ALL).serve_stdio().await
/// # }
/// ```
#[derive(Clone)]
pub struct McpServer {
    skills: SkillSet,
    /// For each skill, in order. A skill is not unpacked or hashed until a client asks about it.
    entries: Arc<[OnceLock<Option<model::Skill>>]>,
    tools: Arc<[Arc<dyn Tool>]>,
    implementation: Implementation,
}

impl McpServer {
    /// A server for `skills`.
    pub fn new(skills: &SkillSet) -> Self {
        Self {
            skills: skills.clone(),
            entries: skills.iter().map(|_| OnceLock::new()).collect(),
            tools: tools::for_set(skills),
            implementation: Implementation::new("embed-skill", env!("CARGO_PKG_VERSION")),
        }
    }

    /// Sets the name and version that clients are told. The default is this crate's.
    #[must_use]
    pub fn named(self, name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { implementation: Implementation::new(name, version), ..self }
    }

    /// The skills that `skills/list` leaves out, because the extension forbids what lenient mode
    /// let pass, such as a name with capitals. Resources and tools still serve them.
    pub fn unlisted(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().filter(|skill| entries::outline(skill).is_none())
    }

    /// Serves one client on standard input and output, until it leaves. It needs a Tokio runtime.
    ///
    /// # Errors
    ///
    /// If the client does not speak the protocol.
    pub async fn serve_stdio(self) -> io::Result<()> {
        match self.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    fn entry(&self, position: usize) -> Option<&model::Skill> {
        self.entries[position]
            .get_or_init(|| entries::entry(&self.skills.iter().as_slice()[position]))
            .as_ref()
    }
}

impl fmt::Debug for McpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpServer").field("skills", &self.skills).finish_non_exhaustive()
    }
}
