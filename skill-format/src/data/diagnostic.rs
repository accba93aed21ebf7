//! One fault in a skill.

use std::path::Path;

use super::{Code, Text};

/// A fault in a skill, or advice for its author.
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
    /// How serious it is, under the options.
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

/// How serious a fault is, once `allow`, `deny` and `lenient` are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The skill is rejected.
    Error,
    /// The skill is rejected, but lenient mode would accept it.
    StrictError,
    /// The skill is accepted, with a warning.
    Warning,
    /// The skill is accepted, but this is so likely a mistake that no option silences the warning.
    Mistake,
    /// The skill is accepted, and the caller has silenced the warning.
    Allowed,
}

/// A source line with an underlined part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line as it is shown: a long one is truncated around the underline.
    pub text: Text,
    /// The width before the underline, in terminal cells.
    pub mark_offset: usize,
    /// The width of the underline, in terminal cells.
    pub mark_width: usize,
}

impl Diagnostic {
    /// The stable name of this kind of fault, such as `unknown-field`.
    pub fn code(&self) -> &str {
        self.0.code.as_str()
    }

    /// The same as [`code`](Self::code), as an enum to match on.
    pub fn kind(&self) -> Code {
        self.0.code
    }

    /// Whether this diagnostic rejects the skill. If not, it is a warning.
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
