//! Real models, through genai.

mod abilities;
mod access;
mod exchange;
mod failure;
mod guard;
mod history;
mod options;
mod pump;
mod tap;

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use genai::ModelIden;
use genai::adapter::AdapterKind;

use crate::{Finish, Model, ModelError, ModelErrorKind, Output, Request, Response};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A [`Model`] behind an HTTP API. It needs a Tokio runtime. Clones share their connections.
///
/// ```
/// use embed_skill::Provider;
///
/// let hosted = Provider::new("claude-sonnet-4-5")?.temperature(0.2);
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
///
/// The key never appears in `Debug` or in an error.
#[derive(Clone)]
#[must_use]
pub struct Provider {
    client: genai::Client,
    model: ModelIden,
    base_url: Option<String>,
    api_key: Option<String>,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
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
        let model = identify(model.as_ref())?;
        // A redirect would take keys in headers like `x-api-key` along to another host.
        let http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        let unusable = |error: &dyn std::error::Error| {
            config_error(format!("cannot set up HTTP: {}", failure::root_cause(error)))
        };
        let http = http.build().map_err(|error| unusable(&error))?;
        Ok(Self {
            client: genai::Client::builder()
                .with_reqwest(http)
                .build()
                .map_err(|error| unusable(&error))?,
            model,
            base_url: None,
            api_key: None,
            temperature: None,
            max_tokens: None,
            timeout: Duration::from_secs(20 * 60),
            idle_timeout: Duration::from_secs(5 * 60),
            max_retries: 3,
            max_response_bytes: 64 << 20,
        })
    }

    /// Talks to a compatible server at this address, such as `http://127.0.0.1:8080/v1/`.
    ///
    /// Such a server may need no key. One from the environment is sent only over HTTPS, or to this machine.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// Uses this key, in place of the one in the provider's usual variable.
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

    /// Limits the time for one step, retries included. The default is 20 minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Limits how long the provider may be silent. The default is 5 minutes, for models that reason.
    pub fn idle_timeout(self, idle_timeout: Duration) -> Self {
        Self { idle_timeout, ..self }
    }

    /// Limits the retries after a 429, a 5xx or a connection fault. The default is 3.
    ///
    /// Nothing is retried once any of the answer has arrived.
    pub fn max_retries(self, max_retries: u32) -> Self {
        Self { max_retries, ..self }
    }

    /// Limits the size of the stream for one step. The default is 64 MiB.
    pub fn max_response_bytes(self, max_response_bytes: usize) -> Self {
        Self { max_response_bytes, ..self }
    }

    fn kind(&self) -> AdapterKind {
        self.model.adapter_kind
    }

    /// The model's name, without `provider::`.
    fn name(&self) -> &str {
        self.model.model_name.namespace_and_name().1
    }
}

fn identify(name: &str) -> Result<ModelIden, ModelError> {
    // genai takes every name that it does not know for one of Ollama's.
    let is_known =
        |kind: &AdapterKind| *kind != AdapterKind::Ollama || name.starts_with("ollama::");
    let kind =
        AdapterKind::from_model(name).ok().filter(is_known).filter(|_| !name.ends_with("::"));
    kind.map(|kind| ModelIden::new(kind, name)).ok_or_else(|| {
        config_error(format!(
            "unknown model {name:?}: write `provider::name`, where the provider is `openai` (also for \
             compatible servers), `openai_resp`, `anthropic`, `gemini` or `ollama`"
        ))
    })
}

fn config_error(message: String) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
}

#[async_trait]
impl Model for Provider {
    fn check(&self, output: &Output) -> Result<(), ModelError> {
        abilities::check_output(self, output)?;
        access::Access::new(self).map(drop)
    }

    async fn respond(
        &self,
        request: Request<'_>,
        response: &mut Response,
    ) -> Result<Finish, ModelError> {
        let late = |_| {
            let message = format!(
                "{} gave no whole answer in {:?}: raise `timeout`",
                self.name(),
                self.timeout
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
        // The address may hold a password too.
        f.debug_struct("Provider")
            .field("api", &self.kind().as_lower_str())
            .field("model", &self.name())
            .finish_non_exhaustive()
    }
}
