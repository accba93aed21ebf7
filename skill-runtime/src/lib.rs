#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod overlay;
mod skill;

pub use embed_skill_format::DrawingPart;
pub use embed_skill_format::data::{
    Code, Diagnostic, Embedding, Origin, Resource, printable, printable_json, printable_line,
};
pub use skill::locations::{project_skills_dir, user_skills_dir};
pub use skill::meta::Meta;
pub use skill::set::SkillSet;
pub use skill::tokens::estimate_tokens;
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
    Discovery, LeftOut, LeftOutReason, Limit, LoadError, Loader, Report, SkillBuilder, SkillFile,
    Strings,
};

#[cfg(feature = "serde")]
pub use load::FrontmatterError;
#[cfg(feature = "watch")]
pub use load::{FolderWatcher, LiveSkills};

#[cfg(feature = "zip")]
mod pack;
#[cfg(feature = "zip")]
pub use pack::Archive;

#[cfg(any(feature = "serde", feature = "tools"))]
mod base64_bytes;

#[cfg(any(feature = "install", feature = "load"))]
mod receipt;

#[cfg(feature = "install")]
pub mod bundle;
#[cfg(feature = "install")]
mod disk;
#[cfg(feature = "install")]
mod install;
#[cfg(feature = "install")]
mod json;
#[cfg(feature = "install")]
pub use {
    bundle::{Bundle, refresh::RefreshReport},
    disk::WriteError,
    install::{InstallEntry, InstallReport, InstallStatus, Installer},
};

#[cfg(feature = "extract")]
mod extract;

#[cfg(feature = "clap")]
mod command;
#[cfg(feature = "clap")]
pub use command::{CommandError, InstallArgs, SkillCommand};

#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
mod tools;
#[cfg(feature = "tools")]
pub use tools::{
    ActivateSkill, Blob, BoxError, Content, FnTool, ReadResource, SearchResources, SearchSkills,
    Tool, ToolContext, ToolOutput,
};
#[cfg(feature = "tools")]
pub use {async_trait::async_trait, schemars, serde_json};

#[cfg(any(feature = "scripts", feature = "mcp", all(feature = "agent", feature = "load")))]
mod blocking;

#[cfg(feature = "scripts")]
#[clippy::msrv = "1.95"]
mod scripts;
#[cfg(feature = "scripts")]
pub use scripts::{RunScript, ScriptError, ScriptExit, ScriptOutput, ScriptRequest, Scripts};

#[cfg(feature = "agent")]
#[clippy::msrv = "1.95"]
mod agent;
#[cfg(feature = "agent")]
pub use agent::{
    Agent, AgentBuilder, AgentError, BuildError, Call, Event, Events, Finish, Identity, InMemory,
    Input, Memory, Message, Meter, Model, ModelError, ModelErrorKind, Output, OutputSchema, Part,
    RecordedRequest, Reply, Request, Response, ScriptedModel, ScriptedReply, ToolCall, ToolRequest,
    ToolResult, ToolSpec, Usage,
};

#[cfg(any(feature = "agent", feature = "scripts"))]
pub use tools::approval::Verdict;

#[cfg(any(feature = "sqlite", feature = "postgres"))]
#[clippy::msrv = "1.95"]
mod sql;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub use sql::{SqlError, SqlMemory};

#[cfg(feature = "providers")]
#[clippy::msrv = "1.95"]
mod providers;
#[cfg(feature = "providers")]
pub use providers::Provider;

#[cfg(feature = "mcp")]
#[clippy::msrv = "1.95"]
mod mcp;
#[cfg(feature = "mcp")]
pub use {mcp::McpServer, rmcp};
