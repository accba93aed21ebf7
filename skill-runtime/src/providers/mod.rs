//! Real models, over HTTP.
//!
//! `wire` encodes and decodes each format, with no I/O. `exchange` sends the request, and has the
//! retries and the limits for all of them.

mod abilities;
mod access;
mod exchange;
mod failure;
mod http;
mod services;
mod wire;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use embed_skill_format::suggest::nearest;
use serde_json::Value;

use crate::{Finish, Model, ModelError, ModelErrorKind, Output, Request, Response};
use services::Service;

/// A [`Model`] behind an HTTP API. It needs a Tokio runtime. Clones share their connections.
///
/// ```
/// use embed_skill::Provider;
///
/// let hosted = Provider::new("claude-sonnet-5-5")?.temperature(0.2);
/// let local = Provider::new("openai::qwen3")?.base_url("http://127.0.0.1:8080/v1/");
/// # Ok::<(), embed_skill::ModelError>(())
/// ```
///
/// | Name | API | Key |
/// |---|---|---|
/// | `gpt-…`, `o3…`, `openai::NAME` | OpenAI Chat Completions | `OPENAI_API_KEY` |
/// | `gpt-5…` and later, `openai_resp::NAME` | OpenAI Responses | `OPENAI_API_KEY` |
/// | `claude-…`, `anthropic::NAME` | Anthropic Messages | `ANTHROPIC_API_KEY` |
/// | `gemini-…`, `gemini::NAME` | Gemini | `GEMINI_API_KEY` or `GOOGLE_API_KEY` |
/// | `ollama::NAME` | Ollama | none |
/// | `groq::NAME`, `deepseek::NAME` and others | A compatible one | `GROQ_API_KEY` and so on |
///
/// The key never appears in `Debug` or in an error.
#[derive(Clone)]
#[must_use]
pub struct Provider {
    clients: Arc<http::Clients>,
    service: &'static Service,
    model: String,
    base_url: Option<String>,
    api_key: Option<String>,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    reasoning_effort: Option<String>,
    headers: Vec<(String, String)>,
    extra_body: Vec<Value>,
    timeout: Duration,
    idle_timeout: Duration,
    max_retries: u32,
    max_response_bytes: usize,
}

impl Provider {
    /// The model with this name, or `provider::name`.
    ///
    /// # Errors
    ///
    /// If the name does not tell which provider it belongs to.
    pub fn new(model: impl AsRef<str>) -> Result<Self, ModelError> {
        let name = model.as_ref();
        let (service, model) = Service::identify(name).ok_or_else(|| unknown_model(name))?;
        Ok(Self {
            clients: Arc::default(),
            service,
            model: model.to_owned(),
            base_url: None,
            api_key: None,
            temperature: None,
            max_tokens: None,
            reasoning_effort: None,
            headers: Vec::new(),
            extra_body: Vec::new(),
            timeout: Duration::from_secs(20 * 60),
            idle_timeout: Duration::from_secs(5 * 60),
            max_retries: 3,
            max_response_bytes: 64 << 20,
        })
    }

    /// Uses a compatible server at this address, such as `http://127.0.0.1:8080/v1/`.
    ///
    /// Such a server may need no key. A key from the environment is sent only over HTTPS, or to
    /// this machine.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// Uses this API key instead of the one in the provider's environment variable.
    pub fn api_key(self, key: impl Into<String>) -> Self {
        Self { api_key: Some(key.into()), ..self }
    }

    /// Sets the sampling temperature. The default is the provider's.
    pub fn temperature(self, temperature: f64) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Limits the tokens in the answer to one step. The default is the model's own limit.
    pub fn max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }

    /// Sets how much the model reasons: `none`, `low`, `medium`, `high`, or another level that the
    /// provider has. The default is the model's.
    pub fn reasoning_effort(self, effort: impl Into<String>) -> Self {
        Self { reasoning_effort: Some(effort.into()), ..self }
    }

    /// Sends this header with each request, replacing any default header of the same name.
    ///
    /// Like the key, its value never appears in `Debug` or in an error.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Merges this JSON object into each request's body. A null removes that field from the body.
    ///
    /// ```
    /// use embed_skill::{Provider, serde_json::json};
    ///
    /// let model = Provider::new("ollama::qwen3")?.extra_body(json!({ "options": { "seed": 7 } }));
    /// # Ok::<(), embed_skill::ModelError>(())
    /// ```
    pub fn extra_body(mut self, fields: Value) -> Self {
        self.extra_body.push(fields);
        self
    }

    /// Limits the time for one step, retries included. The default is 20 minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Limits how long the provider may send nothing. The default is 5 minutes, to leave time for
    /// reasoning.
    pub fn idle_timeout(self, idle_timeout: Duration) -> Self {
        Self { idle_timeout, ..self }
    }

    /// Limits the retries after a 429, a 5xx, a connection error or an error in the stream. The
    /// default is 3.
    ///
    /// Nothing is retried once any of the answer has arrived.
    pub fn max_retries(self, max_retries: u32) -> Self {
        Self { max_retries, ..self }
    }

    /// Limits the bytes of the response for one step. The default is 64 MiB.
    pub fn max_response_bytes(self, max_response_bytes: usize) -> Self {
        Self { max_response_bytes, ..self }
    }

    /// Not public API. Decodes `pieces` as the body of a response, for property tests and fuzzing.
    #[doc(hidden)]
    pub fn __decode(
        &self,
        pieces: &[&[u8]],
    ) -> (Vec<crate::Part>, crate::Usage, Result<Finish, ModelError>) {
        let request =
            Request { instructions: "", messages: &[], tools: &[], output: &Output::Auto };
        let step = wire::Step::new(self, request, wire::Fallbacks::default());
        let (mut stream, mut response) =
            (wire::Stream::new(&step, step.encode().decoder, 0), Response::default());
        let pushed = pieces.iter().try_for_each(|piece| stream.push(piece, &mut response));
        let outcome = pushed.and_then(|()| stream.end(None, &mut response));
        let outcome = outcome
            .or_else(|failure| Err(failure.into_error(&self.model, &access::Access::new(self)?)));
        (response.parts().to_vec(), response.total_usage(), outcome)
    }
}

fn unknown_model(name: &str) -> ModelError {
    let near = name.split_once("::").and_then(|(prefix, _)| {
        nearest(prefix, Service::prefixes()).first().copied().filter(|near| *near != prefix)
    });
    config_error(format!(
        "unknown model {name:?}: write `provider::name`, where the provider is `openai` (also for \
         compatible servers), `openai_resp`, `anthropic`, `gemini`, `ollama` or another in the \
         manual{}",
        near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
    ))
}

fn config_error(message: String) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
}

#[async_trait]
impl Model for Provider {
    fn check(&self, output: &Output) -> Result<(), ModelError> {
        abilities::check_output(self, output)?;
        if !self.extra_body.iter().all(Value::is_object) {
            return Err(config_error("`extra_body` takes a JSON object".into()));
        }
        access::Access::new(self).map(drop)
    }

    async fn respond(
        &self,
        request: Request<'_>,
        response: &mut Response,
    ) -> Result<Finish, ModelError> {
        let late = |_| {
            let message = format!(
                "{} did not finish its answer in {:?}: raise `timeout`",
                self.model, self.timeout
            );
            ModelError::new(ModelErrorKind::Timeout, message)
        };
        tokio::time::timeout(self.timeout, exchange::with_retries(self, request, response))
            .await
            .map_err(late)?
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The base URL is left out like the key, since it may contain a password.
        f.debug_struct("Provider")
            .field("api", &self.service.prefix)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
