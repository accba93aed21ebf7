//! A group of files that were compressed together.

use std::fmt;
use std::io::Read;
use std::sync::OnceLock;

use lzma_rust2::Lzma2Reader;

use super::Contents;

/// An LZMA2 stream that is unpacked on first use, once.
///
/// A block holds only text or only binary files, so that UTF-8 is checked once for all of them.
pub struct Block {
    packed: &'static [u8],
    len: usize,
    is_text: bool,
    unpacked: OnceLock<Contents>,
}

impl Block {
    /// A block that unpacks to `len` bytes.
    pub const fn new(packed: &'static [u8], len: usize, is_text: bool) -> Self {
        Self { packed, len, is_text, unpacked: OnceLock::new() }
    }

    /// The dictionary size that both the encoder and the decoder use for a block of `len` bytes.
    pub fn dictionary_size(len: usize) -> u32 {
        len.clamp(4096, 8 << 20) as u32
    }

    pub(super) fn contents(&self) -> &Contents {
        self.unpacked.get_or_init(|| {
            let mut bytes = vec![0; self.len];
            Lzma2Reader::new(self.packed, Self::dictionary_size(self.len), None)
                .read_exact(&mut bytes)
                .expect("the macro packed this block");
            if self.is_text {
                Contents::Text(String::from_utf8(bytes).expect("the macro packed text"))
            } else {
                Contents::Binary(bytes)
            }
        })
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Block").field("len", &self.len).finish_non_exhaustive()
    }
}
