//! Watching the raw events of a stream, for what genai does not pass on.

use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use genai::chat::{ChatFrameSink, FrameCtx, RawFrameRef};
use serde_json::Value;

use crate::Blob;

/// Counted for each event, so that endless empty ones reach the limit too.
const EVENT_OVERHEAD_BYTES: usize = 64;

#[derive(Default)]
pub(super) struct Tap(Mutex<Seen>);

#[derive(Default)]
pub(super) struct Seen {
    pub(super) bytes: usize,
    pub(super) findings: Findings,
}

#[derive(Default)]
pub(super) struct Findings {
    /// Gemini's images and sound.
    pub(super) blobs: Vec<Blob>,
    /// OpenAI's refusals, and prompts that Gemini blocked.
    pub(super) is_refused: bool,
    /// Ollama's errors in mid-stream.
    pub(super) error: Option<String>,
}

impl Tap {
    pub(super) fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ChatFrameSink for Tap {
    fn on_frame(&self, _: &FrameCtx, frame: RawFrameRef<'_>) {
        let mut seen = self.seen();
        seen.bytes += EVENT_OVERHEAD_BYTES + frame.data.len();
        let words = ["inlineData", "refusal", "blockReason", "content_filter", "\"error\""];
        let Some(event) =
            words.iter().any(|word| frame.data.contains(word)).then(|| frame.json()).flatten()
        else {
            return;
        };

        let text = |pointer| {
            event.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty())
        };
        let seen = &mut seen.findings;
        seen.is_refused |=
            text("/choices/0/delta/refusal").or(text("/promptFeedback/blockReason")).is_some()
                || text("/type") == Some("response.refusal.delta")
                || text("/response/incomplete_details/reason") == Some("content_filter");
        if let Some(error) = text("/error") {
            seen.error = Some(error.to_owned());
        }
        let parts = event
            .pointer("/candidates/0/content/parts")
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        for file in
            parts.filter(|part| part["thought"] != true).filter_map(|part| part.get("inlineData"))
        {
            match (
                file["mimeType"].as_str(),
                file["data"].as_str().map(|data| BASE64_STANDARD.decode(data)),
            ) {
                (Some(media_type), Some(Ok(bytes))) => {
                    seen.blobs.push(Blob::new(media_type, bytes))
                }
                _ => seen.error = Some("a file in the answer is malformed".to_owned()),
            }
        }
    }
}
