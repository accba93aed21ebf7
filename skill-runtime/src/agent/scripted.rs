//! A model that follows a script, for testing agents offline.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use serde_json::Value;

use super::{
    Finish, Message, Model, ModelError, ModelErrorKind, Part, Request, Response, ToolCall,
    ToolSpec, Usage,
};
use crate::Blob;

type Script = dyn Fn(Request<'_>) -> ScriptedReply + Send + Sync;

/// A [`Model`] that returns scripted replies, and records the requests that it receives.
///
/// Clones share the script and the record, so keep one to inspect the [`requests`](Self::requests).
#[derive(Clone)]
pub struct ScriptedModel {
    script: Arc<Script>,
    requests: Arc<Mutex<Vec<RecordedRequest>>>,
}

/// A [`Request`] that a [`ScriptedModel`] was given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedRequest {
    /// The system prompt.
    pub instructions: String,
    /// The conversation up to that step.
    pub messages: Vec<Message>,
    /// The tools on offer.
    pub tools: Vec<ToolSpec>,
}

impl ScriptedModel {
    /// A model that returns one of `replies` per step, in order, and fails when they run out.
    pub fn new(replies: impl IntoIterator<Item = ScriptedReply>) -> Self {
        let replies = Mutex::new(VecDeque::from_iter(replies));
        let ended = || {
            ScriptedReply::new()
                .fail(ModelError::new(ModelErrorKind::Other, "the script has no more replies"))
        };
        Self::from_fn(move |_| lock(&replies).pop_front().unwrap_or_else(ended))
    }

    /// A model that calls `script` to produce the reply to each request.
    pub fn from_fn(script: impl Fn(Request<'_>) -> ScriptedReply + Send + Sync + 'static) -> Self {
        Self { script: Arc::new(script), requests: Arc::default() }
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<RecordedRequest> {
        lock(&self.requests).clone()
    }
}

#[async_trait]
impl Model for ScriptedModel {
    async fn respond(
        &self,
        request: Request<'_>,
        response: &mut Response,
    ) -> Result<Finish, ModelError> {
        let Request { instructions, messages, tools, .. } = request;
        let recorded = RecordedRequest {
            instructions: instructions.into(),
            messages: messages.into(),
            tools: tools.into(),
        };
        lock(&self.requests).push(recorded);

        let ScriptedReply { parts, usage, outcome } = (self.script)(request);
        for (index, mut part) in parts.into_iter().enumerate() {
            if let Part::ToolCall(call) = &mut part {
                call.id = format!("call_{}_{index}", messages.len());
            }
            response.push(part)?;
        }
        usage.into_iter().for_each(|usage| response.usage(usage));
        outcome
    }
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptedModel").finish_non_exhaustive()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a [`ScriptedModel`] says in one step.
#[derive(Clone, Debug)]
#[must_use]
pub struct ScriptedReply {
    parts: Vec<Part>,
    usage: Option<Usage>,
    outcome: Result<Finish, ModelError>,
}

impl Default for ScriptedReply {
    fn default() -> Self {
        Self { parts: Vec::new(), usage: None, outcome: Ok(Finish::Complete) }
    }
}

impl ScriptedReply {
    /// An empty reply.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a piece of text, which is streamed as a separate delta.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.part(Part::Content(text.into().into()))
    }

    /// Adds a file.
    pub fn blob(self, blob: Blob) -> Self {
        self.part(Part::Content(blob.into()))
    }

    /// Adds a tool call. It is given an `id`.
    pub fn tool_call(self, name: impl Into<String>, arguments: Value) -> Self {
        self.part(Part::ToolCall(ToolCall::new("", name, arguments)))
    }

    /// Sets the token usage that the reply reports.
    pub fn usage(self, usage: Usage) -> Self {
        Self { usage: Some(usage), ..self }
    }

    /// Sets the finish reason.
    pub fn finish(self, finish: Finish) -> Self {
        Self { outcome: Ok(finish), ..self }
    }

    /// Makes the step fail with `error`, after the reply's parts have been streamed.
    pub fn fail(self, error: ModelError) -> Self {
        Self { outcome: Err(error), ..self }
    }

    fn part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }
}
