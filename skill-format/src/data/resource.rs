//! One file of a skill.

use std::fmt;

use super::MediaType;

/// One file of a skill, byte for byte as it was on disk.
///
/// ```
/// # use embed_skill_format::data::Resource;
/// fn describe(file: &Resource) -> String {
///     format!("{} ({}, {} bytes)", file.path(), file.media_type(), file.size())
/// }
/// ```
#[derive(Clone)]
pub struct Resource(#[doc(hidden)] pub ResourceData);

/// The parts of a [`Resource`]. In each embedded variant, the first field is the file's path.
#[derive(Clone, Debug)]
pub enum ResourceData {
    /// Embedded text.
    Text(&'static str, Attributes, &'static str),
    /// Any other embedded file. In a debug build of a large set, text is embedded this way too.
    Bytes(&'static str, Attributes, &'static [u8]),
    /// A part of a compressed block.
    #[cfg(feature = "unpack")]
    Packed(&'static str, Attributes, &'static super::Block, super::Span),
    /// A file that was read at run time. The box keeps the embedded forms small.
    Loaded(Attributes, Box<(Box<str>, Contents)>),
}

/// A file's metadata, besides its path.
#[derive(Clone, Copy, Debug)]
pub struct Attributes {
    /// The media type, which is a text type only if the contents are text.
    pub media_type: MediaType,
    /// Whether the file has an executable bit, or starts with `#!`.
    pub is_executable: bool,
}

/// Bytes that were read or unpacked at run time.
#[derive(Clone, Debug)]
pub enum Contents {
    /// Text.
    Text(String),
    /// Anything else.
    Binary(Vec<u8>),
}

impl Resource {
    /// The path relative to the skill's folder, with `/` on every platform.
    #[inline]
    pub const fn path(&self) -> &str {
        match &self.0 {
            ResourceData::Text(path, ..) | ResourceData::Bytes(path, ..) => path,
            #[cfg(feature = "unpack")]
            ResourceData::Packed(path, ..) => path,
            ResourceData::Loaded(_, file) => &file.0,
        }
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            ResourceData::Text(_, _, text) => text.as_bytes(),
            ResourceData::Bytes(_, _, bytes) => bytes,
            #[cfg(feature = "unpack")]
            ResourceData::Packed(_, _, block, span) => &block.contents().bytes()[span.range()],
            ResourceData::Loaded(_, file) => file.1.bytes(),
        }
    }

    /// The contents as other agents need them: SKILL.md starts at its first fence, with no
    /// byte-order mark or blank line before it.
    #[doc(hidden)]
    pub fn portable_bytes(&self) -> &[u8] {
        let bytes = self.bytes();
        let is_main = self.path() == super::SKILL_MD;
        &bytes[bytes.iter().position(|byte| !is_main || *byte == b'-').unwrap_or(0)..]
    }

    /// The contents, if they are text: UTF-8 without NUL, and not a binary format such as PDF.
    pub fn text(&self) -> Option<&str> {
        match &self.0 {
            ResourceData::Text(_, _, text) => Some(text),
            ResourceData::Bytes(_, _, bytes) if self.is_text() => std::str::from_utf8(bytes).ok(),
            #[cfg(feature = "unpack")]
            ResourceData::Packed(_, _, block, span) if self.is_text() => {
                Some(&block.contents().text()?[span.range()])
            }
            ResourceData::Loaded(_, file) => file.1.text(),
            _ => None,
        }
    }

    /// Whether [`text`](Self::text) is `Some`. This does not unpack a compressed file.
    pub fn is_text(&self) -> bool {
        matches!(self.attributes().media_type, MediaType::Text(_))
    }

    /// The length in bytes. This does not unpack a compressed file.
    pub fn size(&self) -> usize {
        #[cfg(feature = "unpack")]
        if let ResourceData::Packed(_, _, _, span) = self.0 {
            return span.range().len();
        }
        self.bytes().len()
    }

    /// The media type, such as `text/markdown`. A text file never has a binary one.
    pub fn media_type(&self) -> &str {
        self.attributes().media_type.name()
    }

    #[doc(hidden)]
    pub fn is_markdown(&self) -> bool {
        self.media_type() == "text/markdown" || (self.is_text() && self.path().ends_with(".mdx"))
    }

    /// Whether the file had its executable bit set, or starts with `#!`.
    pub fn is_executable(&self) -> bool {
        self.attributes().is_executable
    }

    #[doc(hidden)]
    pub fn attributes(&self) -> Attributes {
        match self.0 {
            ResourceData::Text(_, attributes, _)
            | ResourceData::Bytes(_, attributes, _)
            | ResourceData::Loaded(attributes, _) => attributes,
            #[cfg(feature = "unpack")]
            ResourceData::Packed(_, attributes, ..) => attributes,
        }
    }
}

impl Contents {
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        // The media type follows from the path and the bytes.
        self.path() == other.path()
            && self.is_executable() == other.is_executable()
            && self.bytes() == other.bytes()
    }
}

impl Eq for Resource {}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resource")
            .field("path", &self.path())
            .field("media_type", &self.media_type())
            .field("size", &self.size())
            .field("is_executable", &self.is_executable())
            .finish()
    }
}
