//! The token budget of a request, and estimates of the tokens in its parts.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::agent::message::json_size;
use crate::{Blob, Content, Message, Part, ToolSpec, estimate_tokens};

/// The overhead of the markup around a message or a result.
const FRAME_TOKENS: usize = 4;

pub(crate) struct Budget {
    /// The limit for a whole request. It is lowered if the model's context turns out to be smaller.
    tokens: AtomicUsize,
    pub(crate) max_result_bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { tokens: 128_000.into(), max_result_bytes: 100_000 }
    }
}

impl Budget {
    pub(crate) fn set(&mut self, tokens: usize) {
        self.tokens = tokens.into();
    }

    pub(super) fn tokens(&self) -> usize {
        self.tokens.load(Ordering::Relaxed)
    }

    pub(super) fn lower_to(&self, tokens: usize) {
        self.tokens.fetch_min(tokens, Ordering::Relaxed);
    }
}

pub(crate) fn tokens_of_toolkit(instructions: &str, tools: &[ToolSpec]) -> usize {
    let tool = |tool: &ToolSpec| {
        estimate_tokens(&tool.description) + estimate_tokens(&tool.schema.to_string())
    };
    estimate_tokens(instructions) + tools.iter().map(tool).sum::<usize>()
}

pub(super) fn tokens_of(message: &Message) -> usize {
    let part = |part: &Part| match part {
        Part::Content(content) => tokens_of_content(std::slice::from_ref(content)),
        Part::ToolCall(call) => FRAME_TOKENS + json_size(&call.arguments) / 4,
        // Much of this data is a signature, or a copy of the text, which the model does not read.
        Part::Opaque { data, .. } => json_size(data) / 8,
    };
    match message {
        Message::User(content) | Message::Pinned { content, .. } => tokens_of_content(content),
        Message::Assistant(parts) => parts.iter().map(part).sum(),
        Message::ToolResults(results) => {
            results.iter().map(|result| tokens_of_content(&result.content)).sum()
        }
    }
}

pub(super) fn tokens_of_content(content: &[Content]) -> usize {
    let one = |content: &Content| match content {
        Content::Text(text) => estimate_tokens(text),
        Content::Blob(blob) if blob.media_type().starts_with("image/") => Blob::IMAGE_TOKENS,
        Content::Blob(blob) => Blob::IMAGE_TOKENS.max(blob.bytes().len() / 100),
    };
    FRAME_TOKENS + content.iter().map(one).sum::<usize>()
}
