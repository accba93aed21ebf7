//! The conversation in the one shape that all encoders start from.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::opaque::OpaqueData;
use super::{Fallbacks, Format};
use crate::providers::{Provider, abilities};
use crate::{Blob, Content, Message, Part, ToolCall, ToolResult};

pub(in crate::providers) struct History<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(in crate::providers) has_tool_files: bool,
}

pub(super) enum Entry<'a> {
    /// Some chat templates refuse two user messages in a row, so those are joined.
    User(Vec<Input<'a>>),
    Assistant(Assistant<'a>),
    /// Each result with its text. Files follow in a user message, since few APIs accept them in a
    /// result.
    Results(Vec<(&'a ToolResult, String)>),
}

pub(super) enum Input<'a> {
    Text(Cow<'a, str>),
    /// A file of a type that the API accepts.
    File(&'a Blob),
}

#[derive(Default)]
pub(super) struct Assistant<'a> {
    /// Each part with the extra fields that the provider attached to it.
    pub(super) parts: Vec<(AssistantPart<'a>, Map<String, Value>)>,
    pub(super) fields: Map<String, Value>,
    /// See [`OpaqueData::Prefix`].
    pub(super) prefix: Option<String>,
}

pub(super) enum AssistantPart<'a> {
    Text(Cow<'a, str>),
    Call(&'a ToolCall),
    Block(Value),
}

impl<'a> History<'a> {
    pub(in crate::providers) fn new(
        provider: &Provider,
        messages: &'a [Message],
        fallbacks: Fallbacks,
    ) -> Self {
        let refused_before = match fallbacks.no_reasoning {
            true => messages.len(),
            false => messages.iter().rposition(follows_refusal).unwrap_or(0),
        };
        let mut history = Self { entries: Vec::new(), has_tool_files: false };
        for (position, message) in messages.iter().enumerate() {
            match message {
                Message::User(content) | Message::Pinned { content, .. } => {
                    history.user(content.iter().map(|content| input(provider, content)).collect());
                }
                Message::Assistant(parts) => {
                    let reply = assistant(provider, parts, position >= refused_before);
                    if reply.parts.iter().any(|(part, _)| !matches!(part, AssistantPart::Block(_)))
                    {
                        history.entries.push(Entry::Assistant(reply));
                    }
                }
                Message::ToolResults(results) => {
                    history.results(provider, results, !fallbacks.no_tool_files)
                }
            }
        }
        history
    }

    fn user(&mut self, inputs: Vec<Input<'a>>) {
        match self.entries.last_mut() {
            Some(Entry::User(earlier)) => earlier.extend(inputs),
            _ => self.entries.push(Entry::User(inputs)),
        }
    }

    fn results(&mut self, provider: &Provider, results: &'a [ToolResult], attaches_files: bool) {
        let (mut texts, mut files) = (Vec::new(), Vec::new());
        for result in results {
            let line = |content: &'a Content| match content {
                Content::Text(text) => Cow::from(text),
                Content::Blob(blob) if attaches_files && abilities::accepts(provider, blob) => {
                    let label = format!("From the tool {:?}: {blob}", result.name);
                    files.extend([Input::Text(label.into()), Input::File(blob)]);
                    format!("[The next message holds {blob}.]").into()
                }
                Content::Blob(blob) => text_stand_in(blob).into(),
            };
            let text = result.content.iter().map(line).collect::<Vec<_>>().join("\n");
            texts.push((result, if result.is_error { format!("Error: {text}") } else { text }));
        }
        self.entries.push(Entry::Results(texts));
        if !files.is_empty() {
            self.has_tool_files = true;
            self.user(files);
        }
    }
}

fn follows_refusal(message: &Message) -> bool {
    let Message::Assistant(parts) = message else { return false };
    let Some(Part::Opaque { data, .. }) = parts.first() else { return false };
    *data == json!(OpaqueData::EarlierReasoningRefused)
}

fn input<'a>(provider: &Provider, content: &'a Content) -> Input<'a> {
    match content {
        Content::Text(text) => Input::Text(text.into()),
        Content::Blob(blob) if abilities::accepts(provider, blob) => Input::File(blob),
        Content::Blob(blob) => Input::Text(text_stand_in(blob).into()),
    }
}

/// The stand-in for a file that cannot be attached: its contents if it is text, or a description.
fn text_stand_in(blob: &Blob) -> String {
    match str::from_utf8(blob.bytes()) {
        Ok(text) if blob.media_type().starts_with("text/") => format!("[This is {blob}.]\n{text}"),
        _ => format!("[You cannot be shown {blob}.]"),
    }
}

fn assistant<'a>(provider: &Provider, parts: &'a [Part], sends_reasoning: bool) -> Assistant<'a> {
    let (mut message, mut fields) = (Assistant::default(), Map::new());
    let mut has_legacy_signature = false;
    for part in parts {
        let converted = match part {
            // Anthropic refuses a block of white space.
            Part::Content(Content::Text(text)) if text.trim().is_empty() => continue,
            Part::Content(Content::Text(text)) => AssistantPart::Text(text.into()),
            Part::Content(Content::Blob(blob)) => {
                AssistantPart::Text(format!("[Here I gave {blob}.]").into())
            }
            Part::ToolCall(call) => AssistantPart::Call(call),
            Part::Opaque { provider: owner, data } => {
                if sends_reasoning
                    && owner == provider.service.family()
                    && let Ok(opaque) = OpaqueData::deserialize(data)
                {
                    has_legacy_signature |= matches!(opaque, OpaqueData::Signature(_));
                    message.restore(opaque, provider.service.format, &mut fields);
                }
                continue;
            }
        };
        message.parts.push((converted, std::mem::take(&mut fields)));
    }
    if let Some((_, last)) = message.parts.last_mut() {
        last.extend(fields);
    }
    // Version 0.1 stored reasoning after the text, though the model produced it first.
    if has_legacy_signature
        || (provider.service.format == Format::Anthropic && message.prefix.is_none())
    {
        let rank = |(part, _): &(AssistantPart<'_>, _)| !matches!(part, AssistantPart::Block(_));
        embed_skill_format::sort_by(&mut message.parts, &|a, b| rank(a).cmp(&rank(b)));
    }
    message
}

impl Assistant<'_> {
    /// Restores stored provider data to this message. `next_fields` collects the fields for the
    /// next text or call.
    fn restore(
        &mut self,
        opaque: OpaqueData,
        format: Format,
        next_fields: &mut Map<String, Value>,
    ) {
        let mut add_block = |block| self.parts.push((AssistantPart::Block(block), Map::new()));
        match (opaque, format) {
            (OpaqueData::Block(block), _) => add_block(block),
            (OpaqueData::MessageFields(fields), _) => self.fields.extend(fields),
            (OpaqueData::PartFields(fields), _) => next_fields.extend(fields),
            (OpaqueData::Prefix(prefix), _) => self.prefix = Some(prefix),

            (OpaqueData::Signature(signature), Format::Anthropic) => {
                add_block(json!({ "type": "thinking", "thinking": "", "signature": signature }))
            }
            (OpaqueData::Text(text), Format::Anthropic) => {
                if let Some((AssistantPart::Block(Value::Object(block)), _)) = self.parts.last_mut()
                {
                    block.insert("thinking".into(), text.into());
                }
            }
            (OpaqueData::Signature(content), Format::Responses) => add_block(
                json!({ "type": "reasoning", "encrypted_content": content, "summary": [] }),
            ),
            (OpaqueData::Text(text), Format::Chat) => {
                drop(self.fields.insert("reasoning_content".into(), text.into()))
            }
            (OpaqueData::Text(text), Format::Ollama) => {
                drop(self.fields.insert("thinking".into(), text.into()))
            }
            (OpaqueData::Signature(signature), Format::Gemini) => {
                drop(next_fields.insert("thoughtSignature".into(), signature.into()))
            }
            (OpaqueData::CallSignatures(signatures), Format::Gemini) => next_fields.extend(
                signatures
                    .into_iter()
                    .take(1)
                    .map(|first| ("thoughtSignature".into(), first.into())),
            ),
            _ => {}
        }
    }

    /// All of the text, for the formats that have one field for it.
    pub(super) fn text(&self) -> String {
        self.parts
            .iter()
            .filter_map(
                |(part, _)| if let AssistantPart::Text(text) = part { Some(&**text) } else { None },
            )
            .collect()
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = (&ToolCall, &Map<String, Value>)> {
        self.parts.iter().filter_map(|(part, fields)| {
            if let AssistantPart::Call(call) = part { Some((*call, fields)) } else { None }
        })
    }
}

/// The text of `inputs`, and their files.
pub(super) fn split<'a>(inputs: &[Input<'a>]) -> (String, Vec<&'a Blob>) {
    let (mut texts, mut files) = (Vec::new(), Vec::new());
    for input in inputs {
        match input {
            Input::Text(text) => texts.push(&**text),
            Input::File(blob) => files.push(*blob),
        }
    }
    (texts.join("\n\n"), files)
}

/// The arguments of `call`, or `{}` if they are not an object. Providers reject malformed arguments
/// even if their own model wrote them.
pub(super) fn arguments(call: &ToolCall) -> Cow<'_, Value> {
    if call.arguments.is_object() { Cow::Borrowed(&call.arguments) } else { Cow::Owned(json!({})) }
}

pub(super) fn base64(blob: &Blob) -> String {
    BASE64_STANDARD.encode(blob.bytes())
}

pub(super) fn data_url(blob: &Blob) -> String {
    format!("data:{};base64,{}", blob.media_type(), base64(blob))
}

pub(super) fn file_name(blob: &Blob) -> &str {
    blob.name().and_then(|name| name.rsplit('/').next()).unwrap_or("file")
}
