//! Finding the code, the links and the prose in Markdown.
//!
//! This is a one-pass scanner that builds no tree. A CommonMark parser took a fifth of every cold
//! build, and seconds per megabyte in an unoptimised macro. A property test compares the result
//! with pulldown-cmark's. There are two differences: text between HTML tags is read as Markdown, as
//! a model reads it, and a reference link is reported at its definition.

mod blocks;
mod inline;
pub(crate) mod page;
pub(crate) mod targets;

use std::ops::Range;

/// A part of a Markdown text. Ranges are byte offsets into that text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// A line of a code block, without the block's indentation.
    CodeLine {
        /// The first word after the fence. It is empty if there is none.
        language: &'a str,
        /// The block's start offset, which identifies the block.
        block: usize,
        /// The line, without its line ending.
        text: Range<usize>,
    },
    /// What is between the backticks of a code span.
    CodeSpan(Range<usize>),
    /// A link, an image, or the definition of a reference.
    Link {
        /// The whole link.
        span: Range<usize>,
        /// Its destination, as it is written.
        target: Range<usize>,
    },
    /// Any other text. The text of a link is prose too, and comes before the link.
    Prose(Range<usize>),
}

/// Calls `visit` with each piece of `markdown`, in order.
pub fn scan<'a>(markdown: &'a str, visit: &mut dyn FnMut(Piece<'a>)) {
    blocks::scan(markdown, visit);
}
