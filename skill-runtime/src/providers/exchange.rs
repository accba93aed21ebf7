//! One step: send the request, read the stream to its end, and try again where that is safe.

use std::sync::Arc;

use genai::adapter::AdapterKind;
use genai::chat::{ChatRequest, ChatStreamEvent, StopReason, StreamEnd};

use super::access::Access;
use super::failure::Failure;
use super::guard::{Guard, Received};
use super::history::{self, Writer};
use super::pump::Pump;
use super::tap::Tap;
use super::{Provider, abilities, options};
use crate::{Finish, ModelError, ModelErrorKind as Kind, Part, Request, Response, Usage};

pub(super) async fn with_retries(
    provider: &Provider,
    request: Request<'_>,
    response: &mut Response,
) -> Result<Finish, ModelError> {
    let access = Access::new(provider)?;
    let (mut retries, mut attaches_tool_files) = (0, true);
    loop {
        let mut writer = Writer::new(provider, attaches_tool_files);
        let failure =
            match attempt(provider, &access, request, writer.request(request), response).await {
                Ok(finish) => return Ok(finish),
                Err(failure) => failure,
            };
        match failure.wait(retries) {
            _ if !response.is_empty() => return Err(failure.into_error(provider, &access)),
            // The model asked for a file that it turns out it cannot see. It is told so instead.
            _ if writer.has_tool_files && failure.may_be_about_a_file() => {
                attaches_tool_files = false
            }
            Some(wait) if retries < provider.max_retries => {
                retries += 1;
                tracing::debug!(retries, ?wait, "retrying the model");
                tokio::time::sleep(wait).await;
            }
            _ => return Err(failure.into_error(provider, &access)),
        }
    }
}

async fn attempt(
    provider: &Provider,
    access: &Access,
    request: Request<'_>,
    chat: ChatRequest,
    response: &mut Response,
) -> Result<Finish, Failure> {
    let tap = Arc::new(Tap::default());
    let options = options::chat_options(provider, request).with_raw_frame_sink_arc(tap.clone());
    let target = access.target(provider).await?;
    let stream = provider.client.exec_chat_stream(target, chat, Some(&options)).await?.stream;
    let expects_files = abilities::gives_files(provider, request.output);
    let mut pump =
        Pump::start(Guard::new(stream, tap, provider.max_response_bytes, expects_files))?;
    loop {
        let Received { event, findings } = pump.next().await?;
        if let Some(Ok(ChatStreamEvent::Chunk(chunk))) = &event {
            response.text(&chunk.content)?;
        }
        findings
            .blobs
            .into_iter()
            .try_for_each(|blob| response.push(Part::Content(blob.into())))?;
        if findings.is_refused {
            return Ok(Finish::Refused);
        }
        if let Some(error) = findings.error {
            return Err(Failure::new(Kind::Other, error));
        }
        match event.transpose()? {
            Some(ChatStreamEvent::End(end)) => return conclude(provider.kind(), end, response),
            Some(_) => {}
            None => return Err(closed_early()),
        }
    }
}

fn conclude(kind: AdapterKind, end: StreamEnd, response: &mut Response) -> Result<Finish, Failure> {
    let finish = match &end.captured_stop_reason {
        Some(StopReason::MaxTokens(_)) => Finish::TokenLimit,
        Some(StopReason::ContentFilter(_)) => Finish::Refused,
        Some(StopReason::Other(reason)) if !["", "eos", "eos_token"].contains(&&**reason) => {
            return Err(Failure::new(Kind::Interrupted, format!("the reason given is {reason:?}")));
        }
        // For these, genai makes up an end when the connection closes.
        None if matches!(
            kind,
            AdapterKind::OpenAIResp
                | AdapterKind::Gemini
                | AdapterKind::GeminiIx
                | AdapterKind::Ollama
                | AdapterKind::OllamaCloud
        ) =>
        {
            return Err(closed_early());
        }
        _ => Finish::Complete,
    };
    if let Some(usage) = &end.captured_usage {
        let count =
            |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
        response.usage(Usage::new(count(usage.prompt_tokens), count(usage.completion_tokens)));
    }
    history::captured_parts(kind, end).into_iter().try_for_each(|part| response.push(part))?;
    Ok(finish)
}

fn closed_early() -> Failure {
    Failure::new(Kind::Interrupted, "the connection closed")
}
