//! Serving skills over the Model Context Protocol, with its Skills extension.

mod activation;
mod entries;
mod handler;
#[cfg(feature = "watch")]
mod live;
mod served;
mod tools;
mod uri;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fmt, io};

use rmcp::ServiceExt;
use rmcp::model::Implementation;
use rmcp::service::ServerInitializeError;

use self::served::Served;
use crate::{Skill, SkillSet, Tool};

/// An MCP server for a set of skills. It is an [`rmcp::ServerHandler`], so any of rmcp's
/// transports can carry it. A clone is cheap, and shares the digests worked out so far.
///
/// Clients with the `io.modelcontextprotocol/skills` extension get `skills/list`, `skills/get` and
/// directory reads. All clients get each file as a `skill://NAME/PATH` resource, each skill as a
/// prompt, `skill://index.json`, and the tools `activate_skill`, `read_resource`,
/// `search_resources` and `search_skills`. It runs no script, unless you add a [`tool`](Self::tool)
/// that does.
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
    /// For a live server, the skills as they were when it was made.
    skills: SkillSet,
    /// Initialised at the first request. A live server uses `live` instead.
    served: Arc<OnceLock<Arc<Served>>>,
    #[cfg(feature = "watch")]
    live: Option<Arc<crate::load::Derived<Served>>>,
    own_tools: Vec<Arc<dyn Tool>>,
    reveals_folders: bool,
    /// The skills whose prompt a user has requested. The tools can then access their files.
    prompted: Arc<Mutex<BTreeSet<String>>>,
    implementation: Implementation,
}

impl McpServer {
    /// A server for `skills`.
    pub fn new(skills: &SkillSet) -> Self {
        Self {
            skills: skills.clone(),
            served: Arc::default(),
            #[cfg(feature = "watch")]
            live: None,
            own_tools: Vec::new(),
            reveals_folders: false,
            prompted: Arc::default(),
            implementation: Implementation::new("embed-skill", env!("CARGO_PKG_VERSION")),
        }
    }

    /// Sets the name and version that clients are told. The default is this crate's.
    #[must_use]
    pub fn named(self, name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { implementation: Implementation::new(name, version), ..self }
    }

    /// Adds one of the program's own tools. It replaces any other tool with the same name.
    #[must_use]
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.own_tools.retain(|other| other.name() != tool.name());
        self.own_tools.push(Arc::new(tool));
        self
    }

    /// Tells the client where an activated skill's files are, so that it can run the scripts
    /// itself.
    ///
    /// The path is the folder that the skill was loaded from, or else an
    /// [extracted](Skill::extract) copy. It is useful only to a client on this machine, and reveals
    /// your paths to the client.
    #[must_use]
    pub fn local_files(self) -> Self {
        Self {
            served: Arc::default(),
            #[cfg(feature = "watch")]
            live: self.live.map(|derived| crate::load::Derived::new(derived.live.clone()).into()),
            reveals_folders: true,
            ..self
        }
    }

    /// The skills that `skills/list` leaves out: those over the extension's 512 files or 16 MiB,
    /// and those with a name that only lenient mode accepts. Resources, prompts and tools still
    /// serve them.
    ///
    /// For a live set, this uses the skills as they were when the server was created.
    pub fn unlisted(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().filter(|skill| entries::outline(skill).is_none())
    }

    /// Serves one client on standard input and output until it disconnects. Needs a Tokio runtime.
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

    fn served(&self) -> Arc<Served> {
        #[cfg(feature = "watch")]
        if let Some(live) = &self.live {
            let Ok(served) = live.get(|skills| {
                Ok::<_, std::convert::Infallible>(Served::new(skills, self.reveals_folders))
            });
            return served;
        }
        Arc::clone(
            self.served.get_or_init(|| Served::new(&self.skills, self.reveals_folders).into()),
        )
    }

    fn prompted(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.prompted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_live(&self) -> bool {
        #[cfg(feature = "watch")]
        return self.live.is_some();
        #[cfg(not(feature = "watch"))]
        false
    }
}

impl fmt::Debug for McpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpServer").field("skills", &self.skills).finish_non_exhaustive()
    }
}
