//! Validating the command lines in a skill against the program's own clap definition.
//!
//! Only tests call this, so every function is `#[inline]`: a release build then compiles none.

mod shell;
mod validator;

use std::fmt;
use std::ops::Range;

use embed_skill_format::data::{Level, floor_char_boundary};
use embed_skill_format::markdown::{self, Piece};
use embed_skill_format::{Fault, Source};

use crate::bundle::Error;
use crate::{Bundle, Code, Diagnostic, Skill, SkillSet};
use shell::Word;
use validator::Validator;

const SHELLS: [&str; 13] = [
    "bash",
    "bat",
    "cmd",
    "fish",
    "ksh",
    "nu",
    "powershell",
    "ps1",
    "pwsh",
    "sh",
    "shell",
    "shellscript",
    "zsh",
];
/// In code blocks in these languages, only a line with a prompt is a command.
const TRANSCRIPTS: [&str; 7] =
    ["console", "plaintext", "shell-session", "shellsession", "terminal", "text", "txt"];
/// Shell keywords and wrapper commands that may come before the program's name.
const COMMAND_PREFIXES: [&str; 16] = [
    "!", "{", "command", "do", "elif", "else", "env", "exec", "if", "nohup", "sudo", "then",
    "time", "until", "while", "xargs",
];
/// If one of these words follows the program's name, the line is prose or a setting.
const PROSE_WORDS: [&str; 14] = [
    "-", "=", "and", "are", "can", "does", "has", "is", "requires", "supports", "uses", "was",
    "will", "—",
];

/// The command lines in a skill that the program would reject.
///
/// `Display` formats them like rustc's errors. So does `Debug`, which a failed test prints.
pub struct CommandError(Vec<Diagnostic>);

impl CommandError {
    /// One diagnostic for each invalid command line, with the code `unknown-command`.
    #[inline]
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the skills do not match the program's commands")?;
        self.0.iter().try_for_each(|diagnostic| write!(f, "\n\n{diagnostic}"))
    }
}

impl fmt::Debug for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for CommandError {}

impl Skill {
    /// [`Bundle::check_commands`] for one skill.
    ///
    /// # Errors
    ///
    /// If any command line is invalid. The error lists them all.
    #[inline]
    pub fn check_commands(&self, command: &clap::Command) -> Result<(), CommandError> {
        Bundle::new(self).check_commands(command)
    }
}

impl SkillSet {
    /// [`Bundle::check_commands`] for these skills.
    ///
    /// # Errors
    ///
    /// If any command line is invalid. The error lists them all.
    #[inline]
    pub fn check_commands(&self, command: &clap::Command) -> Result<(), CommandError> {
        Bundle::new(self).check_commands(command)
    }
}

impl Bundle {
    /// Names the plug-ins that the skills may run, if the program has an `external_subcommand`.
    /// [`check_commands`](Self::check_commands) accepts any arguments after these names, and takes
    /// every other unknown sub-command for a mistake.
    pub fn plugins(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.plugins.extend(names.into_iter().map(Into::into));
        self
    }

    /// Checks that each command line for this program names real sub-commands, flags and values.
    ///
    /// It reads the code spans and the shell blocks of every Markdown file. A fragment that lacks
    /// required arguments is fine, and so are placeholders such as `<file>`. Call it in a test.
    ///
    /// ```
    /// use clap::{Command, arg};
    /// use embed_skill::Skill;
    ///
    /// let tool = Command::new("tool").subcommand(Command::new("sync").arg(arg!(--force)));
    /// let skill = Skill::builder("tool", "Syncs.")
    ///     .instructions("Run `tool sync --froce`.")
    ///     .build()?;
    ///
    /// let error = skill.check_commands(&tool).unwrap_err();
    /// assert_eq!(error.diagnostics()[0].help(), "did you mean `--force`?");
    /// # Ok::<(), embed_skill::LoadError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If any command line is invalid, or if no line runs the program at all. The error lists every
    /// problem. It also reports a [`replace`](Self::replace) that makes a skill invalid.
    #[inline]
    pub fn check_commands(&self, command: &clap::Command) -> Result<(), CommandError> {
        let whole = |message: String, help: &'static str| {
            let label = command.get_name();
            CommandError(vec![
                Fault::new(Code::UnknownCommand, message, help)
                    .into_diagnostic(Level::Error, label),
            ])
        };
        let skills = self.skills().map_err(|error| match error {
            Error::InvalidReplacement(diagnostics) => CommandError(diagnostics),
            other => whole(other.to_string(), "correct the name in `installs`"),
        })?;
        let (mut validator, mut diagnostics) = (Validator::new(command, self), Vec::new());
        for skill in &skills {
            for file in skill.resources().iter().filter(|file| file.is_markdown()) {
                for fault in check_file(file.text().unwrap_or_default(), &mut validator) {
                    let fault = fault.in_file(file.path());
                    diagnostics.push(fault.into_diagnostic(Level::Error, skill.0.folder_label()));
                }
            }
        }
        if validator.lines_checked == 0 {
            let message = format!("no command line in the skills runs `{}`", command.get_name());
            return Err(whole(
                message,
                "give the clap command the name that users type, with `name` or `bin_name`",
            ));
        }
        if diagnostics.is_empty() { Ok(()) } else { Err(CommandError(diagnostics)) }
    }
}

