//! One fault in a skill, and how it is drawn.

use std::fmt;
use std::path::Path;

use super::{Code, Text, printable};

/// A fault in a skill, or a word of advice for its author.
///
/// `Display` draws it as rustc would, with control characters made harmless:
///
/// ```text
/// error[unknown-field]: unknown field `licence`
///  --> skills/demo/SKILL.md:4:1
///   |
/// 4 | licence: MIT
///   | ^^^^^^^
///   = help: did you mean `license`?
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(#[doc(hidden)] pub DiagnosticData);

/// The parts of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiagnosticData {
    /// The kind of fault.
    pub code: Code,
    /// What the options made of it.
    pub level: Level,
    /// What is wrong.
    pub message: Text,
    /// How to fix it.
    pub help: Text,
    /// The file or folder, starting from the path that the caller gave.
    pub file: Text,
    /// Where in the file.
    pub excerpt: Option<Excerpt>,
}

/// What the options made of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It refuses the skill.
    Error,
    /// It refuses the skill, but lenient mode would let it pass.
    StrictError,
    /// It passes.
    Warning,
    /// It passes, and the caller asked not to be told.
    Allowed,
}

/// A source line with a mark under it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line as it is shown: a long one is cut down to the part around the mark.
    pub text: Text,
    /// The terminal cells before the mark.
    pub mark_offset: usize,
    /// The terminal cells under the mark.
    pub mark_width: usize,
}

impl Diagnostic {
    /// The stable name of this kind of fault, such as `unknown-field`.
    pub fn code(&self) -> &str {
        self.0.code.as_str()
    }

    /// Whether this refuses the skill. If not, it is a warning.
    pub fn is_error(&self) -> bool {
        matches!(self.0.level, Level::Error | Level::StrictError)
    }

    /// Whether this is an error that lenient mode would let pass.
    pub fn passes_when_lenient(&self) -> bool {
        self.0.level == Level::StrictError
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to fix it.
    pub fn help(&self) -> &str {
        &self.0.help
    }

    /// The file or folder at fault, starting from the path that you gave.
    pub fn file(&self) -> &Path {
        Path::new(&*self.0.file)
    }

    /// The line in [`file`](Self::file), from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.excerpt.as_ref().map(|excerpt| excerpt.line)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.excerpt.as_ref().map(|excerpt| excerpt.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error() { "error" } else { "warning" };
        write!(f, "{level}{}", self.0)
    }
}

/// The drawing without its first word, which the compiler supplies itself.
impl fmt::Display for DiagnosticData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_line = |text: &str| printable(text).replace('\n', "␊");
        let code = self.code.as_str();
        let digits = self.excerpt.as_ref().map_or(1, |at| at.line.to_string().len());
        let gutter = " ".repeat(digits);

        writeln!(f, "[{code}]: {}", one_line(&self.message))?;
        write!(f, "{gutter}--> {}", one_line(&self.file))?;
        if let Some(Excerpt { line, column, text, mark_offset, mark_width }) = &self.excerpt {
            let mark = " ".repeat(*mark_offset) + &"^".repeat(*mark_width);
            write!(f, ":{line}:{column}\n{gutter} |\n{line} | {text}\n{gutter} | {mark}")?;
        }
        write!(f, "\n{gutter} = help: {}", one_line(&self.help))?;
        if self.level == Level::StrictError {
            write!(f, "\n{gutter} = note: `lenient`, or `allow = [\"{code}\"]`, lets this pass")?;
        }
        Ok(())
    }
}
