//! Validating a command line with the program's own clap definition, so that aliases, global flags
//! and all other settings behave exactly as they do in the program.

use std::any::TypeId;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgMatches, Command, value_parser};
use embed_skill_format::suggest::nearest;

use super::shell::Word;
use crate::Bundle;
use crate::command::flags::{AGENT, NAME, PATH, values};

/// Only this many words of a line are checked, since each placeholder costs another parse.
const MAX_WORDS: usize = 100;

pub(super) struct Validator {
    command: Command,
    /// It knows the names that clap does not: those of the plug-ins, the skills and the agents.
    bundle: Bundle,
    pub(super) lines_checked: usize,
}

/// What is wrong with one word.
pub(super) struct Mistake {
    pub(super) word: Word,
    pub(super) message: String,
    pub(super) help: String,
    /// The word is an unexpected positional argument, which in some code blocks may just be prose.
    pub(super) is_extra: bool,
}

impl Validator {
    #[inline]
    pub(super) fn new(command: &Command, bundle: &Bundle) -> Self {
        let command = command
            .clone()
            .no_binary_name(!command.is_multicall_set())
            .args_override_self(true)
            .ignore_errors(false);
        Self { command: without_value_parsers(command), bundle: bundle.clone(), lines_checked: 0 }
    }

    /// Whether `text` contains the program's name. If not, it has no command line to check.
    #[inline]
    pub(super) fn is_named_in(&self, text: &str) -> bool {
        text.contains(self.command.get_name())
            || self.command.get_bin_name().is_some_and(|name| text.contains(name))
    }

    /// Whether `word` is this program's name, or a path to the program.
    #[inline]
    pub(super) fn is_program(&self, word: &str) -> bool {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe");
        name == self.command.get_name() || Some(name) == self.command.get_bin_name()
    }

