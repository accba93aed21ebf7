//! Matching paths against `.gitignore` files, under Git's rules.
//!
//! The `ignore` crate would add a regex engine to every cold build. So each line is translated for
//! the glob matcher that `exclude` uses, and a property test compares the result with Git's.

use std::sync::Arc;

use fast_glob::glob_match;

use super::tree::{Entry, Folder, Kind};
use crate::Reader;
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

/// The `.gitignore` files that are in force in a folder, outermost first.
#[derive(Clone, Default)]
pub(crate) struct Ignores {
    /// The path to the folder that other paths start from, with a `/` before each name.
    pub(super) base: String,
    /// Git's index, if the repository is the user's home.
    pub(super) home_index: Option<Arc<Vec<u8>>>,
    files: Vec<Arc<IgnoreFile>>,
}

#[derive(Default)]
struct IgnoreFile {
    /// The length of its folder's path, in the form of [`Ignores::base`].
    prefix: usize,
    wildcards: Vec<Rule>,
    /// The rules without wildcards, sorted by pattern, so that any number of them is cheap.
    literals: Vec<Rule>,
}

struct Rule {
    /// It is matched against `/path` if it starts with `/`, and otherwise against the name alone.
    pattern: String,
    /// The rule's line number. The last matching line wins.
    line: usize,
    is_negated: bool,
    is_for_folders: bool,
}

impl Ignores {
    pub(super) fn in_home(index: Vec<u8>) -> Self {
        Self { home_index: Some(Arc::new(index)), ..Self::default() }
    }

    /// Adds the rules in `bytes`, for what is under `folder`.
    pub(super) fn push(&mut self, folder: &str, bytes: &[u8]) -> Result<(), Fault> {
        let prefix = self.base.len() + if folder.is_empty() { 0 } else { folder.len() + 1 };
        let mut file = IgnoreFile { prefix, ..IgnoreFile::default() };
        let text = String::from_utf8_lossy(bytes);
        let lines = text.trim_start_matches('\u{feff}').split(line_ending(&text));
        for (line, text) in lines.enumerate() {
            file.add(line, text.trim_end_matches('\r'));
        }
        crate::sort_by(&mut file.literals, &|a, b| {
            (&a.pattern, a.is_for_folders).cmp(&(&b.pattern, b.is_for_folders))
        });
        self.files.push(file.into());
        if self.files.iter().map(|file| file.wildcards.len()).sum::<usize>() > MAX_WILDCARD_RULES {
            let message =
                format!("more than {MAX_WILDCARD_RULES} lines of .gitignore have wildcards");
            let help = "remove the lines that match nothing here";
            return Err(Fault::new(Code::LimitExceeded, message, help));
        }
        Ok(())
    }

    /// The same rules, for paths that start from the sub-folder `name`.
    pub(super) fn entering(&self, name: &str) -> Self {
        Self { base: [&self.base, "/", name].concat(), ..self.clone() }
    }

    /// Whether Git would ignore the entry at `path`, given that it does not ignore its folder.
    pub(super) fn matches(&self, path: &str, is_folder: bool) -> bool {
        if self.files.is_empty() {
            return false;
        }
        let (name, path) = (file_name(path), [&self.base, "/", path].concat());
        let mut files = self.files.iter().rev();
        let rule = files.find_map(|file| file.last_match(&path[file.prefix..], name, is_folder));
        rule.is_some_and(|rule| !rule.is_negated)
    }
}

impl Reader {
    /// The contents of the `.gitignore` in `folder`, if there is one and it applies.
    pub(super) fn gitignore_in(&self, folder: &dyn Folder) -> Result<Option<Vec<u8>>, Fault> {
        let is_gitignore = |entry: &Entry| {
            entry.name == GITIGNORE
                && folder
                    .stat(&entry.name, self.follow_links)
                    .is_ok_and(|stat| stat.kind == Kind::File)
        };
        if self.filter.keeps_every_file || !folder.entries().iter().any(is_gitignore) {
            return Ok(None);
        }
        let file =
            folder.open_file(GITIGNORE.as_ref(), self.follow_links).map_err(Fault::unreadable)?;
        check_size(file.stat.size, self.limits.max_skill_md_bytes)?;
        file.into_bytes().map(Some).map_err(Fault::unreadable)
    }
}

pub(super) fn check_size(size: u64, max_bytes: u64) -> Result<(), Fault> {
    if size > max_bytes {
        return Err(Fault::limit("a .gitignore is too large", "max_skill_md_bytes", max_bytes));
    }
    Ok(())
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
        let anchor = if pattern.contains('/') && !pattern.starts_with('/') { "/" } else { "" };
        let rule = Rule { pattern: [anchor, pattern].concat(), line, is_negated, is_for_folders };
        if pattern.contains(['*', '?', '[', '\\']) {
            self.wildcards.push(Rule { pattern: to_glob(&rule.pattern), ..rule });
        } else {
            self.literals.push(rule);
        }
    }

    /// `path` starts with `/`, and ends with `name`.
    fn last_match(&self, path: &str, name: &str, is_folder: bool) -> Option<&Rule> {
        // Most patterns end in a letter, which rules out most names without a call to the matcher.
        let last_byte = name.as_bytes().last().copied().unwrap_or_default();
        let mut last = self.wildcards.iter().rev().find(|rule| match rule.pattern.as_bytes() {
            [.., end @ b'a'..=b'z'] if *end != last_byte => false,
            _ if rule.is_for_folders && !is_folder => false,
            [b'/', ..] => glob_match(&rule.pattern, path),
            _ => glob_match(&rule.pattern, name),
        });
        for key in [(name, false), (path, false), (name, true), (path, true)] {
            if is_folder || !key.1 {
                let end = self
                    .literals
                    .partition_point(|rule| (&*rule.pattern, rule.is_for_folders) <= key);
                let rule = self.literals[..end]
                    .last()
                    .filter(|rule| (&*rule.pattern, rule.is_for_folders) == key);
                last = rule.filter(|rule| last.is_none_or(|last| last.line < rule.line)).or(last);
            }
        }
        last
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
