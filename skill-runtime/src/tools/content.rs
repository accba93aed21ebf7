//! The content of messages: text and files.

use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{ResourceError, Skill};

/// One part of a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Content {
    /// Text.
    Text(String),
    /// An image, a sound, a PDF or any other file.
    Blob(Blob),
}

impl Content {
    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Blob(_) => None,
        }
    }

    /// The file, if this is one.
    pub fn as_blob(&self) -> Option<&Blob> {
        match self {
            Self::Text(_) => None,
            Self::Blob(blob) => Some(blob),
        }
    }

    pub(crate) fn join_text(parts: &[Self]) -> String {
        parts.iter().filter_map(Self::as_text).collect::<Vec<_>>().join("\n")
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Blob> for Content {
    fn from(blob: Blob) -> Self {
        Self::Blob(blob)
    }
}

/// Bytes with a media type. Clones share the bytes, and `Debug` does not show them.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    media_type: String,
    name: Option<String>,
    #[serde(rename = "base64", with = "crate::base64_bytes")]
    bytes: Bytes,
}

impl Blob {
    /// The largest image that Claude takes: 5 MiB, once it is in Base64.
    #[cfg(any(feature = "mcp", feature = "providers"))]
    pub(crate) const MAX_CLAUDE_IMAGE_BYTES: usize = (5 << 20) / 4 * 3;

    /// About what providers charge for a large image.
    #[cfg(feature = "agent")]
    pub(crate) const IMAGE_TOKENS: usize = 1_600;

    /// Takes over `bytes` without copying them.
    pub fn new(media_type: impl Into<String>, bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self { media_type: media_type.into(), name: None, bytes: Bytes::from_owner(bytes) }
    }

    /// Sets the file name.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The media type, such as `image/png`.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// The file name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Describes the file: `"logo.png" (image/png, 1204 bytes)`.
impl fmt::Display for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name:?}")?,
            None => f.write_str("a file")?,
        }
        write!(f, " ({}, {} bytes)", self.media_type, self.bytes.len())
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({self})")
    }
}

impl Skill {
    /// The file at `path` as a [`Blob`], which shares the skill's bytes.
    ///
    /// # Errors
    ///
    /// As for [`resource`](Self::resource).
    pub fn blob(&self, path: &str) -> Result<Blob, ResourceError> {
        struct Shared(Skill, usize);

        impl AsRef<[u8]> for Shared {
            fn as_ref(&self) -> &[u8] {
                self.0.resources()[self.1].bytes()
            }
        }

        let position = self.position(path)?;
        let resource = &self.resources()[position];
        Ok(Blob::new(resource.media_type(), Shared(self.clone(), position)).named(resource.path()))
    }
}
