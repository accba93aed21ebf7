//! One step: send the request, read the answer to its end, and retry where that is safe.

use std::time::Duration;

use hyper::body::Incoming;
use tokio::time::{Instant, timeout, timeout_at};

use super::Provider;
use super::access::Access;
use super::failure::Failure;
use super::http::next_chunk;
use super::wire::{Encoded, Fallbacks, Format, Progress, Step, Stream};
use crate::{Finish, ModelError, ModelErrorKind as Kind, Output, Request, Response};

const MAX_ERROR_BYTES: usize = 1 << 20;
/// How long to wait for another event, such as the token usage, once the model has stopped.
const WAIT_FOR_USAGE: Duration = Duration::from_secs(5);
/// How long to wait for the end of the body after its last event, so that the connection can be
/// reused.
const WAIT_FOR_CLOSE: Duration = Duration::from_millis(100);

pub(super) async fn with_retries(
    provider: &Provider,
    request: Request<'_>,
    response: &mut Response,
) -> Result<Finish, ModelError> {
    let access = Access::new(provider)?;
    let (mut retries, mut fallbacks) = (0, Fallbacks::default());
    loop {
        let step = Step::new(provider, request, fallbacks);
        let failure = match attempt(&step, &access, response).await {
            Ok(finish) => return Ok(finish),
            Err(failure) => failure,
        };
        let may_retry = response.is_empty();
        if may_retry && enable_fallback(&step, &failure, &mut fallbacks) {
            continue;
        }
        let Some(wait) =
            failure.wait(retries).filter(|_| may_retry && retries < provider.max_retries)
        else {
            return Err(failure.into_error(&provider.model, &access));
        };
        retries += 1;
        tracing::debug!(retries, ?wait, "retrying the model");
        tokio::time::sleep(wait).await;
    }
}

/// Turns on a fallback for the part of the request that the server seems to reject. Returns `false`
/// if no unused fallback applies.
fn enable_fallback(step: &Step<'_>, failure: &Failure, fallbacks: &mut Fallbacks) -> bool {
    let asks_for_json = matches!(step.request.output, Output::Json | Output::Schema(_));
    let Fallbacks { no_tool_files, no_reasoning, no_json_setting, large_context } = fallbacks;
    let remedies = [
        (
            no_reasoning,
            failure.is_refusal_of(&[
                "`signature`",
                "invalid signature",
                "thought signature",
                "encrypted content",
                "different conversation",
            ]),
        ),
        (
            no_json_setting,
            asks_for_json
                && failure.is_refusal_of(&[
                    "schema",
                    "response_format",
                    "output_config",
                    "grammar",
                    "mime type",
                ]),
        ),
        (
            large_context,
            step.provider.service.format == Format::Ollama && failure.kind == Kind::ContextOverflow,
        ),
        // The model may not support a file that a tool returned, so describe the file instead.
        (no_tool_files, step.history.has_tool_files && failure.may_be_about_a_file()),
    ];
    remedies
        .into_iter()
        .any(|(is_enabled, applies)| applies && !std::mem::replace(is_enabled, true))
}

async fn attempt(
    step: &Step<'_>,
    access: &Access,
    response: &mut Response,
) -> Result<Finish, Failure> {
    let provider = step.provider;
    let (request, mut stream) = {
        let Encoded { path, body, decoder } = step.encode();
        let body = serde_json::to_string(&body).expect("a `Value` can always be written");
        let request = provider.clients.post(access.url(&path)?, access.headers.clone(), body);
        (request, Stream::new(step, decoder, fastrand::u64(..)))
    };
    let mut reply = timeout(provider.idle_timeout, request)
        .await
        .map_err(|_| idle_timeout_failure(provider))??;
    if !reply.status().is_success() {
        return Err(read_error_response(provider, reply).await);
    }

    let (mut received, mut deadline) = (0, None);
    let broken = loop {
        let chunk = match deadline {
            None => timeout(provider.idle_timeout, next_chunk(reply.body_mut())).await,
            Some(deadline) => timeout_at(deadline, next_chunk(reply.body_mut())).await,
        };
        let bytes = match chunk {
            Ok(Ok(Some(bytes))) => bytes,
            Ok(Ok(None)) => break None,
            Ok(Err(error)) => break Some(error),
            Err(_) => break Some(idle_timeout_failure(provider)),
        };
        received += bytes.len();
        if received > provider.max_response_bytes {
            return Err(too_large(provider.max_response_bytes, ": raise `max_response_bytes`"));
        }
        let before = (stream.progress(), stream.event_count());
        stream.push(&bytes, response)?;
        deadline = match stream.progress() {
            now if (now, stream.event_count()) == before => deadline,
            Progress::Open => None,
            Progress::Finished => Some(Instant::now() + WAIT_FOR_USAGE.min(provider.idle_timeout)),
            Progress::Closed => Some(Instant::now() + WAIT_FOR_CLOSE),
        };
    };
    stream.end(broken, response)
}

async fn read_error_response(provider: &Provider, mut reply: hyper::Response<Incoming>) -> Failure {
    let (mut body, limit) = (Vec::new(), MAX_ERROR_BYTES.min(provider.max_response_bytes));
    // If the body is cut short, the status code is enough for the error.
    while let Ok(Ok(Some(bytes))) =
        timeout(provider.idle_timeout, next_chunk(reply.body_mut())).await
    {
        body.extend_from_slice(&bytes);
        if body.len() > limit {
            return too_large(limit, &format!(", with the status {}", reply.status().as_u16()));
        }
    }
    Failure::refused(reply.status().as_u16(), reply.headers(), &body)
}

fn idle_timeout_failure(provider: &Provider) -> Failure {
    Failure::new(Kind::Timeout, format!("it sent nothing for {:?}", provider.idle_timeout))
}

fn too_large(limit: usize, rest: &str) -> Failure {
    Failure::new(Kind::TooLarge, format!("the response is over {limit} bytes{rest}"))
}
