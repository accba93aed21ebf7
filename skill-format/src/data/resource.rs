//! One file of a skill.

use std::borrow::Cow;
use std::fmt;

use super::Text;

/// One file of a skill, byte for byte as it was on disk.
#[derive(Clone)]
pub struct Resource {
    path: Text,
    media_type: &'static str,
    is_executable: bool,
    contents: Contents,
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
    #[doc(hidden)]
    pub const fn from_parts(
        path: Text,
        media_type: &'static str,
        is_executable: bool,
        contents: Contents,
    ) -> Self {
        Self { path, media_type, is_executable, contents }
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (&str, &'static str, bool, &Contents) {
        let Self { path, media_type, is_executable, contents } = self;
        (path, media_type, *is_executable, contents)
    }

    /// The path from the skill's folder, with `/` on every platform.
    pub const fn path(&self) -> &str {
        match &self.path {
            Cow::Borrowed(path) => path,
            Cow::Owned(path) => path.as_str(),
        }
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        self.contents.bytes()
    }

    /// The contents, if they are text: UTF-8 without NUL, and not a binary format such as PDF.
    pub fn text(&self) -> Option<&str> {
        self.contents.text()
    }

    /// Whether [`text`](Self::text) is `Some`. A compressed file is not unpacked to tell.
    pub fn is_text(&self) -> bool {
        match &self.contents {
            Contents::Text(_) => true,
            Contents::Binary(_) => false,
            #[cfg(feature = "unpack")]
            Contents::Packed(block, ..) => block.is_text(),
        }
    }

    /// The length in bytes. A compressed file is not unpacked to tell.
    pub fn size(&self) -> usize {
        #[cfg(feature = "unpack")]
        if let Contents::Packed(_, start, end) = self.contents {
            return end - start;
        }
        self.bytes().len()
    }

    /// The media type, such as `text/markdown`. A text file never has a binary one.
    pub fn media_type(&self) -> &str {
        self.media_type
    }

    /// Whether the file had its executable bit set, or starts with `#!`.
    pub fn is_executable(&self) -> bool {
        self.is_executable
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
        self.path == other.path
            && self.is_executable == other.is_executable
            && self.bytes() == other.bytes()
    }
}

impl Eq for Resource {}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resource")
            .field("path", &self.path)
            .field("media_type", &self.media_type)
            .field("size", &self.size())
            .field("is_executable", &self.is_executable)
            .finish()
    }
}
