//! Why a request failed, and whether to try again.

use std::error::Error;
use std::time::{Duration, SystemTime};

use genai::webc::StreamTimeout;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use super::Provider;
use super::access::Access;
use crate::{ModelError, ModelErrorKind as Kind, printable};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait is out of quota rather than busy.
const MAX_WAIT: Duration = Duration::from_secs(60);
const MAX_DETAIL_BYTES: usize = 600;

pub(super) struct Failure {
    kind: Kind,
    /// It may hold secrets, and anything else that the server sent.
    detail: String,
    retry_after: Option<Duration>,
}

impl Failure {
    pub(super) fn new(kind: Kind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None }
    }

    /// How long to wait before retry number `retry`, from 0, if there should be one.
    pub(super) fn wait(&self, retry: u32) -> Option<Duration> {
        if !matches!(
            self.kind,
            Kind::Status(408 | 429 | 500..) | Kind::Connection | Kind::Interrupted
        ) {
            return None;
        }
        // The random part keeps many callers from all coming back at once.
        let backoff =
            || (FIRST_BACKOFF * 2_u32.pow(retry.min(6))).mul_f64(0.75 + fastrand::f64() / 2.0);
        Some(self.retry_after.unwrap_or_else(backoff)).filter(|wait| *wait <= MAX_WAIT)
    }

    /// Whether the request may have been refused for a file in it. llama.cpp says that with a 500.
    pub(super) fn may_be_about_a_file(&self) -> bool {
        matches!(self.kind, Kind::Status(400 | 413 | 415 | 422))
            || (self.kind == Kind::Status(500) && self.detail.contains("support"))
    }

    pub(super) fn into_error(self, provider: &Provider, access: &Access) -> ModelError {
        let mut detail = access.redact(self.detail.trim());
        if detail.len() > MAX_DETAIL_BYTES {
            detail.replace_range(detail.floor_char_boundary(MAX_DETAIL_BYTES).., "…");
        }
        let (name, detail) = (provider.name(), printable(&detail));
        let advice = match self.kind {
            Kind::Status(401 | 403) => format!(" ({})", access.key_advice()),
            Kind::Status(300..=399 | 404) => {
                " (check the model's name and the base URL)".to_owned()
            }
            Kind::Connection => " (check the base URL, and that the server is running)".to_owned(),
            Kind::Timeout => " (raise `idle_timeout`)".to_owned(),
            _ => self
                .retry_after
                .map(|wait| format!(" (try again in {} s)", wait.as_secs()))
                .unwrap_or_default(),
        };
        let message = match self.kind {
            Kind::Status(status) => {
                format!("{name} answered with status {status}: {detail}{advice}")
            }
            Kind::Connection => format!("cannot reach {name}: {detail}{advice}"),
            Kind::Interrupted => format!("the answer from {name} stopped before its end: {detail}"),
            _ => format!("{name} failed: {detail}{advice}"),
        };
        ModelError::new(self.kind, message)
    }

    fn from_genai(error: &genai::Error) -> Self {
        match error {
            // An HTTP error arrives inside the stream, wrapped like a fault of the connection.
            genai::Error::WebStream { error, .. } => match error.downcast_ref::<genai::Error>() {
                Some(inner) => Self::from_genai(inner),
                None => Self::from_transport(&**error),
            },
            genai::Error::HttpError { status, body, headers, .. } => {
                let detail = serde_json::from_str(body)
                    .map_or_else(|_| body.clone(), |body| message_in(&body));
                Self {
                    kind: Kind::Status(status.as_u16()),
                    detail,
                    retry_after: retry_after(headers),
                }
            }
            genai::Error::ChatResponse { body, .. } => Self::new(kind_in(body), message_in(body)),
            genai::Error::StreamParse { serde_error, .. } if serde_error.is_eof() => {
                Self::new(Kind::Interrupted, "an event is cut off")
            }
            genai::Error::StreamParse { serde_error, .. } => {
                Self::new(Kind::Other, serde_error.to_string())
            }
            other => Self::new(Kind::Other, other.to_string()),
        }
    }

    fn from_transport(error: &(dyn Error + 'static)) -> Self {
        let kind = match error.downcast_ref::<reqwest::Error>() {
            _ if error.is::<StreamTimeout>() => Kind::Timeout,
            Some(error) if error.is_builder() => Kind::Config,
            Some(error) if error.is_connect() || error.is_request() => Kind::Connection,
            _ => Kind::Interrupted,
        };
        Self::new(kind, root_cause(error))
    }
}

impl From<genai::Error> for Failure {
    fn from(error: genai::Error) -> Self {
        Self::from_genai(&error)
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::new(error.kind(), error.to_string())
    }
}

/// The innermost error. The outer ones add only the address, which may hold a secret.
pub(super) fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn message_in(body: &Value) -> String {
    let message = ["/error/message", "/message", "/error", ""]
        .iter()
        .find_map(|pointer| body.pointer(pointer)?.as_str());
    message.map_or_else(|| body.to_string(), str::to_owned)
}

/// The status that an error event would have had, if the stream had not begun.
fn kind_in(body: &Value) -> Kind {
    let error = body.get("error").unwrap_or(body);
    let named = ["type", "code"].into_iter().find_map(|key| match error[key].as_str()? {
        "overloaded_error" => Some(529),
        "rate_limit_error" | "rate_limit_exceeded" => Some(429),
        "api_error" | "server_error" => Some(500),
        _ => None,
    });
    let numbered = error["code"]
        .as_u64()
        .and_then(|code| u16::try_from(code).ok())
        .filter(|code| (400..600).contains(code));
    numbered.or(named).map_or(Kind::Other, Kind::Status)
}

/// `Retry-After` is either seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        ),
    }
}
