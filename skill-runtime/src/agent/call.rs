//! One question to an agent, and its answer.

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use super::activation::Activation;
use super::event::Emitter;
use super::turn::Turn;
use super::{Agent, AgentError, Events, Meter, Output, Usage, output};
use crate::{Blob, Content, ToolContext};

/// What the user says: text, a [`Blob`], or a list of [`Content`].
#[derive(Clone, Debug)]
pub struct Input(Vec<Content>);

impl<T: Into<Content>> From<T> for Input {
    fn from(content: T) -> Self {
        Self(vec![content.into()])
    }
}

impl From<&String> for Input {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<Vec<Content>> for Input {
    fn from(content: Vec<Content>) -> Self {
        Self(content)
    }
}

impl<const N: usize> From<[Content; N]> for Input {
    fn from(content: [Content; N]) -> Self {
        Self(content.into())
    }
}

/// A question that is yet to be asked. Await it for the whole [`Reply`], or use
/// [`text`](Self::text), [`json`](Self::json) or [`stream`](Self::stream).
#[derive(Debug)]
#[must_use = "a call does nothing until it is awaited or streamed"]
pub struct Call {
    agent: Agent,
    input: Input,
    thread: Option<Arc<str>>,
    output: Option<Output>,
    active: Vec<Activation>,
    /// Holds the values attached with [`Call::data`].
    pub(super) context: ToolContext,
    meter: Meter,
}

impl Call {
    pub(super) fn new(agent: Agent, input: Input) -> Self {
        let (context, meter) = Default::default();
        Self { agent, input, thread: None, output: None, active: Vec::new(), context, meter }
    }

    /// Continues the conversation named `thread`. By default, a call starts a new thread with a
    /// random name.
    pub fn thread(mut self, thread: impl AsRef<str>) -> Self {
        self.thread = Some(thread.as_ref().into());
        self
    }

    /// Adds a file, or more text, to the question.
    pub fn attach(mut self, content: impl Into<Content>) -> Self {
        self.input.0.push(content.into());
        self
    }

    /// Sets the output format for this call, overriding the agent's.
    pub fn output(mut self, output: Output) -> Self {
        self.output = Some(output);
        self
    }

    /// Activates a skill of the agent's set from this call on, as a user's `/name` would.
    pub fn activate(mut self, name: impl Into<String>) -> Self {
        self.active.push(Activation { name: name.into(), arguments: None });
        self
    }

    /// Like [`activate`](Self::activate), as a user's `/name arguments` would. The arguments
    /// [fill `$ARGUMENTS`](crate::Skill::activation_with).
    pub fn activate_with(mut self, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        self.active.push(Activation { name: name.into(), arguments: Some(arguments.into()) });
        self
    }

    /// Attaches a value of your own, such as a tenant, for the policy and the tools. They read it
    /// by its type, with [`ToolContext::data`]. The model does not see it, and it is not stored.
    pub fn data(mut self, value: impl Any + Send + Sync) -> Self {
        self.context = self.context.with_data(value);
        self
    }

    /// A count of this call's tokens, which can be read even if the call fails.
    pub fn meter(&self) -> Meter {
        self.meter.clone()
    }

    /// Runs the call, and streams its events as they happen.
    ///
    /// ```
    /// # use embed_skill::{Agent, AgentError, Event, printable};
    /// async fn show(agent: &Agent) -> Result<(), AgentError> {
    ///     let mut events = agent.call("Review this diff").thread("t1").stream();
    ///     while let Some(event) = events.next().await {
    ///         match event? {
    ///             Event::Text(text) => print!("{}", printable(&text)),
    ///             Event::ToolStarted(call) => eprintln!("[{:?}]", call.name),
    ///             _ => {}
    ///         }
    ///     }
    ///     Ok(())
    /// }
    /// ```
    pub fn stream(self) -> Events {
        let (meter, turn) = (self.meter(), self.into_turn());
        Events::new(turn.thread.clone(), meter, |emitter| Box::pin(turn.run(emitter)))
    }

    /// Runs the call, and returns the text of the final answer.
    ///
    /// # Errors
    ///
    /// If the call fails.
    pub async fn text(self) -> Result<String, AgentError> {
        Ok(self.await?.text())
    }

    /// Runs the call, asking for JSON in the schema of `T`, and deserialises the answer.
    ///
    /// # Errors
    ///
    /// If the call fails, or the answer does not deserialise as a `T`.
    pub async fn json<T: DeserializeOwned + JsonSchema>(self) -> Result<T, AgentError> {
        self.output(Output::of::<T>()).await?.json()
    }

    fn into_turn(self) -> Turn {
        let Self { agent, input, thread, output, active, context, meter: _ } = self;
        let thread: Arc<str> = thread.unwrap_or_else(|| Uuid::new_v4().to_string().into());
        let context = ToolContext { thread: Some(Arc::clone(&thread)), ..context };
        Turn { agent, input: input.0.into(), thread, output, active, context }
    }
}

impl IntoFuture for Call {
    type Output = Result<Reply, AgentError>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        let emitter = Emitter::without_stream(self.meter());
        Box::pin(self.into_turn().run(emitter))
    }
}

/// The final answer of a call. What the model said before its tool calls is not part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub(super) thread: Arc<str>,
    pub(super) content: Vec<Content>,
    pub(super) usage: Usage,
}

impl Reply {
    /// The thread of the call, to continue the conversation in.
    pub fn thread(&self) -> &str {
        &self.thread
    }

    /// The text and the files, in order.
    pub fn content(&self) -> &[Content] {
        &self.content
    }

    /// The text parts, joined.
    pub fn text(&self) -> String {
        Content::join_text(&self.content)
    }

    /// The files.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.content.iter().filter_map(Content::as_blob)
    }

    /// The text as JSON. A Markdown code fence around it is ignored.
    ///
    /// # Errors
    ///
    /// If it does not deserialise as a `T`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, AgentError> {
        let text = self.text();
        serde_json::from_str(output::unfenced(&text)).map_err(|error| AgentError::InvalidOutput {
            reason: error.to_string(),
            text: text.clone(),
        })
    }

    /// The tokens of all steps together, including those of agents used as tools.
    pub fn usage(&self) -> Usage {
        self.usage
    }
}
