//! One file of a skill.

use std::borrow::Cow;
use std::fmt;

use super::Text;

/// One file of a skill, byte for byte as it was on disk.
#[derive(Clone)]
pub struct Resource(#[doc(hidden)] pub ResourceData);

/// The parts of a [`Resource`].
#[derive(Clone, Debug)]
pub struct ResourceData {
    /// From the skill's folder.
    pub path: Text,
    /// It agrees with the contents.
    pub media_type: &'static str,
    /// By its mode or its `#!`.
    pub is_executable: bool,
    /// The bytes.
    pub contents: Contents,
}

/// Where the bytes of a file are.
#[derive(Clone, Debug)]
pub enum Contents {
    /// Text, in place.
    Text(Text),
    /// Anything else, in place.
    Binary(Cow<'static, [u8]>),
    /// The bytes from one offset to another in a compressed block.
    #[cfg(feature = "unpack")]
    Packed(&'static super::Block, usize, usize),
}

impl Resource {
    /// The path from the skill's folder, with `/` on every platform.
    pub const fn path(&self) -> &str {
        match &self.0.path {
            Cow::Borrowed(path) => path,
            Cow::Owned(path) => path.as_str(),
        }
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        self.0.contents.bytes()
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
        self.0.contents.text()
    }

    /// Whether [`text`](Self::text) is `Some`. A compressed file is not unpacked to tell.
    pub fn is_text(&self) -> bool {
        match &self.0.contents {
            Contents::Text(_) => true,
            Contents::Binary(_) => false,
            #[cfg(feature = "unpack")]
            Contents::Packed(block, ..) => block.is_text(),
        }
    }

    /// The length in bytes. A compressed file is not unpacked to tell.
    pub fn size(&self) -> usize {
        #[cfg(feature = "unpack")]
        if let Contents::Packed(_, start, end) = self.0.contents {
            return end - start;
        }
        self.bytes().len()
    }

    /// The media type, such as `text/markdown`. A text file never has a binary one.
    pub fn media_type(&self) -> &str {
        self.0.media_type
    }

    #[doc(hidden)]
    pub fn is_markdown(&self) -> bool {
        self.0.media_type == "text/markdown" || (self.is_text() && self.path().ends_with(".mdx"))
    }

    /// Whether the file had its executable bit set, or starts with `#!`.
    pub fn is_executable(&self) -> bool {
        self.0.is_executable
    }
}

impl Contents {
    /// The bytes, unpacked if need be.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
            #[cfg(feature = "unpack")]
            Self::Packed(block, start, end) => &block.contents().bytes()[*start..*end],
        }
    }

    /// The text, unpacked if need be.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Binary(_) => None,
            #[cfg(feature = "unpack")]
            Self::Packed(block, ..) if !block.is_text() => None,
            #[cfg(feature = "unpack")]
            Self::Packed(block, start, end) => Some(&block.contents().text()?[*start..*end]),
        }
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        // The media type follows from the path and the bytes.
        self.0.path == other.0.path
            && self.0.is_executable == other.0.is_executable
            && self.bytes() == other.bytes()
    }
}

impl Eq for Resource {}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resource")
            .field("path", &self.0.path)
            .field("media_type", &self.0.media_type)
            .field("size", &self.size())
            .field("is_executable", &self.0.is_executable)
            .finish()
    }
}
