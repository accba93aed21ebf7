//! The output formats that an agent can be asked for, and validation of its answer.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::{AgentError, Reply};
use crate::tools::schema_of;

/// The format of an agent's final answer. The agent validates the answer, because some providers
/// ignore the requested format.
///
/// ```
/// # use embed_skill::{Agent, AgentError, Output};
/// # use std::collections::HashMap;
/// async fn colours(agent: &Agent) -> Result<HashMap<String, String>, AgentError> {
///     agent.call("Map three fruits to their colours.").output(Output::Json).await?.json()
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Output {
    /// Whatever the model gives.
    #[default]
    Auto,
    /// Text.
    Text,
    /// JSON with no schema. The model is asked for an object, and any JSON is accepted.
    Json,
    /// JSON that deserialises as a Rust type. See [`Output::of`].
    Schema(OutputSchema),
    /// At least one image.
    Image,
    /// At least one sound.
    Audio,
}

/// The schema of a Rust type, with the means to check an answer against that type.
#[derive(Clone, Debug)]
pub struct OutputSchema {
    schema: Arc<Value>,
    check: fn(&Reply) -> Result<(), AgentError>,
}

impl OutputSchema {
    /// The JSON Schema.
    pub fn schema(&self) -> &Value {
        &self.schema
    }
}

impl Output {
    /// JSON in the schema of `T`.
    pub fn of<T: DeserializeOwned + JsonSchema>() -> Self {
        Self::Schema(OutputSchema {
            schema: Arc::new(schema_of::<T>()),
            check: |reply| reply.json::<T>().map(drop),
        })
    }

    /// Appends a request for JSON to `instructions`, since not every provider has a JSON mode.
    pub(super) fn instruct<'a>(&self, instructions: &'a str) -> Cow<'a, str> {
        let request = match self {
            Self::Json => {
                "Give your final answer as one JSON object, with nothing around it.".to_owned()
            }
            Self::Schema(OutputSchema { schema, .. }) => {
                format!(
                    "Give your final answer as JSON, with nothing around it. \
                     It must match this schema:\n{schema}"
                )
            }
            _ => return instructions.into(),
        };
        if instructions.is_empty() {
            request.into()
        } else {
            format!("{instructions}\n\n{request}").into()
        }
    }

    /// Validates `reply`. Strips any code fence from JSON, so that the text can be parsed directly.
    pub(super) fn accept(&self, mut reply: Reply) -> Result<Reply, AgentError> {
        let has = |kind: &str| reply.blobs().any(|blob| blob.media_type().starts_with(kind));
        let lacks = |what| {
            Err(AgentError::InvalidOutput {
                reason: format!("it has no {what}"),
                text: reply.text(),
            })
        };
        match self {
            Self::Text if reply.content.iter().all(|content| content.as_text().is_none()) => {
                return lacks("text");
            }
            Self::Image if !has("image/") => return lacks("image"),
            Self::Audio if !has("audio/") => return lacks("sound"),
            Self::Auto | Self::Text | Self::Image | Self::Audio => return Ok(reply),
            Self::Json => reply.json::<IgnoredAny>().map(drop)?,
            Self::Schema(schema) => (schema.check)(&reply)?,
        }
        reply.content = vec![unfenced(&reply.text()).into()];
        Ok(reply)
    }
}

/// `text` without a Markdown code fence around all of it.
pub(super) fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let Some(inside) = inside.map(str::trim) else { return text.trim() };
    match inside.split_at_checked("json".len()) {
        Some((language, json)) if language.eq_ignore_ascii_case("json") => json.trim(),
        _ => inside,
    }
}
