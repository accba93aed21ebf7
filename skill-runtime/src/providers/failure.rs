//! Why a request failed, and whether to retry.

use std::error::Error;
use std::time::{Duration, SystemTime};

use hyper::header::HeaderMap;
use serde_json::Value;

use super::access::Access;
use crate::{ModelError, ModelErrorKind as Kind, printable};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait is out of quota rather than busy.
const MAX_WAIT: Duration = Duration::from_secs(60);
const MAX_DETAIL_BYTES: usize = 600;

/// Lower-case phrases in an error that mean the request does not fit the model's context.
const OVERFLOW_SIGNS: [&str; 12] = [
    "context length",
    "context limit",
    "context size",
    "context window",
    "context_length_exceeded",
    "input is too long",
    "input token count",
    "maximum model length",
    "maximum prompt length",
    "prompt is too long",
    "reduce the length of the messages",
    "request_too_large",
];
/// Lower-case phrases in an error that mean the quota is used up, so a retry will not help.
const EMPTY_QUOTA_SIGNS: [&str; 9] = [
    "billing_hard_limit",
    "credit balance",
    "exceeded_current_quota",
    "insufficient balance",
    "insufficient credits",
    "insufficient_quota",
    "limit: 0",
    "perday",
    "spend_limit",
];

pub(super) struct Failure {
    pub(super) kind: Kind,
    /// Raw text from the server, which may contain secrets or anything else.
    detail: String,
    /// Whether the same request may succeed later.
    is_transient: bool,
    retry_after: Option<Duration>,
}

impl Failure {
    pub(super) fn new(kind: Kind, detail: impl Into<String>) -> Self {
        let is_transient =
            matches!(kind, Kind::Status(408 | 429 | 500..) | Kind::Connection | Kind::Interrupted);
        Self { kind, detail: detail.into(), is_transient, retry_after: None }
    }

    /// A malformed answer, which a retry may fix.
    pub(super) fn transient(detail: impl Into<String>) -> Self {
        Self { is_transient: true, ..Self::new(Kind::Other, detail) }
    }

    /// A response whose status is not a success.
    pub(super) fn refused(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let body = serde_json::from_slice(body)
            .unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let mut failure = Self::new(Kind::Status(status), "");
        failure.is_transient = header("x-should-retry")
            .and_then(|verdict| verdict.parse().ok())
            .unwrap_or(failure.is_transient);
        let milliseconds = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
        failure.retry_after =
            milliseconds.or_else(|| header("retry-after").and_then(seconds_or_date));
        failure.explained_by(&body)
    }

    /// An error in the body of a response whose status was a success.
    pub(super) fn reported(event: &Value, is_in_stream: bool) -> Self {
        let failure = match status_in(error_in(event)).or_else(|| status_in(event)) {
            Some(status) => Self::new(Kind::Status(status), ""),
            None if is_in_stream => Self::transient(""),
            None => Self::new(Kind::Other, ""),
        };
        failure.explained_by(event)
    }

    fn explained_by(mut self, body: &Value) -> Self {
        let error = error_in(body);
        self.detail = message_in(error);
        let mut details = error["details"].as_array().into_iter().flatten();
        self.retry_after = self.retry_after.or_else(|| {
            details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
        });

        let words = error.to_string().to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
        if says(&EMPTY_QUOTA_SIGNS) {
            (self.is_transient, self.retry_after) = (false, None);
        } else if says(&OVERFLOW_SIGNS) && self.kind != Kind::Status(429) {
            (self.is_transient, self.kind) = (false, Kind::ContextOverflow);
        }
        self
    }

    /// How long to wait before retry number `retry`, counted from 0. `None` means do not retry.
    pub(super) fn wait(&self, retry: u32) -> Option<Duration> {
        // Jitter keeps many callers from retrying at the same moment.
        let backoff =
            || (FIRST_BACKOFF * 2_u32.pow(retry.min(6))).mul_f64(0.75 + fastrand::f64() / 2.0);
        self.is_transient
            .then(|| self.retry_after.unwrap_or_else(backoff))
            .filter(|wait| *wait <= MAX_WAIT)
    }