    /// The first mistake in the words after the program's name. Missing arguments are not mistakes.
    #[inline]
    pub(super) fn first_mistake(&mut self, arguments: &[Word]) -> Option<Mistake> {
        self.lines_checked += 1;
        let is_options_placeholder = |word: &&Word| {
            ["options", "option", "flags", "global options"]
                .contains(&&*word.text.trim_matches(['[', ']', '<', '>', '.']).to_lowercase())
                && word.is_placeholder()
        };
        let mut words: Vec<Word> = arguments
            .iter()
            .filter(|word| !is_options_placeholder(word))
            .take(MAX_WORDS)
            .cloned()
            .collect();
        loop {
            let (error, rejected) = match self.parse(&words) {
                Ok(matches) => return self.unknown_name(&words, &matches),
                Err(error) => rejected_text(error)?,
            };
            let position = self.locate(&words, &rejected)?;
            let context = |kind| texts(&error, kind);
            let argument = context(ContextKind::InvalidArg).into_iter().next().unwrap_or_default();
            let allowed = context(ContextKind::ValidValue);
            if !words[position].is_placeholder() {
                let suggestions = [
                    ContextKind::SuggestedSubcommand,
                    ContextKind::SuggestedArg,
                    ContextKind::SuggestedValue,
                ];
                let near = suggestions.into_iter().find_map(|kind| context(kind).pop());
                return Some(self.explain(
                    error.kind(),
                    &words,
                    position,
                    [&rejected, &argument],
                    near,
                    &allowed,
                ));
            }
            // Replace the placeholder with a valid value, or drop it, and parse again.
            match error.kind() {
                ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
                    let substitute = allowed.first().map_or("1", String::as_str);
                    let text = &mut words[position].text;
                    let start = text.rfind(&rejected).filter(|_| rejected != substitute)?;
                    text.replace_range(start..start + rejected.len(), substitute);
                }
                ErrorKind::UnknownArgument
                    if !self.innermost_subcommand(&words[..position]).0.has_subcommands() =>
                {
                    drop(words.remove(position))
                }
                _ => return None,
            }
        }
    }

    #[inline]
    fn parse(&mut self, words: &[Word]) -> Result<ArgMatches, clap::Error> {
        self.command.try_get_matches_from_mut(words.iter().map(|word| &word.text))
    }

    /// The first name that clap has accepted, but that is not a plug-in, a skill or an agent.
    #[inline]
    fn unknown_name(&self, words: &[Word], mut matches: &ArgMatches) -> Option<Mistake> {
        let mut command = &self.command;
        loop {
            let Some((name, inner)) = matches.subcommand() else {
                return unknown_to_bundle(&self.bundle, words, matches);
            };
            if let Some(known) = command.find_subcommand(name) {
                (command, matches) = (known, inner);
                continue;
            }
            // All the words after an external sub-command are its arguments.
            let position =
                words.len().checked_sub(inner.get_raw("").map_or(0, Iterator::count) + 1)?;
            let is_known = words[position].is_placeholder()
                || self.bundle.plugins.iter().any(|plugin| plugin == name);
            return (!is_known).then(|| {
                self.explain(
                    ErrorKind::InvalidSubcommand,
                    words,
                    position,
                    [name, ""],
                    None,
                    &self.bundle.plugins,
                )
            });
        }
    }

    /// The index of the word that clap `rejected`. Of several words that hold that text, it is the
    /// first at which the line fails.
    #[inline]
    fn locate(&mut self, words: &[Word], rejected: &str) -> Option<usize> {
        let candidates = Vec::from_iter((0..words.len()).filter(|&at| holds(&words[at], rejected)));
        let (_, earlier) = candidates.split_last()?;
        let accepted = earlier.partition_point(|&at| {
            self.parse(&words[..=at])
                .err()
                .and_then(rejected_text)
                .is_none_or(|(_, text)| text != rejected)
        });
        Some(candidates[accepted])
    }

    /// The innermost sub-command that `words` name, and the line that runs it: `tool remote add`.
    #[inline]
    fn innermost_subcommand(&self, words: &[Word]) -> (&Command, String) {
        let (mut command, mut name) = (&self.command, self.command.get_name().to_owned());
        for word in words {
            if let Some(inner) = command.find_subcommand(&word.text) {
                command = inner;
                name.extend([" ", inner.get_name()]);
            }
        }
        (command, name)
    }

    #[inline]
    fn explain(
        &self,
        kind: ErrorKind,
        words: &[Word],
        position: usize,
        [rejected, argument]: [&str; 2],
        near: Option<String>,
        allowed: &[String],
    ) -> Mistake {
        let (command, name) = self.innermost_subcommand(&words[..position]);
        let (mut choices, mut is_extra) = (allowed.to_vec(), false);
        let message = match kind {
            ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::TooManyValues => {
                format!("`{rejected}` is not a value of `{argument}`")
            }
            _ if rejected.starts_with('-') => {
                choices.extend(
                    command
                        .get_arguments()
                        .filter(|arg| !arg.is_hide_set())
                        .filter_map(|arg| Some(format!("--{}", arg.get_long()?))),
                );
                format!("`{name}` has no flag `{rejected}`")
            }
            _ if command.has_subcommands() => {
                choices.extend(
                    command
                        .get_subcommands()
                        .filter(|sub| !sub.is_hide_set())
                        .map(|sub| sub.get_name().to_owned()),
                );
                format!("`{name}` has no sub-command `{rejected}`")
            }
            _ => {
                is_extra = true;
                format!("`{name}` has no place for the argument `{rejected}`")
            }
        };
        let near = nearest(rejected, choices.iter().map(String::as_str))
            .first()
            .map(|near| (*near).to_owned())
            .or(near);
        let plugin_hint = match command.is_allow_external_subcommands_set() {
            true if kind == ErrorKind::InvalidSubcommand => {
                " If it is a plug-in, name it in `Bundle::plugins`"
            }
            _ => "",
        };
        let help = match near {
            Some(near) => format!("did you mean `{near}`?"),
            None if choices.is_empty() => format!("see `{name} --help`"),
            None => format!("it has `{}`", choices.join("`, `")),
        };
        let stop = if plugin_hint.is_empty() || help.ends_with('?') { "" } else { "." };
        Mistake {
            word: words[position].clone(),
            message,
            help: help + stop + plugin_hint,
            is_extra,
        }
    }
}

