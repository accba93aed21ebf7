//! Our messages as genai's, and back.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use genai::adapter::AdapterKind;
use genai::chat::{
    self, ChatMessage, ChatRequest, ChatRole, ContentPart, CustomPart, StreamEnd, ToolResponse,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Provider, abilities};
use crate::{Blob, Content, Message, Output, Part, Request, ToolCall, ToolResult};

/// The data of a [`Part::Opaque`]. Users store it, so it must not change with genai's own types.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reasoning {
    Text(String),
    Signature(String),
    /// A block that is sent back whole, such as Anthropic's redacted thinking.
    Block(Value),
    /// The signatures of the tool call that follows.
    CallSignatures(Vec<String>),
}

/// The reasoning and the tool calls of a finished step. Its text has been streamed already.
pub(super) fn captured_parts(kind: AdapterKind, end: StreamEnd) -> Vec<Part> {
    let opaque = |reasoning: Reasoning| Part::Opaque {
        provider: kind.as_lower_str().to_owned(),
        data: json!(reasoning),
    };
    let captured = end.captured_content.unwrap_or_default();
    let mut parts = Vec::new();
    // Servers of the OpenAI Chat kind give unsigned reasoning, and want it back beside tool calls.
    if !captured.tool_calls().is_empty() && !captured.contains_reasoning_content() {
        parts.extend(end.captured_reasoning_content.map(Reasoning::Text).map(opaque));
    }
    for part in captured {
        match part {
            ContentPart::ReasoningContent(text) => parts.push(opaque(Reasoning::Text(text))),
            ContentPart::ThoughtSignature(signature) => {
                parts.push(opaque(Reasoning::Signature(signature)))
            }
            ContentPart::Custom(custom) => parts.push(opaque(Reasoning::Block(custom.data))),
            ContentPart::ToolCall(call) => {
                parts.extend(call.thought_signatures.map(Reasoning::CallSignatures).map(opaque));
                parts.push(Part::ToolCall(ToolCall::new(
                    call.call_id,
                    call.fn_name,
                    call.fn_arguments,
                )));
            }
            ContentPart::Text(_) | ContentPart::Binary(_) | ContentPart::ToolResponse(_) => {}
        }
    }
    parts
}

