//! What an agent needs from a model.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::event::Emitter;
use super::{Event, Message, ModelError, ModelErrorKind, Output, Part, Usage};
use crate::{Content, Tool};

/// Far beyond any model's token limit, with room for images and sound.
const MAX_RESPONSE_BYTES: usize = 64 << 20;

/// A language model. `Provider` reaches real ones, and [`ScriptedModel`](crate::ScriptedModel)
/// stands in for tests.
///
/// ```
/// use embed_skill::{Finish, Model, ModelError, Request, Response, async_trait};
///
/// struct Counter;
///
/// #[async_trait]
/// impl Model for Counter {
///     async fn respond(
///         &self,
///         request: Request<'_>,
///         response: &mut Response,
///     ) -> Result<Finish, ModelError> {
///         response.text(format!("I was sent {} messages.", request.messages.len()))?;
///         Ok(Finish::Complete)
///     }
/// }
/// ```
#[async_trait]
pub trait Model: Send + Sync {
    /// Checks, before any request, that the model is configured and supports `output`.
    ///
    /// # Errors
    ///
    /// By default, never.
    fn check(&self, output: &Output) -> Result<(), ModelError> {
        let _ = output;
        Ok(())
    }

    /// Answers one request, adding to `response` as the answer arrives. The future may be dropped
    /// at any await point.
    ///
    /// # Errors
    ///
    /// If the request failed, or the answer is incomplete.
    async fn respond(
        &self,
        request: Request<'_>,
        response: &mut Response,
    ) -> Result<Finish, ModelError>;
}

#[async_trait]
impl<M: Model + ?Sized> Model for Arc<M> {
    fn check(&self, output: &Output) -> Result<(), ModelError> {
        M::check(self, output)
    }

    async fn respond(
        &self,
        request: Request<'_>,
        response: &mut Response,
    ) -> Result<Finish, ModelError> {
        M::respond(self, request, response).await
    }
}

/// All that a model is given for one step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The system prompt. It may be empty.
    pub instructions: &'a str,
    /// The conversation so far, oldest first.
    pub messages: &'a [Message],
    /// The tools that the model may call.
    pub tools: &'a [ToolSpec],
    /// The form that the final answer must have.
    pub output: &'a Output,
}

impl<'a> Request<'a> {
    /// A request with no instructions and no tools, for calling a model without an agent.
    ///
    /// ```
    /// use embed_skill::{Message, Model, ModelError, Request, Response};
    ///
    /// async fn greet(model: &dyn Model) -> Result<Response, ModelError> {
    ///     let messages = [Message::user("Hello")];
    ///     let mut request = Request::new(&messages);
    ///     request.instructions = "Answer in French.";
    ///
    ///     let mut response = Response::default();
    ///     model.respond(request, &mut response).await?;
    ///     Ok(response)
    /// }
    /// ```
    pub fn new(messages: &'a [Message]) -> Self {
        Self { instructions: "", messages, tools: &[], output: &Output::Auto }
    }
}

/// What a model is told about a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolSpec {
    /// Its name.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
}

impl ToolSpec {
    /// A description of a tool that the caller will run itself.
    pub fn new(name: impl Into<String>, description: impl Into<String>, schema: Value) -> Self {
        Self { name: name.into(), description: description.into(), schema }
    }

    /// The description of `tool`.
    pub fn of(tool: &dyn Tool) -> Self {
        Self::new(tool.name(), tool.description(), tool.schema())
    }
}

/// Why a model stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// The model finished normally, with an answer or with tool calls.
    #[default]
    Complete,
    /// The model reached its token limit.
    TokenLimit,
    /// The model, or a content filter, declined to answer.
    Refused,
}

/// Where a model puts its answer. What is added reaches a streaming caller at once.
#[derive(Debug, Default)]
pub struct Response {
    pub(super) parts: Vec<Part>,
    pub(super) usage: Usage,
    size: usize,
    emitter: Emitter,
}

impl Response {
    pub(super) fn new(emitter: Emitter) -> Self {
        Self { parts: Vec::new(), usage: Usage::default(), size: 0, emitter }
    }

    /// Whether nothing has been added yet, so that a retry would repeat no output.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// What has been added. Pieces of text that follow each other are joined.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The sum of what has been reported to [`usage`](Self::usage).
    pub fn total_usage(&self) -> Usage {
        self.usage
    }

    /// Sends a progress remark to a streaming caller. The remark is not part of the answer.
    pub fn commentary(&mut self, text: impl Into<String>) {
        self.emitter.emit(|| Event::Commentary(text.into()));
    }

    /// Adds the next piece of text.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn text(&mut self, text: impl Into<String>) -> Result<(), ModelError> {
        self.push(Part::Content(Content::Text(text.into())))
    }

    /// Adds any part.
    ///
    /// # Errors
    ///
    /// If the answer has passed 64 MiB, counting a hundred bytes or so for each part. The model
    /// should stop, and return this error.
    pub fn push(&mut self, part: Part) -> Result<(), ModelError> {
        self.size += part.size();
        if self.size > MAX_RESPONSE_BYTES {
            return Err(ModelError::new(ModelErrorKind::TooLarge, "the response is over 64 MiB"));
        }
        match (part, self.parts.last_mut()) {
            (Part::Content(Content::Text(text)), _) if text.is_empty() => {}
            (Part::Content(Content::Text(text)), last) => {
                match last {
                    Some(Part::Content(Content::Text(so_far))) => so_far.push_str(&text),
                    _ => self.parts.push(Part::Content(text.as_str().into())),
                }
                self.emitter.emit(|| Event::Text(text));
            }
            (part, _) => {
                if let Part::Content(Content::Blob(blob)) = &part {
                    self.emitter.emit(|| Event::Blob(blob.clone()));
                }
                self.parts.push(part);
            }
        }
        Ok(())
    }

    /// Reports the tokens that this step used.
    pub fn usage(&mut self, usage: Usage) {
        self.usage += usage;
        self.emitter.usage(usage);
    }
}
