//! The answer to each request.

use std::ops::Range;

use embed_skill_format::data::SKILL_MD;
use embed_skill_format::parallel_map;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, GetSkillRequestParams, GetSkillResult,
    ListResourcesResult, ListSkillsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceDirectoryRequestParams, ReadResourceDirectoryResult, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::{McpServer, entries, tools, uri};
use crate::blocking::unblock;

const SKILLS_PER_PAGE: usize = 250;
const RESOURCES_PER_PAGE: usize = 2000;

/// The skills never change while the server runs, but the next run may have others.
const TTL_MS: u64 = 60_000;

type Context = RequestContext<RoleServer>;

/// Adds the caching hints that the protocol requires. The skills may be one user's own.
macro_rules! cacheable {
    ($result:expr) => {
        $result.with_ttl_ms(TTL_MS).with_cache_scope(CacheScope::Private)
    };
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_tools()
            .enable_skills_with_directory_read();
        ServerConfig::new(capabilities.build()).with_server_info(self.implementation.clone())
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        let (range, next_cursor) = page(request, self.skills.len(), SKILLS_PER_PAGE)?;
        let server = self.clone();
        let entries = unblock(move || {
            parallel_map(&Vec::from_iter(range), 4, |&position| server.entry(position).cloned())
        })
        .await;
        Ok(cacheable!(ListSkillsResult {
            next_cursor,
            ..ListSkillsResult::with_all_items(entries.into_iter().flatten().collect())
        }))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        let name =
            uri::parse(&request.uri).filter(|(_, path)| path == SKILL_MD).map(|(name, _)| name);
        let (server, position) = (self.clone(), name.and_then(|name| self.skills.position(&name)));
        let entry = unblock(move || server.entry(position?).cloned()).await;
        Ok(cacheable!(GetSkillResult::new(
            entry.ok_or_else(|| invalid("no such skill", &request.uri))?
        )))
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: Context,
    ) -> Result<ReadResourceDirectoryResult, ErrorData> {
        let list = |(name, path): (String, String)| {
            Some(entries::children(self.skills.get(&name)?, path.trim_end_matches('/')))
        };
        let children =
            uri::parse(&request.uri).and_then(list).filter(|children| !children.is_empty());
        Ok(ReadResourceDirectoryResult::with_all_items(
            children.ok_or_else(|| invalid("no such folder", &request.uri))?,
        ))
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let total = self.skills.iter().map(|skill| skill.resources().len()).sum();
        let (range, next_cursor) = page(request, total, RESOURCES_PER_PAGE)?;
        let files = self
            .skills
            .iter()
            .flat_map(|skill| skill.resources().iter().map(move |file| (skill, file)));
        let resources = files
            .skip(range.start)
            .take(range.len())
            .map(|(skill, file)| entries::resource(skill, file));
        Ok(cacheable!(ListResourcesResult {
            next_cursor,
            ..ListResourcesResult::with_all_items(resources.collect())
        }))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let file = uri::parse(&request.uri)
            .and_then(|(name, path)| self.skills.get(&name)?.resource(&path).ok());
        let file = file.ok_or_else(|| {
            ErrorData::resource_not_found(format!("no such file: {}", request.uri), None)
        })?;
        Ok(cacheable!(ReadResourceResult::new(vec![entries::contents(request.uri, file)])).into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(cacheable!(ListToolsResult::with_all_items(
            self.tools.iter().map(|tool| tools::describe(tool)).collect()
        )))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name() == request.name);
        let tool = tool.ok_or_else(|| invalid("no such tool", &request.name))?;
        Ok(tools::call(tool, request.arguments.unwrap_or_default()).await.into())
    }
}

/// The items on the page that `request` asks for, and the cursor of the next. A cursor is a position.
fn page(
    request: Option<PaginatedRequestParams>,
    total: usize,
    size: usize,
) -> Result<(Range<usize>, Option<String>), ErrorData> {
    let start = match request.and_then(|request| request.cursor) {
        Some(cursor) => cursor
            .parse()
            .ok()
            .filter(|start| *start < total)
            .ok_or_else(|| invalid("no such cursor", &cursor))?,
        None => 0,
    };
    let end = total.min(start + size);
    Ok((start..end, (end < total).then(|| end.to_string())))
}

fn invalid(what: &str, given: &str) -> ErrorData {
    ErrorData::invalid_params(format!("{what}: {given}"), None)
}