/// The mistake, if `matches` are those of our own sub-command, and name what `bundle` lacks.
#[inline]
fn unknown_to_bundle(bundle: &Bundle, words: &[Word], matches: &ArgMatches) -> Option<Mistake> {
    let (skills, names) = (&bundle.skills, values(matches, NAME));
    let mut problems = Vec::new();
    for name in values(matches, AGENT.id) {
        problems.extend(bundle.check_agent(&name).err().map(|error| (name, error.to_string())));
    }
    // `show PATH` needs no name if there is only one skill.
    let is_path =
        |name: &str| skills.len() == 1 && skills.iter().all(|only| only.has_resource(name));
    for name in names.iter().filter(|name| !is_path(name)) {
        problems.extend(bundle.get(name).err().map(|error| (name.clone(), error.to_string())));
    }
    for path in values(matches, PATH) {
        let error = names.first().and_then(|name| skills.get(name)?.resource(&path).err());
        problems.extend(error.map(|error| (path, error.to_string())));
    }
    problems.into_iter().find_map(|(text, message)| {
        let word =
            words.iter().rfind(|word| holds(word, &text)).filter(|word| !word.is_placeholder())?;
        Some(Mistake {
            word: word.clone(),
            message,
            help: "correct the name".into(),
            is_extra: false,
        })
    })
}

/// `error`, and the piece of text that it rejects. `None` if it is about something that is missing.
#[inline]
fn rejected_text(error: clap::Error) -> Option<(clap::Error, String)> {
    let kind = match error.kind() {
        ErrorKind::InvalidSubcommand => ContextKind::InvalidSubcommand,
        ErrorKind::UnknownArgument => ContextKind::InvalidArg,
        ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::TooManyValues => {
            ContextKind::InvalidValue
        }
        _ => return None,
    };
    let rejected = texts(&error, kind).into_iter().find(|text| !text.is_empty())?;
    Some((error, rejected))
}

/// Removes the value parsers, which may have side effects such as opening or creating files.
/// Parsers for integers and for lists of possible values are kept.
#[inline]
fn without_value_parsers(command: Command) -> Command {
    let whole_numbers = [
        TypeId::of::<u8>(),
        TypeId::of::<u16>(),
        TypeId::of::<u32>(),
        TypeId::of::<u64>(),
        TypeId::of::<usize>(),
        TypeId::of::<i32>(),
        TypeId::of::<i64>(),
    ];
    let without_parser = |arg: Arg| {
        let is_checked = !arg.get_possible_values().is_empty()
            || whole_numbers.iter().any(|id| arg.get_value_parser().type_id() == *id);
        if is_checked || !arg.get_action().takes_values() {
            arg
        } else {
            arg.value_parser(value_parser!(std::ffi::OsString))
        }
    };
    command.mut_args(without_parser).mut_subcommands(without_value_parsers)
}

#[inline]
fn texts(error: &clap::Error, kind: ContextKind) -> Vec<String> {
    match error.get(kind) {
        Some(ContextValue::String(text)) => vec![text.clone()],
        Some(ContextValue::Strings(texts)) => texts.clone(),
        _ => Vec::new(),
    }
}

/// Whether `text` is all of `word`, the flag or a value of `--flag=a,b`, or a part of `-abc`.
#[inline]
fn holds(word: &Word, text: &str) -> bool {
    let letters = word.text.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
    word.text == text
        || word.text.split(['=', ',']).any(|part| part == text)
        || letters.is_some_and(|letters| letters.contains(text.trim_start_matches('-')))
}
