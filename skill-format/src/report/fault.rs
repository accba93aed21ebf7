//! Collecting faults, and turning them into diagnostics under the options.

use std::io;

use crate::data::{Class, Code, Diagnostic, DiagnosticData, Excerpt, Level, SKILL_MD, Text};
use crate::secrets::mask_tokens;

/// A problem that was found, before `allow`, `deny` and `lenient` decide its level.
// Boxed to keep `Result`s small.
#[derive(Debug)]
pub struct Fault(Box<Parts>);

#[derive(Debug)]
struct Parts {
    code: Code,
    /// The class of `code`, unless this one fault is more serious.
    class: Class,
    message: Text,
    help: Text,
    /// Relative to the skill's folder. Empty for the folder itself.
    path: Text,
    excerpt: Option<Excerpt>,
    cause: Option<io::Error>,
    is_mistake: bool,
}

impl Fault {
    /// A fault of the skill as a whole.
    pub fn new(code: Code, message: impl Into<Text>, help: impl Into<Text>) -> Self {
        let (message, help) = (message.into(), help.into());
        let (path, excerpt, cause) = ("".into(), None, None);
        Self(Box::new(Parts {
            code,
            class: code.class(),
            message,
            help,
            path,
            excerpt,
            cause,
            is_mistake: false,
        }))
    }

    /// A `limit-exceeded` fault. `what` is a sentence such as "SKILL.md is too large".
    #[inline]
    pub(crate) fn limit(what: &str, option: &str, limit: u64) -> Self {
        let message = format!("{what} (`{option}` is {limit})");
        Self::new(Code::LimitExceeded, message, format!("make it smaller, or raise `{option}`"))
    }

    #[inline]
    pub(crate) fn unreadable(cause: io::Error) -> Self {
        let help = "check its permissions, and that nothing changes it while it is read";
        Self::new(Code::Unreadable, format!("cannot be read: {cause}"), help).caused_by(cause)
    }

    /// The fault for a folder that could not be opened.
    #[inline]
    pub(crate) fn cannot_open(cause: io::Error) -> Self {
        let message = match cause.kind() {
            io::ErrorKind::NotFound => "there is no such folder",
            io::ErrorKind::NotADirectory => "this is not a folder",
            _ => return Self::unreadable(cause),
        };
        let help = "give the path of the folder that holds SKILL.md";
        Self::new(Code::NotADirectory, message, help).caused_by(cause)
    }

    #[inline]
    pub(crate) fn code(&self) -> Code {
        self.0.code
    }

    #[inline]
    pub(crate) fn class(&self) -> Class {
        self.0.class
    }

    /// Makes advice an error, which `lenient` and `allow` turn into a warning.
    #[inline]
    pub(crate) fn strict(mut self) -> Self {
        self.0.class = Class::Strict;
        self.always_shown()
    }

    /// Replaces the code and the message, and keeps the location.
    #[inline]
    pub(crate) fn reworded(mut self, code: Code, message: String) -> Self {
        (self.0.code, self.0.message) = (code, message.into());
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<Text>) -> Self {
        self.0.help = help.into();
        self
    }

    /// Marks the fault as a likely mistake, which is shown even if its code is allowed.
    #[inline]
    pub(crate) fn always_shown(mut self) -> Self {
        self.0.is_mistake = true;
        self
    }

    #[inline]
    fn caused_by(mut self, cause: io::Error) -> Self {
        self.0.cause = Some(cause);
        self
    }

    /// Sets the fault's file. `path` is relative to the skill's folder.
    #[must_use]
    pub fn in_file(mut self, path: impl Into<String>) -> Self {
        self.0.path = path.into().into();
        self
    }

    /// Sets the fault's line. The file is SKILL.md, unless [`in_file`](Self::in_file) follows.
    #[must_use]
    #[inline]
    pub fn at(mut self, excerpt: Excerpt) -> Self {
        self.0.path = SKILL_MD.into();
        self.0.excerpt = Some(excerpt);
        self
    }

    /// The sort key for reading order: SKILL.md first, then by path, line and column.
    #[inline]
    fn position(&self) -> (bool, &str, Option<(usize, usize)>) {
        let Parts { path, excerpt, .. } = &*self.0;
        (path != SKILL_MD, path, excerpt.as_ref().map(|at| (at.line, at.column)))
    }

    /// Like [`into_diagnostic`](Self::into_diagnostic), but shows SKILL.md as `main_file`.
    #[inline]
    pub(crate) fn in_folder(self, level: Level, label: &str, main_file: &str) -> Diagnostic {
        let fault = if self.0.path == SKILL_MD { self.in_file(main_file) } else { self };
        fault.into_diagnostic(level, label)
    }

    /// Converts the fault to a diagnostic. `label` is the name to show for the skill's folder.
    #[inline]
    pub fn into_diagnostic(self, level: Level, label: &str) -> Diagnostic {
        let Parts { code, class: _, message, help, path, excerpt, cause: _, is_mistake } = *self.0;
        let level = match level {
            Level::Warning | Level::Allowed if is_mistake => Level::Mistake,
            level => level,
        };
        // A message may quote the skill's text, and ends up in build logs.
        let [message, help] = [message, help].map(|text| mask_tokens(&text).into_owned().into());
        let file = join(label, &path).into();
        Diagnostic(DiagnosticData { code, level, message, help, file, excerpt })
    }
}

/// Joins two display paths with `/`. Either may be empty.
#[inline]
pub(crate) fn join(folder: &str, name: &str) -> String {
    let bare = folder.is_empty() || name.is_empty() || folder.ends_with('/');
    [folder, if bare { "" } else { "/" }, name].concat()
}

/// The diagnostics of one skill in reading order, and the first I/O error behind them.
///
/// `main_file` is how SKILL.md is spelt in the folder called `label`.
#[inline]
pub(crate) fn into_diagnostics(
    mut faults: Vec<Fault>,
    level_of: &dyn Fn(&Fault) -> Level,
    label: &str,
    main_file: &str,
) -> (Vec<Diagnostic>, Option<io::Error>) {
    crate::sort_by(&mut faults, &|a, b| a.position().cmp(&b.position()));
    let cause = faults.iter_mut().find_map(|fault| fault.0.cause.take());
    let convert = |fault: Fault| {
        let level = level_of(&fault);
        fault.in_folder(level, label, main_file)
    };
    (faults.into_iter().map(convert).collect(), cause)
}
