//! The `Tool` trait, with what goes in and comes out.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Blob, Content, ToolContext};

/// Any error. A string converts to it with `.into()`, and other errors with `?`.
pub type BoxError = Box<dyn Error + Send + Sync>;

/// Something that a model can call. [`FnTool`](crate::FnTool) makes one from a closure.
///
/// ```
/// use embed_skill::serde_json::{Value, json};
/// use embed_skill::{BoxError, Tool, ToolContext, ToolOutput, async_trait};
///
/// struct Platform;
///
/// #[async_trait]
/// impl Tool for Platform {
///     fn name(&self) -> &str {
///         "platform"
///     }
///
///     fn description(&self) -> &str {
///         "Names the user's operating system."
///     }
///
///     fn schema(&self) -> Value {
///         json!({ "type": "object", "properties": {} })
///     }
///
///     async fn call(&self, _: Value, _: ToolContext) -> Result<ToolOutput, BoxError> {
///         Ok(std::env::consts::OS.into())
///     }
/// }
/// ```
#[async_trait]
pub trait Tool: Send + Sync {
    /// The tool's name: 1 to 64 ASCII letters, digits, `_` or `-`.
    fn name(&self) -> &str;

    /// Tells the model what the tool does and when to use it.
    fn description(&self) -> &str;

    /// The JSON Schema of its arguments, which are an object.
    fn schema(&self) -> Value;

    /// Runs the tool. The `arguments` come from a model, and may not match the schema.
    ///
    /// # Errors
    ///
    /// The model is shown the error and its sources, and may try again.
    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError>;
}

#[async_trait]
impl<T: Tool + ?Sized> Tool for Arc<T> {
    fn name(&self) -> &str {
        T::name(self)
    }

    fn description(&self) -> &str {
        T::description(self)
    }

    fn schema(&self) -> Value {
        T::schema(self)
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        T::call(self, arguments, context).await
    }
}

impl fmt::Debug for dyn Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name()).finish()
    }
}

/// What a tool gives back. Text, JSON and a [`Blob`] convert to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolOutput {
    /// What the model is given.
    pub content: Vec<Content>,
    /// A key that pins the content. Set it for lasting guidance, such as a skill's instructions.
    ///
    /// An agent sends the same key and content only once in a thread, and keeps it when it trims
    /// the history. Other frameworks should do the same.
    pub pin: Option<Arc<str>>,
}

impl ToolOutput {
    /// The text parts, joined.
    pub fn text(&self) -> String {
        Content::join_text(&self.content)
    }
}

impl From<Vec<Content>> for ToolOutput {
    fn from(content: Vec<Content>) -> Self {
        Self { content, pin: None }
    }
}

impl From<Value> for ToolOutput {
    fn from(json: Value) -> Self {
        json.to_string().into()
    }
}

macro_rules! from_content {
    ($($type:ty),*) => {$(
        impl From<$type> for ToolOutput {
            fn from(content: $type) -> Self {
                vec![Content::from(content)].into()
            }
        }
    )*};
}

from_content!(Content, Blob, String, &str);

pub(crate) fn parse_arguments<T: DeserializeOwned>(arguments: Value) -> Result<T, BoxError> {
    serde_json::from_value(arguments).map_err(|error| format!("invalid arguments: {error}").into())
}
