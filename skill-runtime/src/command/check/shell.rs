//! Splitting shell text, as documentation writes it, into commands and their words.
//!
//! Real shell parsers reject much of what documentation contains, such as `<file>` or an unclosed
//! quote, and give no source positions for what they accept.

use std::ops::Range;

use embed_skill_format::data::floor_char_boundary;

/// Substitutions that are nested deeper than this are read as plain text.
const MAX_NESTING: usize = 16;
/// A placeholder in brackets is no longer than this.
const MAX_PLACEHOLDER_BYTES: usize = 120;

#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    /// The word with its quotes and escapes removed.
    pub(super) text: String,
    pub(super) span: Range<usize>,
    /// Whether the shell would expand part of the word, as in `$name`.
    has_expansion: bool,
}

impl Word {
    /// Whether the reader or the shell is meant to replace the word, as with `<file>` or `$name`.
    #[inline]
    pub(super) fn is_placeholder(&self) -> bool {
        let value = self.text.rsplit('=').next().unwrap_or_default();
        let is_all_caps = value.contains(char::is_uppercase)
            && !value.contains(char::is_lowercase)
            && !value.starts_with('-');
        self.has_expansion
            || is_all_caps
            || self.text.contains(['<', '[', '{', '…', '*', '%', '|'])
            || self.text.contains("...")
            // `--wait/--view` offers a choice of flags.
            || (self.text.starts_with('-') && self.text.contains("/-"))
    }
}

/// The simple commands in `text`, those inside `$(…)` included. Redirections are left out.
#[inline]
pub(super) fn commands(text: &str) -> Vec<Vec<Word>> {
    let mut lexer = Lexer { text, at: 0, commands: Vec::new(), heredoc: None };
    lexer.list(None, 0);
    lexer.commands
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    commands: Vec<Vec<Word>>,
    /// The delimiter of a here-document that starts on the next line.
    heredoc: Option<String>,
}

impl<'a> Lexer<'a> {
    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    /// Reads commands up to `closer`, or to the end.
    #[inline]
    fn list(&mut self, closer: Option<char>, depth: usize) {
        let mut words = Vec::new();
        while let Some(c) = self.rest().chars().next() {
            if let Some(length) = self.continuation() {
                self.at += length;
            } else if Some(c) == closer {
                self.next();
                break;
            } else if c == '#' {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            } else if let Some(length) = self.redirection() {
                self.redirect(length, closer, depth);
            } else if matches!(c, '\n' | ';' | '|' | '&' | '(' | ')')
                || self.rest().starts_with("\\|")
            {
                self.next();
                self.commands.push(std::mem::take(&mut words));
                if c == '\n' {
                    self.skip_heredoc();
                }
            } else if c.is_whitespace() {
                self.next();
            } else {
                let word = self.word(closer, depth);
                words.extend(optional_flags(&word).unwrap_or_else(|| vec![word]));
            }
        }
        self.commands.push(words);
    }

    /// The length of the line continuation here: a `\`, PowerShell's backtick or cmd's `^`.
    #[inline]
    fn continuation(&self) -> Option<usize> {
        let rest = self.rest();
        let after = rest.strip_prefix('\\').or_else(|| {
            rest.strip_prefix(['`', '^']).filter(|_| self.text[..self.at].ends_with(' '))
        })?;
        let next_line = after
            .trim_start_matches([' ', '\r'])
            .strip_prefix('\n')
            .or(after.is_empty().then_some(after))?;
        Some(rest.len() - next_line.len())
    }

    /// The length of the operator, if a redirection starts here.
    #[inline]
    fn redirection(&self) -> Option<usize> {
        let rest = self.rest();
        let operator = rest.strip_prefix(|c: char| c.is_ascii_digit() || c == '&').unwrap_or(rest);
        let after = operator.trim_start_matches(['<', '>']);
        (after.len() < operator.len() && placeholder_length(operator).is_none())
            .then(|| rest.len() - after.trim_start_matches(['&', '-']).len())
    }

