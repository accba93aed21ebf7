//! Rendering a diagnostic in the style of rustc.

use std::fmt;

use crate::data::{Diagnostic, DiagnosticData, Excerpt, Level, printable_line};

/// What a piece of a [drawn](Diagnostic::draw) diagnostic is, so that it can be given a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawingPart {
    /// `error[code]` or `warning[code]`, and the carets under the fault.
    Level,
    /// The message.
    Message,
    /// The line number, the bars and the arrow.
    Gutter,
    /// The rest: the path, the quoted line and the help.
    Plain,
}

impl Diagnostic {
    /// The `Display` output, in pieces. They contain no control characters except `\n` and tab.
    #[inline]
    pub fn draw(&self) -> Vec<(DrawingPart, String)> {
        self.0.draw(if self.is_error() { "error" } else { "warning" })
    }
}

impl DiagnosticData {
    /// Renders the diagnostic, starting with the word `level`. The macros pass an empty `level`,
    /// because the compiler prints its own.
    #[inline]
    pub fn draw(&self, level: &str) -> Vec<(DrawingPart, String)> {
        use DrawingPart::{Gutter, Message, Plain};
        let code = self.code;
        let margin = " ".repeat(self.excerpt.as_ref().map_or(1, |at| at.line.to_string().len()));
        let mut pieces = vec![
            (DrawingPart::Level, format!("{level}[{code}]")),
            (Message, format!(": {}", printable_line(&self.message))),
            (Gutter, format!("\n{margin}-->")),
            (Plain, format!(" {}", printable_line(&self.file))),
        ];
        if let Some(Excerpt { line, column, text, mark_offset, mark_width }) = &self.excerpt {
            pieces.extend([
                (Plain, format!(":{line}:{column}")),
                (Gutter, format!("\n{margin} |\n{line} |")),
                (Plain, format!(" {text}")),
                (Gutter, format!("\n{margin} |")),
                (DrawingPart::Level, " ".repeat(mark_offset + 1) + &"^".repeat(*mark_width)),
            ]);
        }
        let mut footer =
            |text: String| pieces.extend([(Gutter, format!("\n{margin} =")), (Plain, text)]);
        footer(format!(" help: {}", printable_line(&self.help)));
        if self.level == Level::StrictError {
            footer(format!(" note: `lenient`, or `allow = [\"{code}\"]`, lets this pass"));
        }
        pieces
    }
}

impl fmt::Display for Diagnostic {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.draw().iter().try_for_each(|(_, text)| f.write_str(text))
    }
}
