//! Our tools, and the program's own, as MCP tools.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};

use super::{entries, uri};
use crate::tools::guarded;
use crate::{Blob, Content, Tool, ToolContext};

/// The image formats that every model accepts. An image block in any other fails the whole request.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_TEXT_BYTES: usize = 1 << 20;

pub(super) fn describe(tool: &dyn Tool) -> model::Tool {
    let schema = tool.schema().as_object().cloned().unwrap_or_default();
    model::Tool::new(tool.name().to_owned(), tool.description().to_owned(), schema)
}

/// Marks a built-in tool as read-only. The program's own tools get no such annotation, so that a
/// client asks before it runs them.
pub(super) fn describe_built_in(tool: &dyn Tool) -> model::Tool {
    describe(tool).with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}

/// A failed call is a result, not a protocol error, so that the model can read it.
pub(super) async fn call(
    tool: &dyn Tool,
    arguments: JsonObject,
    context: ToolContext,
) -> CallToolResult {
    let skill =
        arguments.get("skill").and_then(|name| name.as_str()).unwrap_or_default().to_owned();
    match guarded::run(async { tool.call(arguments.into(), context).await }).await {
        Ok(output) => CallToolResult::success(
            output.content.iter().map(|content| block(&skill, content)).collect(),
        ),
        Err(error) => CallToolResult::error(vec![block(&skill, &error.into())]),
    }
}

fn block(skill: &str, content: &Content) -> ContentBlock {
    match content {
        Content::Text(text) => ContentBlock::text(crate::tools::capped(text, MAX_TEXT_BYTES)),
        Content::Blob(blob) if blob.bytes().len() > Blob::MAX_CLAUDE_IMAGE_BYTES => {
            ContentBlock::text(format!("[{blob} is too large for a tool's result.]"))
        }
        Content::Blob(blob) if IMAGE_TYPES.contains(&blob.media_type()) => {
            ContentBlock::image(BASE64_STANDARD.encode(blob.bytes()), blob.media_type())
        }
        Content::Blob(blob) => {
            let uri = uri::format(skill, blob.name().unwrap_or_default());
            ContentBlock::resource(entries::blob_contents(uri, blob.bytes(), blob.media_type()))
        }
    }
}
