//! The history of a conversation. Its serde form is stored, so it must stay backward compatible.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Content, ToolOutput};

/// One entry in a conversation. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// What the user said.
    User(Arc<[Content]>),
    /// What the model said in one step.
    Assistant(Arc<[Part]>),
    /// The results of the calls in the message before, in the order of those calls.
    ToolResults(Arc<[ToolResult]>),
    /// Pinned content, such as a skill's instructions, that is not (or no longer) part of a tool's
    /// result. It is sent to the model as a user message.
    Pinned {
        /// See [`ToolOutput::pin`](crate::ToolOutput::pin).
        key: Arc<str>,
        /// The pinned content.
        content: Arc<[Content]>,
    },
}

impl Message {
    /// What the user said: a text or a file.
    pub fn user(content: impl Into<Content>) -> Self {
        Self::User(Arc::from([content.into()]))
    }

    /// The pinned content in this message, each piece as a [`Message::Pinned`].
    ///
    /// A [`Memory`](crate::Memory) that drops this message should keep these in its place.
    pub fn pinned(&self) -> Vec<Message> {
        let pinned = |(key, content): (&Arc<str>, &Arc<[Content]>)| Self::Pinned {
            key: key.clone(),
            content: content.clone(),
        };
        self.pins().map(pinned).collect()
    }

    /// The key and the content of each pin in this message.
    pub(crate) fn pins(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<[Content]>)> {
        let (own, results) = match self {
            Self::Pinned { key, content } => (Some((key, content)), &[][..]),
            Self::ToolResults(results) => (None, &**results),
            Self::User(_) | Self::Assistant(_) => (None, &[][..]),
        };
        own.into_iter().chain(
            results.iter().filter_map(|result| Some((result.pin.as_ref()?, &result.content))),
        )
    }

    /// Roughly how many bytes the message holds.
    pub(super) fn size(&self) -> usize {
        let contents = |content: &[Content]| content.iter().map(content_size).sum();
        match self {
            Self::User(content) | Self::Pinned { content, .. } => contents(content),
            Self::Assistant(parts) => parts.iter().map(Part::size).sum(),
            Self::ToolResults(results) => {
                results.iter().map(|result| contents(&result.content)).sum()
            }
        }
    }
}

/// One part of what a model said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Text, or a file.
    Content(Content),
    /// A request to run a tool.
    ToolCall(ToolCall),
    /// What a provider needs back in later requests, such as signed reasoning. Keep it unchanged.
    Opaque {
        /// The provider that wrote the data. It is not sent to other providers.
        provider: String,
        /// The provider's own data.
        data: Value,
    },
}

impl Part {
    /// The request to run a tool, if this is one.
    pub fn as_tool_call(&self) -> Option<&ToolCall> {
        if let Self::ToolCall(call) = self { Some(call) } else { None }
    }

    pub(super) fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Content(content) => content_size(content),
                Self::ToolCall(call) => {
                    call.id.len() + call.name.len() + json_size(&call.arguments)
                }
                Self::Opaque { data, .. } => json_size(data),
            }
    }
}

fn content_size(content: &Content) -> usize {
    match content {
        Content::Text(text) => text.len(),
        Content::Blob(blob) => blob.bytes().len(),
    }
}

pub(super) fn json_size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(json_size).sum(),
            Value::Object(entries) => {
                entries.iter().map(|(key, value)| key.len() + json_size(value)).sum()
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => 0,
        }
}

/// A model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The provider's identifier for this call.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// An object, or a string if the model wrote something that is not JSON.
    pub arguments: Value,
}

impl ToolCall {
    /// A call, for a [`Model`](crate::Model) to report.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: Value) -> Self {
        Self { id: id.into(), name: name.into(), arguments }
    }
}

/// The result of a [`ToolCall`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's `id`.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The tool's output, or the error's text.
    pub content: Arc<[Content]>,
    /// Whether the call failed.
    pub is_error: bool,
    /// See [`ToolOutput::pin`](crate::ToolOutput::pin).
    pub pin: Option<Arc<str>>,
}

impl ToolResult {
    /// The result of `call`, for a program that runs the tools itself. An `Err` holds the message
    /// that the model is shown.
    pub fn new(call: &ToolCall, outcome: Result<ToolOutput, String>) -> Self {
        let is_error = outcome.is_err();
        let ToolOutput { content, pin } = outcome.unwrap_or_else(ToolOutput::from);
        Self {
            id: call.id.clone(),
            name: call.name.clone(),
            content: content.into(),
            is_error,
            pin,
        }
    }

    /// The text parts, joined.
    pub fn text(&self) -> String {
        Content::join_text(&self.content)
    }
}