    /// Whether the server refused the request, and names one of `subjects` as the reason.
    pub(super) fn is_refusal_of(&self, subjects: &[&str]) -> bool {
        let detail = self.detail.to_lowercase();
        matches!(self.kind, Kind::Status(400 | 404 | 422))
            && subjects.iter().any(|subject| detail.contains(subject))
    }

    /// Whether a file in the request may have caused the refusal. llama.cpp reports that as a 500.
    pub(super) fn may_be_about_a_file(&self) -> bool {
        matches!(self.kind, Kind::Status(400 | 413 | 415 | 422))
            || (self.kind == Kind::Status(500) && self.detail.contains("support"))
    }

    pub(super) fn into_error(self, model: &str, access: &Access) -> ModelError {
        let mut detail = access.redact(self.detail.trim());
        if detail.len() > MAX_DETAIL_BYTES {
            detail.replace_range(detail.floor_char_boundary(MAX_DETAIL_BYTES).., "…");
        }
        let detail = printable(&detail);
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
                format!("{model} answered with status {status}: {detail}{advice}")
            }
            Kind::Connection => format!("cannot reach {model}: {detail}{advice}"),
            Kind::Interrupted => {
                format!("the answer from {model} stopped before its end: {detail}")
            }
            Kind::ContextOverflow => format!("the conversation is too long for {model}: {detail}"),
            _ => format!("{model} failed: {detail}{advice}"),
        };
        ModelError::new(self.kind, message)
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

/// Whether `event` is an error, in any of the shapes that servers give one.
pub(super) fn reports_error(event: &Value) -> bool {
    let is_bare_message = || {
        let has_message = |key| event[key].is_string() || event[key].is_array();
        let is_ordinary = event["type"].is_string()
            || event["choices"][0].is_object()
            || event["usage"].is_object();
        !is_ordinary && ["message", "detail", "msg", "errors"].into_iter().any(has_message)
    };
    !std::ptr::eq(error_in(event), event)
        || event["type"] == "error"
        || event["type"] == "response.error"
        || event["object"] == "error"
        || is_bare_message()
}

/// The part of `body` that describes the error. It is all of `body` if no part does.
fn error_in(body: &Value) -> &Value {
    fn says_something(value: &Value) -> bool {
        match value {
            Value::String(text) => !text.is_empty(),
            Value::Object(fields) => fields.values().any(says_something),
            Value::Array(items) => !items.is_empty(),
            Value::Number(code) => code.as_u64() != Some(0),
            Value::Bool(flag) => *flag,
            Value::Null => false,
        }
    }
    // MiniMax has `base_resp` in every event, with a code of 0 for success.
    let minimax = Some(&body["base_resp"]).filter(|status| says_something(&status["status_code"]));
    let places = [
        &body["error"],
        &body[0]["error"],
        &body["response"]["error"],
        &body["choices"][0]["error"],
    ];
    places.into_iter().find(|place| says_something(place)).or(minimax).unwrap_or(body)
}

fn message_in(error: &Value) -> String {
    let places = [error, &error["message"], &error["detail"], &error["msg"], &error["status_msg"]];
    let message =
        places.into_iter().find_map(Value::as_str).map_or_else(|| error.to_string(), str::to_owned);
    // OpenRouter forwards the upstream provider's message in this field.
    match error["metadata"]["raw"].as_str() {
        Some(raw) => format!("{message}: {raw}"),
        None => message,
    }
}

/// The HTTP status that an in-stream error corresponds to, judging by its fields.
fn status_in(error: &Value) -> Option<u16> {
    let status = |key| {
        let number = error[key].as_u64().and_then(|code| u16::try_from(code).ok());
        let named = || match error[key].as_str()? {
            "invalid_request_error" | "invalid_prompt" => Some(400),
            "authentication_error" => Some(401),
            "permission_error" => Some(403),
            "not_found_error" => Some(404),
            "rate_limit_error" | "rate_limit_exceeded" | "insufficient_quota" => Some(429),
            "api_error" | "server_error" => Some(500),
            "overloaded_error" => Some(529),
            other => other.parse().ok(),
        };
        number.or_else(named).filter(|code| (400..600).contains(code))
    };
    ["code", "status", "status_code", "type"].into_iter().find_map(status)
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

fn seconds_or_date(text: &str) -> Option<Duration> {
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    seconds(text).or_else(|| httpdate::parse_http_date(text).ok().map(until))
}
