//! The file types that each provider accepts, and the output formats that it supports.

use super::Provider;
use super::wire::Format::{Anthropic, Chat, Gemini};
use crate::{Blob, ModelError, ModelErrorKind, Output};

/// In Base64, this fits Gemini's limit of 20 MB per request, the lowest of any provider.
const MAX_FILE_BYTES: usize = 14 << 20;

pub(super) fn check_output(provider: &Provider, output: &Output) -> Result<(), ModelError> {
    let (what, marker) = match output {
        Output::Image => ("images", "image"),
        Output::Audio => ("sound", "tts"),
        _ => return Ok(()),
    };
    if provider.service.format == Gemini {
        return Ok(());
    }
    let message = format!(
        "{} cannot answer with {what} here: use a Gemini model with `{marker}` in its name",
        provider.model
    );
    Err(ModelError::new(ModelErrorKind::Unsupported, message))
}

/// Whether the provider's API accepts the type and size of `blob`. A model may still refuse it.
pub(super) fn accepts(provider: &Provider, blob: &Blob) -> bool {
    let kind = provider.service.format;
    let is_major = matches!(
        provider.service.prefix,
        "openai" | "openai_resp" | "anthropic" | "gemini" | "open_router"
    );
    let media_type = blob.media_type();
    let is_known = match media_type {
        "image/png" | "image/jpeg" => true,
        "image/webp" | "application/pdf" => is_major,
        "image/gif" => is_major && kind != Gemini,
        "audio/wav" | "audio/mpeg" if kind == Chat => provider.model.contains("audio"),
        "image/heic" | "image/heif" => kind == Gemini,
        _ => {
            kind == Gemini && (media_type.starts_with("audio/") || media_type.starts_with("video/"))
        }
    };
    let max = if kind == Anthropic && media_type.starts_with("image/") {
        Blob::MAX_CLAUDE_IMAGE_BYTES
    } else {
        MAX_FILE_BYTES
    };
    is_known && (1..=max).contains(&blob.bytes().len())
}
