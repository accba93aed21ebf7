//! The result of running a script.

use std::fmt;

/// How a script ended, and what it printed. `Display` is what a model is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptOutput {
    /// How it ended.
    pub exit: ScriptExit,
    /// Its standard output. If there was too much, the last line says how much is left out.
    pub stdout: String,
    /// Its standard error, capped in the same way.
    pub stderr: String,
    /// A hint about a missing dependency, if the script failed for a recognised reason.
    pub hint: Option<String>,
}

/// How a script ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScriptExit {
    /// It exited with this code. Zero is success.
    Code(i32),
    /// A signal ended it.
    Signalled,
    /// It was killed at the time-out.
    TimedOut,
    /// It was killed for printing over 64 MiB more than the output limit.
    Flooded,
}

impl fmt::Display for ScriptOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exit {
            ScriptExit::Code(code) => write!(f, "The script exited with code {code}."),
            ScriptExit::Signalled => f.write_str("The script was ended by a signal."),
            ScriptExit::TimedOut => f.write_str("The script took too long, and was stopped."),
            ScriptExit::Flooded => f.write_str("The script printed too much, and was stopped."),
        }?;
        let streams = [("Standard output", &self.stdout), ("Standard error", &self.stderr)];
        let mut printed = streams.into_iter().filter(|(_, text)| !text.is_empty());
        printed.try_for_each(|(stream, text)| write!(f, "\n{stream}:\n{}", text.trim_end()))?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}