    #[inline]
    fn redirect(&mut self, length: usize, closer: Option<char>, depth: usize) {
        let is_heredoc = matches!(&self.rest()[..length], "<<" | "<<-");
        self.at = self.text.len() - self.rest()[length..].trim_start_matches(' ').len();
        let target = self.word(closer, depth);
        if is_heredoc {
            self.heredoc = Some(target.text);
        }
    }

    #[inline]
    fn skip_heredoc(&mut self) {
        let Some(end) = self.heredoc.take() else { return };
        for line in self.rest().split_inclusive('\n') {
            self.at += line.len();
            if line.trim() == end {
                break;
            }
        }
    }

    #[inline]
    fn word(&mut self, closer: Option<char>, depth: usize) -> Word {
        let mut word = Word { span: self.at..self.at, ..Word::default() };
        let mut quote = None;
        while let Some(c) = self.rest().chars().next() {
            let is_bare = quote.is_none();
            if let Some(length) = placeholder_length(self.rest()).filter(|_| is_bare) {
                word.text += &self.rest()[..length];
                self.at += length;
                continue;
            }
            let is_operator = matches!(c, ';' | '|' | '&' | '(' | ')' | '<' | '>')
                || self.rest().starts_with("\\|");
            if is_bare
                && (c.is_whitespace()
                    || is_operator
                    || Some(c) == closer
                    || self.continuation().is_some())
            {
                break;
            }
            self.next();
            match c {
                _ if quote == Some(c) => quote = None,
                _ if quote == Some('\'') => word.text.push(c),
                // An apostrophe inside a word, as in "don't", does not open a quote.
                '\'' if is_bare
                    && word.text.ends_with(char::is_alphabetic)
                    && self.rest().starts_with(char::is_alphabetic) =>
                {
                    word.text.push(c)
                }
                '\'' | '"' if is_bare => quote = Some(c),
                '\\' => word.text.extend(self.next()),
                '`' | '$' => {
                    word.has_expansion = true;
                    word.text.push('$');
                    if depth < MAX_NESTING && (c == '`' || self.rest().starts_with('(')) {
                        self.at += usize::from(c == '$');
                        self.list(Some(if c == '$' { ')' } else { '`' }), depth + 1);
                    }
                }
                _ => word.text.push(c),
            }
        }
        word.span.end = self.at;
        word
    }
}

/// The length of the `<file name>`, `[--flag x]` or `{a|b}` that `text` starts with.
#[inline]
fn placeholder_length(text: &str) -> Option<usize> {
    let (open, close) = [('<', '>'), ('[', ']'), ('{', '}')]
        .into_iter()
        .find(|(open, _)| text.starts_with(*open))?;
    let line = text[..floor_char_boundary(text, MAX_PLACEHOLDER_BYTES)].lines().next()?;
    let mut depth = 0;
    let end = line.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    // `< in > out`, `[ -f x ]` and `{ a; }` are shell syntax, not placeholders.
    let inside = &line[1..end];
    (!inside.is_empty() && inside.trim() == inside && !inside.starts_with('(')).then_some(end + 1)
}

/// The words inside `[--force]`, or the first choice of `[-n N | --all]`, so that optional flags
/// are validated too.
#[inline]
fn optional_flags(word: &Word) -> Option<Vec<Word>> {
    let inside = word
        .text
        .trim_end_matches(['.', '…'])
        .strip_prefix('[')?
        .strip_suffix(']')
        .filter(|inside| inside.starts_with('-'))?;
    let first_choice = commands(inside).into_iter().next()?;
    let offset = word.span.start + 1;
    Some(
        first_choice
            .into_iter()
            .map(|inner| Word { span: offset + inner.span.start..offset + inner.span.end, ..inner })
            .collect(),
    )
}
