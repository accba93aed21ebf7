//! Tools from closures.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::tool::parse_arguments;
use super::{BoxError, Tool, ToolContext, ToolOutput};

type Running = Pin<Box<dyn Future<Output = Result<ToolOutput, BoxError>> + Send>>;
type Start = dyn Fn(Value, ToolContext) -> Result<Running, BoxError> + Send + Sync;

/// A [`Tool`] made from an async closure. Its schema is derived from the closure's argument.
///
/// ```
/// use embed_skill::FnTool;
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Lookup {
///     /// The model reads this comment.
///     ticket: u32,
/// }
///
/// let lookup = FnTool::new("lookup", "Gives a ticket's status.", |Lookup { ticket }| async move {
///     Ok(format!("Ticket {ticket} is open."))
/// });
/// ```
#[derive(Clone)]
pub struct FnTool {
    name: String,
    description: String,
    schema: Value,
    start: Arc<Start>,
}

impl FnTool {
    /// A tool that calls `function` with its arguments, which are a struct with named fields.
    pub fn new<Arguments, Work, Output>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl Fn(Arguments) -> Work + Send + Sync + 'static,
    ) -> Self
    where
        Arguments: DeserializeOwned + JsonSchema,
        Work: Future<Output = Result<Output, BoxError>> + Send + 'static,
        Output: Into<ToolOutput>,
    {
        Self::with_context(name, description, move |arguments, _| function(arguments))
    }

    /// Like [`new`](Self::new), for a function that reports progress or needs the thread.
    pub fn with_context<Arguments, Work, Output>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl Fn(Arguments, ToolContext) -> Work + Send + Sync + 'static,
    ) -> Self
    where
        Arguments: DeserializeOwned + JsonSchema,
        Work: Future<Output = Result<Output, BoxError>> + Send + 'static,
        Output: Into<ToolOutput>,
    {
        let start = move |arguments, context| -> Result<Running, BoxError> {
            let work = function(parse_arguments(arguments)?, context);
            Ok(Box::pin(async move { work.await.map(Into::into) }))
        };
        let mut schema = schema_of::<Arguments>();
        // OpenAI rejects an object schema without `properties`, which an empty struct would have.
        if schema["type"] == "object" && schema.get("properties").is_none() {
            schema["properties"] = json!({});
        }
        Self { name: name.into(), description: description.into(), schema, start: Arc::new(start) }
    }
}

/// The schema of `T`, with subschemas inlined where possible: not every provider follows `$ref`.
pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

#[async_trait]
impl Tool for FnTool {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn schema(&self) -> Value {
        self.schema.clone()
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        (self.start)(arguments, context)?.await
    }
}

impl fmt::Debug for FnTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnTool").field("name", &self.name).finish_non_exhaustive()
    }
}
