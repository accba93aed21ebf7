//! Finding the code, the links and the prose in Markdown.
//!
//! This is a scanner and not a parser: it builds no tree, and takes one pass. A CommonMark parser
//! was a fifth of every cold build, and took seconds for each megabyte in an unoptimised macro.
//! A property test holds the result to that of pulldown-cmark. It differs in two ways: text between
//! HTML tags is read as Markdown, as a model reads it, and a reference link is found at its definition.

mod blocks;
mod inline;

use std::ops::Range;

/// A part of a Markdown text. Each range is in that text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// A line of a code block, without what indents the block.
    CodeLine {
        /// The first word after the fence. It is empty if there is none.
        language: &'a str,
        /// Where the block starts, which tells one block from the next.
        block: usize,
        /// The line, without its end.
        text: Range<usize>,
    },
    /// What is between the backticks of a code span.
    CodeSpan(Range<usize>),
    /// A link, an image, or the definition of a reference.
    Link {
        /// All of it.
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
