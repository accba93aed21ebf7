//! The handlers for MCP requests.

use std::ops::Range;
use std::sync::Arc;

use embed_skill_format::data::SKILL_MD;
use embed_skill_format::parallel_map;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, GetSkillRequestParams, GetSkillResult, ListPromptsResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, PromptMessage,
    ReadResourceDirectoryRequestParams, ReadResourceDirectoryResult, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ResourceContents, Role, ServerCapabilities,
    ServerConfig, SubscriptionFilter,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use super::{McpServer, activation, entries, tools, uri};
use crate::blocking::unblock;
use crate::{SkillSet, Tool, ToolContext};

/// Even with 512 files in each skill, a page of this many is under 8 MB.
const SKILLS_PER_PAGE: usize = 100;
const RESOURCES_PER_PAGE: usize = 2000;
/// A longer list gets larger pages, because clients limit how many they read: rmcp's stops at 64.
const MAX_PAGES: usize = 50;

/// How long clients may cache a fixed set. It can change only when the server restarts.
const TTL_MS: u64 = 60_000;

type Context = RequestContext<RoleServer>;

/// Adds the caching hints that the protocol requires. The scope is private, since the skills may
/// belong to one user.
macro_rules! cacheable {
    ($server:expr, $result:expr) => {
        $result
            .with_ttl_ms(if $server.is_live() { 0 } else { TTL_MS })
            .with_cache_scope(CacheScope::Private)
    };
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_resources()
            .enable_tools()
            .enable_skills_with_directory_read();
        if self.is_live() {
            capabilities = capabilities
                .enable_tool_list_changed()
                .enable_prompts_list_changed()
                .enable_resources_list_changed();
        }
        ServerConfig::new(capabilities.build()).with_server_info(self.implementation.clone())
    }

    #[cfg(feature = "watch")]
    async fn on_initialized(&self, context: rmcp::service::NotificationContext<RoleServer>) {
        self.notify_of_changes(context.peer);
    }

    /// Accepts any filter for a live set. rmcp narrows it to the advertised capabilities.
    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.is_live().then(|| requested.clone())
    }

    #[cfg(feature = "watch")]
    async fn listen(
        &self,
        subscription: rmcp::service::SubscriptionContext,
    ) -> Result<(), ErrorData> {
        self.notify_subscriber(&subscription).await;
        Ok(())
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        let served = self.served();
        let (range, next_cursor) = page(request, served.skills.len(), SKILLS_PER_PAGE)?;
        let entries = unblock(move || {
            parallel_map(&Vec::from_iter(range), 4, &|&position| served.entry(position).cloned())
        })
        .await;
        Ok(cacheable!(
            self,
            ListSkillsResult {
                next_cursor,
                ..ListSkillsResult::with_all_items(entries.into_iter().flatten().collect())
            }
        ))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        let name =
            uri::parse(&request.uri).filter(|(_, path)| path == SKILL_MD).map(|(name, _)| name);
        let served = self.served();
        let entry = unblock(move || served.entry(served.skills.position(&name?)?).cloned()).await;
        Ok(cacheable!(
            self,
            GetSkillResult::new(entry.ok_or_else(|| invalid("no such skill", &request.uri))?)
        ))
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: Context,
    ) -> Result<ReadResourceDirectoryResult, ErrorData> {
        let list = |(name, path): (String, String)| {
            Some(entries::children(self.served().skills.get(&name)?, path.trim_end_matches('/')))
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
        let served = self.served();
        let total = served.skills.iter().map(|skill| skill.resources().len()).sum();
        let (range, next_cursor) = page(request, total, RESOURCES_PER_PAGE)?;
        let files = served
            .skills
            .iter()
            .flat_map(|skill| skill.resources().iter().map(move |file| (skill, file)));
        let resources = files
            .skip(range.start)
            .take(range.len())
            .map(|(skill, file)| entries::resource(skill, file));
        Ok(cacheable!(
            self,
            ListResourcesResult {
                next_cursor,
                ..ListResourcesResult::with_all_items(resources.collect())
            }
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let served = self.served();
        let contents = unblock(move || read(&served.skills, request.uri)).await?;
        Ok(cacheable!(self, ReadResourceResult::new(vec![contents])).into())
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let served = self.served();
        let skills =
            Vec::from_iter(served.skills.iter().filter(|skill| entries::has_prompt(skill)));
        let (range, next_cursor) = page(request, skills.len(), RESOURCES_PER_PAGE)?;
        let prompts = skills[range].iter().map(|skill| entries::prompt(skill)).collect();
        Ok(cacheable!(
            self,
            ListPromptsResult { next_cursor, ..ListPromptsResult::with_all_items(prompts) }
        ))
    }

    async fn get_prompt(
        &self,
        GetPromptRequestParams { name, arguments, .. }: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let skill =
            self.served().skills.get(&name).filter(|skill| entries::has_prompt(skill)).cloned();
        let skill = skill.ok_or_else(|| invalid("no such prompt", &name))?;
        self.prompted().insert(name);
        let given = match arguments.unwrap_or_default().remove(entries::ARGUMENTS) {
            Some(Value::String(text)) => text,
            Some(Value::Null) | None => String::new(),
            Some(other) => other.to_string(),
        };
        let (description, reveals_folder) = (skill.description().to_owned(), self.reveals_folders);
        let text = unblock(move || activation::text(&skill, Some(&given), reveals_folder)).await;
        let text = text.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let messages = vec![PromptMessage::new_text(Role::User, text)];
        Ok(GetPromptResult::new(messages).with_description(description).into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let served = self.served();
        let built_in =
            served.tools.iter().filter(|tool| named(&self.own_tools, tool.name()).is_none());
        let built_in = built_in.map(|tool| tools::describe_built_in(tool));
        let own = self.own_tools.iter().map(|tool| tools::describe(tool));
        Ok(cacheable!(self, ListToolsResult::with_all_items(built_in.chain(own).collect())))
    }

    async fn call_tool(
        &self,
        CallToolRequestParams { name, arguments, .. }: CallToolRequestParams,
        request: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let (served, arguments) = (self.served(), arguments.unwrap_or_default());
        let context = self
            .prompted()
            .iter()
            .fold(ToolContext::default(), ToolContext::with_active_skill)
            .with_call_id(request.id.to_string());
        if let Some(tool) = named(&self.own_tools, &name) {
            let result =
                request.ct.run_until_cancelled(tools::call(&tool, arguments, context)).await;
            return Ok(result.ok_or_else(|| ErrorData::internal_error("cancelled", None))?.into());
        }
        let tool = named(&served.tools, &name).ok_or_else(|| invalid("no such tool", &name))?;
        // The built-in tools never yield, so they would block every other request on this thread.
        let runtime = tokio::runtime::Handle::current();
        Ok(unblock(move || runtime.block_on(tools::call(&tool, arguments, context))).await.into())
    }
}

fn named(tools: &[Arc<dyn Tool>], name: &str) -> Option<Arc<dyn Tool>> {
    tools.iter().find(|tool| tool.name() == name).cloned()
}

fn read(skills: &SkillSet, address: String) -> Result<ResourceContents, ErrorData> {
    if address == uri::INDEX {
        return Ok(entries::index(skills));
    }
    match uri::parse(&address).and_then(|(name, path)| skills.get(&name)?.resource(&path).ok()) {
        Some(file) if file.size() > entries::MAX_BYTES => {
            Err(invalid("the file is over 16 MiB", &address))
        }
        Some(file) => Ok(entries::contents(address, file)),
        None => Err(ErrorData::resource_not_found(format!("no such file: {address}"), None)),
    }
}

/// The range of items on the requested page, and the next page's cursor, which is an item index.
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
    let end = total.min(start + size.max(total.div_ceil(MAX_PAGES)));
    Ok((start..end, (end < total).then(|| end.to_string())))
}

fn invalid(what: &str, given: &str) -> ErrorData {
    ErrorData::invalid_params(format!("{what}: {given}"), None)
}