/// A code span, or a block that may hold commands.
struct Snippet<'a> {
    /// `None` for a code span.
    language: Option<&'a str>,
    start: usize,
    lines: Vec<Range<usize>>,
}

#[inline]
fn check_file(text: &str, validator: &mut Validator) -> Vec<Fault> {
    if !validator.is_named_in(text) {
        return Vec::new();
    }
    let mut snippets: Vec<Snippet<'_>> = Vec::new();
    markdown::scan(text, &mut |piece| match (piece, snippets.last_mut()) {
        (Piece::CodeLine { block, text, .. }, Some(open))
            if open.start == block && open.language.is_some() =>
        {
            open.lines.push(text)
        }
        (Piece::CodeLine { language, block, text }, _) => {
            snippets.push(Snippet { language: Some(language), start: block, lines: vec![text] })
        }
        (Piece::CodeSpan(span), _) => {
            snippets.push(Snippet { language: None, start: span.start, lines: vec![span] })
        }
        _ => {}
    });
    let (source, mut faults) = (Source::new(text), Vec::new());
    for snippet in &snippets {
        let Some((script, may_hold_prose)) = snippet.script(text) else { continue };
        if !validator.is_named_in(&script) {
            continue;
        }
        for words in shell::commands(&script) {
            let Some(arguments) = arguments(&words, validator) else { continue };
            let Some(mistake) = validator.first_mistake(arguments) else { continue };
            let span = mistake.word.span;
            // Lists of commands often describe each one after a gap of two or more spaces.
            let follows_gap = script[..floor_char_boundary(&script, span.start)].ends_with("  ")
                && !mistake.word.text.starts_with('-');
            if !(may_hold_prose && (mistake.is_extra || follows_gap)) {
                let excerpt = source.excerpt(snippet.start + span.start..snippet.start + span.end);
                faults.push(
                    Fault::new(Code::UnknownCommand, mistake.message, mistake.help).at(excerpt),
                );
            }
        }
    }
    faults
}

impl Snippet<'_> {
    /// The snippet as a shell script, and whether it may still contain prose. Prompts and output
    /// become spaces, so that offsets from `start` stay valid. `None` for other languages.
    #[inline]
    fn script(&self, text: &str) -> Option<(String, bool)> {
        let language =
            self.language.map(|word| word.split([',', '{']).next().unwrap_or(word).to_lowercase());
        let is_one_of =
            |names: &[&str]| language.as_deref().is_some_and(|language| names.contains(&language));
        let is_unlabelled = is_one_of(&[""]);
        if language.is_some() && !is_unlabelled && !is_one_of(&SHELLS) && !is_one_of(&TRANSCRIPTS) {
            return None;
        }
        let has_prompts = is_one_of(&TRANSCRIPTS)
            || self.lines.iter().any(|line| after_prompt(&text[line.clone()]).is_some());
        let (mut script, mut is_continued) = (String::new(), false);
        for range in &self.lines {
            let line = &text[range.clone()];
            let command = match after_prompt(line) {
                _ if is_continued => line.strip_prefix("> ").unwrap_or(line),
                Some(command) => command,
                // In a transcript, a line without a prompt is output.
                None if has_prompts => "",
                None => line,
            };
            is_continued =
                command.trim_end().ends_with(['\\', '|']) || command.trim_end().ends_with("&&");
            script +=
                &" ".repeat((range.end - command.len() - self.start).saturating_sub(script.len()));
            // A code span that wraps over several lines is still one command line.
            script += &command.replace(['\r', '\n'], " ");
            script.push('\n');
        }
        Some((script, is_unlabelled && !has_prompts))
    }
}

/// What follows `$ `, `% `, `me@host:~$ ` or `PS> `.
#[inline]
fn after_prompt(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let (prompt, rest) = line.strip_prefix("PS ").unwrap_or(line).split_once(' ')?;
    let is_bare = matches!(prompt, "$" | "%" | "❯" | "PS>");
    let is_long = (prompt.contains(['@', ':']) || prompt.starts_with(['~', '(']))
        && prompt.ends_with(['$', '>', '#'])
        && !prompt.contains('<');
    (is_bare || is_long).then_some(rest)
}

/// The words after the program's name, if `words` run the program.
#[inline]
fn arguments<'a>(words: &'a [Word], validator: &Validator) -> Option<&'a [Word]> {
    let is_assignment = |word: &str| {
        word.split_once('=')
            .is_some_and(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    let is_prefix = |(position, word): &(usize, &Word)| {
        COMMAND_PREFIXES.contains(&&*word.text)
            || is_assignment(&word.text)
            || (*position > 0 && word.text.starts_with('-'))
    };
    let (position, program) = words.iter().enumerate().find(|entry| !is_prefix(entry))?;
    let arguments = &words[position + 1..];
    let is_version = |word: &str| {
        word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()) && word.contains('.')
    };
    let is_sentence = arguments
        .first()
        .is_some_and(|first| PROSE_WORDS.contains(&&*first.text) || is_version(&first.text));
    (validator.is_program(&program.text) && !is_sentence).then_some(arguments)
}
