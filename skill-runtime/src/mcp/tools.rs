//! Our tools as MCP tools, for clients without the Skills extension.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};

use super::{entries, uri};
use crate::{Content, SkillSet, Tool, ToolContext};

pub(super) fn for_set(skills: &SkillSet) -> Arc<[Arc<dyn Tool>]> {
    let mut tools = skills.tools();
    // Many clients do not show the model a server's instructions, but all show it its tools.
    if let Some(first) = tools.first_mut() {
        *first = Arc::new(skills.activation_tool().with_description(skills.prompt()));
    }
    tools.into()
}

pub(super) fn describe(tool: &dyn Tool) -> model::Tool {
    let schema = tool.schema().as_object().cloned().unwrap_or_default();
    let annotations = ToolAnnotations::new().read_only(true).open_world(false);
    model::Tool::new(tool.name().to_owned(), tool.description().to_owned(), schema)
        .with_annotations(annotations)
}

/// A failed call is a result, not a protocol error, so that the model can read it.
pub(super) async fn call(tool: &dyn Tool, arguments: JsonObject) -> CallToolResult {
    let skill =
        arguments.get("skill").and_then(|name| name.as_str()).unwrap_or_default().to_owned();
    match tool.call(arguments.into(), ToolContext::default()).await {
        Ok(output) => CallToolResult::success(
            output.content.into_iter().map(|content| block(&skill, content)).collect(),
        ),
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
    }
}

fn block(skill: &str, content: Content) -> ContentBlock {
    match content {
        Content::Text(text) => ContentBlock::text(text),
        Content::Blob(blob) => match blob.media_type() {
            image if image.starts_with("image/") => {
                ContentBlock::image(BASE64_STANDARD.encode(blob.bytes()), image)
            }
            other => {
                let uri = uri::format(skill, blob.name().unwrap_or_default());
                ContentBlock::resource(entries::blob_contents(uri, blob.bytes(), other))
            }
        },
    }
}