/// Writes a request for one provider.
pub(super) struct Writer<'a> {
    provider: &'a Provider,
    /// Whether files from tools are sent where the API can take them, or only described.
    attaches_tool_files: bool,
    messages: Vec<ChatMessage>,
    pub(super) has_tool_files: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn new(provider: &'a Provider, attaches_tool_files: bool) -> Self {
        Self { provider, attaches_tool_files, messages: Vec::new(), has_tool_files: false }
    }

    pub(super) fn request(&mut self, request: Request<'_>) -> ChatRequest {
        // The Responses API wants the word "JSON" among the messages, not only in the instructions.
        if self.provider.kind() == AdapterKind::OpenAIResp && matches!(request.output, Output::Json)
        {
            self.user(vec!["Answer in JSON.".into()]);
        }
        for message in request.messages {
            match message {
                Message::User(content) | Message::Pinned { content, .. } => {
                    self.user(content.iter().map(|content| self.input(content)).collect());
                }
                Message::Assistant(parts) => self.assistant(parts),
                Message::ToolResults(results) => self.results(results),
            }
        }
        let tools = request.tools.iter().map(|tool| chat::Tool {
            description: Some(tool.description.clone()),
            schema: Some(tool.schema.clone()),
            // Left to itself, the Responses API would make every optional argument required.
            strict: (self.provider.kind() == AdapterKind::OpenAIResp).then_some(false),
            ..chat::Tool::new(&*tool.name)
        });
        let mut chat = ChatRequest::new(std::mem::take(&mut self.messages));
        chat.system = Some(request.instructions.to_owned()).filter(|text| !text.is_empty());
        chat.tools = Some(tools.collect::<Vec<_>>()).filter(|tools| !tools.is_empty());
        chat
    }

    /// Some chat templates refuse two user messages in a row, so those are joined.
    fn user(&mut self, parts: Vec<ContentPart>) {
        match self.messages.last_mut() {
            Some(last) if last.role == ChatRole::User => last.content.extend(parts),
            _ => self.messages.push(ChatMessage::user(parts)),
        }
    }

    fn input(&self, content: &Content) -> ContentPart {
        match content {
            Content::Text(text) => text.into(),
            Content::Blob(blob) if abilities::takes(self.provider, blob) => attachment(blob),
            Content::Blob(blob) => in_words(blob).into(),
        }
    }

    fn assistant(&mut self, parts: &[Part]) {
        let (mut reasoning, mut said, mut signatures) = (Vec::new(), Vec::new(), None);
        for part in parts {
            match part {
                // Anthropic refuses a block of white space.
                Part::Content(Content::Text(text)) if text.trim().is_empty() => {}
                Part::Content(Content::Text(text)) => said.push(text.into()),
                Part::Content(Content::Blob(blob)) => {
                    said.push(format!("[Here I gave {blob}.]").into())
                }
                Part::ToolCall(call) => said.push(ContentPart::ToolCall(chat::ToolCall {
                    call_id: call.id.clone(),
                    fn_name: call.name.clone(),
                    // Providers refuse to be sent back the broken arguments that their model wrote.
                    fn_arguments: if call.arguments.is_object() {
                        call.arguments.clone()
                    } else {
                        json!({})
                    },
                    thought_signatures: signatures.take(),
                })),
                Part::Opaque { provider, .. }
                    if provider != self.provider.kind().as_lower_str() => {}
                Part::Opaque { data, .. } => match Reasoning::deserialize(data) {
                    Ok(Reasoning::Text(text)) => {
                        reasoning.push(ContentPart::ReasoningContent(text))
                    }
                    Ok(Reasoning::Signature(signature)) => {
                        reasoning.push(ContentPart::ThoughtSignature(signature))
                    }
                    Ok(Reasoning::Block(data)) => {
                        reasoning.push(CustomPart { model_iden: None, data }.into())
                    }
                    Ok(Reasoning::CallSignatures(all)) => signatures = Some(all),
                    Err(_) => {}
                },
            }
        }
        if !said.is_empty() {
            reasoning.extend(said);
            self.messages.push(ChatMessage::assistant(reasoning));
        }
    }

    /// A tool's result can only be text, so its files follow as a user message.
    fn results(&mut self, results: &[ToolResult]) {
        let (mut responses, mut files) = (Vec::new(), Vec::new());
        for result in results {
            let mut lines = Vec::new();
            for content in result.content.iter() {
                lines.push(match content {
                    Content::Text(text) => text.clone(),
                    Content::Blob(blob)
                        if self.attaches_tool_files && abilities::takes(self.provider, blob) =>
                    {
                        files.extend([
                            format!("From the tool {:?}: {blob}", result.name).into(),
                            attachment(blob),
                        ]);
                        format!("[The next message holds {blob}.]")
                    }
                    Content::Blob(blob) => in_words(blob),
                });
            }
            let text = if result.is_error {
                format!("Error: {}", lines.join("\n"))
            } else {
                lines.join("\n")
            };
            responses.push(ContentPart::from(
                ToolResponse::new(&result.id, text).with_fn_name(&result.name),
            ));
        }
        // For Ollama, genai keeps only the last result of each message.
        let per_message =
            if self.provider.kind() == AdapterKind::Ollama { 1 } else { responses.len().max(1) };
        self.messages
            .extend(responses.chunks(per_message).map(|chunk| ChatMessage::tool(chunk.to_vec())));
        if !files.is_empty() {
            self.has_tool_files = true;
            self.user(files);
        }
    }
}

fn attachment(blob: &Blob) -> ContentPart {
    let name = blob.name().and_then(|name| name.rsplit('/').next()).unwrap_or("file");
    ContentPart::from_binary_base64(
        blob.media_type(),
        BASE64_STANDARD.encode(blob.bytes()),
        Some(name.to_owned()),
    )
}

/// A file that cannot be attached: its text if it is text, or else what it is.
fn in_words(blob: &Blob) -> String {
    match str::from_utf8(blob.bytes()) {
        Ok(text) if blob.media_type().starts_with("text/") => format!("[This is {blob}.]\n{text}"),
        _ => format!("[You cannot be shown {blob}.]"),
    }
}
