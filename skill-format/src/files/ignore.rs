//! The `.gitignore` files inside a skill, under Git's rules.
//!
//! The `ignore` crate would add a regex engine to every cold build. So each line is translated for
//! the glob matcher that `exclude` uses, and a property test compares the result with Git's.

use std::collections::HashMap;

use fast_glob::glob_match;

use crate::data::path::file_name;
use crate::data::{Code, line_ending};
use crate::report::fault::Fault;

pub(super) const GITIGNORE: &str = ".gitignore";

/// The limit on wildcard rules in force at once, because each is tried on every path.
const MAX_WILDCARD_RULES: usize = 2000;

/// No range starts with `!`, `^` or `]`, which would change the meaning of the enclosing brackets.
const NAMED_CLASSES: [(&str, &str); 12] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", " \t"),
    ("[:cntrl:]", "\x01-\x1f\x7f"),
    ("[:digit:]", "0-9"),
    ("[:graph:]", "\"-~!"),
    ("[:lower:]", "a-z"),
    ("[:print:]", " -~"),
    ("[:punct:]", "\"-/!:-@[-`{-~"),
    ("[:space:]", " \t-\r"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9a-fA-F"),
];

/// The `.gitignore` files of the current folder and its ancestors, outermost first.
#[derive(Default)]
pub(super) struct Ignores(Vec<IgnoreFile>);

#[derive(Default)]
struct IgnoreFile {
    /// The length of the path of its folder, with the `/` after it.
    prefix: usize,
    wildcards: Vec<(String, Rule)>,
    /// The rules without wildcards, by their text and by whether they are only for folders.
    literals: HashMap<(String, bool), Rule>,
}

#[derive(Clone, Copy)]
struct Rule {
    /// The rule's line number. The last matching line wins.
    line: usize,
    is_negated: bool,
    is_for_folders: bool,
}

impl Ignores {
    /// Adds the rules in `bytes`, for what is under `folder`.
    pub(super) fn push(&mut self, folder: &str, bytes: &[u8]) -> Result<(), Fault> {
        if bytes.contains(&0) {
            let message =
                "this .gitignore is not UTF-8: it looks like UTF-16, which Git cannot read";
            return Err(Fault::new(Code::NotUtf8, message, "save it as UTF-8"));
        }
        let prefix = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let mut file = IgnoreFile { prefix, ..IgnoreFile::default() };
        let text = String::from_utf8_lossy(bytes);
        let lines = text.trim_start_matches('\u{feff}').split(line_ending(&text));
        for (line, text) in lines.enumerate() {
            file.add(line, text.trim_end_matches('\r'));
        }
        self.0.push(file);
        if self.0.iter().map(|file| file.wildcards.len()).sum::<usize>() > MAX_WILDCARD_RULES {
            let message =
                format!("more than {MAX_WILDCARD_RULES} lines of .gitignore have wildcards");
            return Err(Fault::new(
                Code::LimitExceeded,
                message,
                "remove the lines that match nothing here",
            ));
        }
        Ok(())
    }

    /// Forgets the rules that were added last.
    pub(super) fn pop(&mut self) {
        self.0.pop();
    }

    /// Whether Git would ignore the entry at `path`, given that it does not ignore its folder.
    pub(super) fn matches(&self, path: &str, is_folder: bool) -> bool {
        let rule =
            self.0.iter().rev().find_map(|file| file.last_match(&path[file.prefix..], is_folder));
        rule.is_some_and(|rule| !rule.is_negated)
    }
}

impl IgnoreFile {
    fn add(&mut self, line: usize, text: &str) {
        let text = without_trailing_spaces(text);
        let (is_negated, pattern) =
            text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let (is_for_folders, pattern) =
            pattern.strip_suffix('/').map_or((false, pattern), |rest| (true, rest));
        if text.starts_with('#') || pattern.is_empty() {
            return;
        }
        // A pattern with a `/` is matched against `/path`, and one without against the name alone.
        let anchor = if pattern.contains('/') && !pattern.starts_with('/') { "/" } else { "" };
        let (pattern, rule) =
            ([anchor, pattern].concat(), Rule { line, is_negated, is_for_folders });
        if pattern.contains(['*', '?', '[', '\\']) {
            self.wildcards.push((to_glob(&pattern), rule));
        } else {
            self.literals.insert((pattern, is_for_folders), rule);
        }
    }

    fn last_match(&self, path: &str, is_folder: bool) -> Option<Rule> {
        let (name, path) = (file_name(path), format!("/{path}"));
        let keys = [(name, false), (name, is_folder), (&path, false), (&path, is_folder)];
        let literals = keys.into_iter().filter_map(|(text, is_for_folders)| {
            self.literals.get(&(text.to_owned(), is_for_folders))
        });
        let wildcard = self.wildcards.iter().rev().find(|(glob, rule)| {
            (is_folder || !rule.is_for_folders)
                && glob_match(glob, if glob.starts_with('/') { &path } else { name })
        });
        literals.chain(wildcard.map(|(_, rule)| rule)).max_by_key(|rule| rule.line).copied()
    }
}

/// Trims trailing spaces, except one that is escaped with a backslash.
fn without_trailing_spaces(line: &str) -> &str {
    let trimmed = line.trim_end_matches(' ');
    let backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    &line[..line.len().min(trimmed.len() + backslashes % 2)]
}

/// Escapes what is special to the matcher but not to Git.
fn to_glob(pattern: &str) -> String {
    let pattern = NAMED_CLASSES
        .iter()
        .fold(pattern.to_owned(), |text, (name, range)| text.replace(name, range));
    let mut glob = String::new();
    let mut characters = pattern.chars();
    while let Some(c) = characters.next() {
        match c {
            '\\' => match characters.next() {
                // To the matcher `\n` is a line feed, and to Git it is `n`.
                Some(letter) if letter.is_ascii_alphabetic() => glob.push(letter),
                next => glob.extend(std::iter::once(c).chain(next)),
            },
            '{' | '}' => glob.extend(['\\', c]),
            '!' if glob.is_empty() => glob.push_str("\\!"),
            '*' if glob.ends_with("**") && !glob.ends_with("\\**") => {}
            _ => glob.push(c),
        }
    }
    glob
}
