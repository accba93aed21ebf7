//! Asking clap whether the words of a command line are real. So aliases, global flags and every
//! other setting mean just what they mean to the program.

use std::any::TypeId;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command, value_parser};
use embed_skill_format::suggest::nearest;

use super::shell::Word;

/// A longer line is checked up to here, since each placeholder in it costs a parse.
const MAX_WORDS: usize = 100;

pub(super) struct Judge(Command);

/// What is wrong with one word.
pub(super) struct Mistake {
    pub(super) word: Word,
    pub(super) message: String,
    pub(super) help: String,
    /// It is a word that the command has no place for, which in some blocks may be a remark.
    pub(super) is_extra: bool,
}

impl Judge {
    pub(super) fn new(command: &Command) -> Self {
        Self(defuse(
            command
                .clone()
                .no_binary_name(!command.is_multicall_set())
                .args_override_self(true)
                .ignore_errors(false),
        ))
    }

    /// Whether `text` has the program's name in it. If not, it has no command line to check.
    pub(super) fn is_named_in(&self, text: &str) -> bool {
        text.contains(self.0.get_name())
            || self.0.get_bin_name().is_some_and(|name| text.contains(name))
    }

    /// Whether `word` runs this program, be it by a path.
    pub(super) fn is_program(&self, word: &str) -> bool {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe");
        name == self.0.get_name() || Some(name) == self.0.get_bin_name()
    }

    /// The first mistake in the words that follow the program's name. What is only missing is none.
    pub(super) fn mistake(&mut self, arguments: &[Word]) -> Option<Mistake> {
        let is_filler = |word: &&Word| {
            ["options", "option", "flags", "global options"]
                .contains(&&*word.text.trim_matches(['[', ']', '<', '>', '.']).to_lowercase())
                && word.is_placeholder()
        };
        let mut words: Vec<Word> =
            arguments.iter().filter(|word| !is_filler(word)).take(MAX_WORDS).cloned().collect();
        loop {
            let error =
                self.0.try_get_matches_from_mut(words.iter().map(|word| &word.text)).err()?;
            let context = |kind| error.get(kind).map(texts).unwrap_or_default();
            let first = |kind| context(kind).into_iter().next().unwrap_or_default();
            let (argument, value) =
                (first(ContextKind::InvalidArg), first(ContextKind::InvalidValue));
            let culprit = match error.kind() {
                ErrorKind::InvalidSubcommand => first(ContextKind::InvalidSubcommand),
                ErrorKind::UnknownArgument => argument.clone(),
                ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::TooManyValues => {
                    value
                }
                _ => return None,
            };
            let position = locate(&words, &culprit)?;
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
                    [&culprit, &argument],
                    near,
                    &allowed,
                ));
            }
            // Put something acceptable in the placeholder's place, and look at the rest.
            match error.kind() {
                ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
                    let stand_in = allowed.first().map_or("1", String::as_str);
                    let text = &mut words[position].text;
                    let start = text.rfind(&culprit).filter(|_| culprit != stand_in)?;
                    text.replace_range(start..start + culprit.len(), stand_in);
                }
                ErrorKind::UnknownArgument
                    if !self.reached_by(&words[..position]).has_subcommands() =>
                {
                    drop(words.remove(position))
                }
                _ => return None,
            }
        }
    }

    /// The innermost sub-command that `words` name.
    fn reached_by(&self, words: &[Word]) -> &Command {
        words
            .iter()
            .fold(&self.0, |command, word| command.find_subcommand(&word.text).unwrap_or(command))
    }

    fn explain(
        &self,
        kind: ErrorKind,
        words: &[Word],
        position: usize,
        [culprit, argument]: [&str; 2],
        near: Option<String>,
        allowed: &[String],
    ) -> Mistake {
        let command = self.reached_by(&words[..position]);
        let name = if std::ptr::eq(command, &self.0) {
            self.0.get_name().to_owned()
        } else {
            format!("{} {}", self.0.get_name(), path_to(&self.0, &words[..position]))
        };
        let (mut choices, mut is_extra) = (allowed.to_vec(), false);
        let message = match kind {
            ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::TooManyValues => {
                format!("`{culprit}` is not a value of `{argument}`")
            }
            _ if culprit.starts_with('-') => {
                choices.extend(
                    command
                        .get_arguments()
                        .filter(|arg| !arg.is_hide_set())
                        .filter_map(|arg| Some(format!("--{}", arg.get_long()?))),
                );
                format!("`{name}` has no flag `{culprit}`")
            }
            _ if command.has_subcommands() => {
                choices.extend(
                    command
                        .get_subcommands()
                        .filter(|sub| !sub.is_hide_set())
                        .map(|sub| sub.get_name().to_owned()),
                );
                format!("`{name}` has no sub-command `{culprit}`")
            }
            _ => {
                is_extra = true;
                format!("`{name}` has no place for the argument `{culprit}`")
            }
        };
        let near = nearest(culprit, choices.iter().map(String::as_str))
            .first()
            .map(|near| (*near).to_owned())
            .or(near);
        let help = match near {
            Some(near) => format!("did you mean `{near}`?"),
            None if choices.is_empty() => format!("see `{name} --help`"),
            None => format!("it has `{}`", choices.join("`, `")),
        };
        Mistake { word: words[position].clone(), message, help, is_extra }
    }
}

/// The sub-commands among `words`, with spaces between them.
fn path_to(mut command: &Command, words: &[Word]) -> String {
    let mut names = Vec::new();
    for word in words {
        if let Some(inner) = command.find_subcommand(&word.text) {
            command = inner;
            names.push(inner.get_name());
        }
    }
    names.join(" ")
}

/// Takes out the parsers of values, which may look for files or even create them. Those of lists
/// of allowed values, and of whole numbers, stay.
fn defuse(command: Command) -> Command {
    let whole_numbers = [
        TypeId::of::<u8>(),
        TypeId::of::<u16>(),
        TypeId::of::<u32>(),
        TypeId::of::<u64>(),
        TypeId::of::<usize>(),
        TypeId::of::<i32>(),
        TypeId::of::<i64>(),
    ];
    let defuse_argument = |arg: Arg| {
        let is_checked = !arg.get_possible_values().is_empty()
            || whole_numbers.iter().any(|id| arg.get_value_parser().type_id() == *id);
        if is_checked || !arg.get_action().takes_values() {
            arg
        } else {
            arg.value_parser(value_parser!(std::ffi::OsString))
        }
    };
    command.mut_args(defuse_argument).mut_subcommands(defuse)
}

fn texts(context: &ContextValue) -> Vec<String> {
    match context {
        ContextValue::String(text) => vec![text.clone()],
        ContextValue::Strings(texts) => texts.clone(),
        _ => Vec::new(),
    }
}

/// The word that clap calls `culprit`: all of one, the flag or the value in one, or a letter of `-abc`.
fn locate(words: &[Word], culprit: &str) -> Option<usize> {
    let is_part = |text: &str| text.split(['=', ',']).any(|part| part == culprit);
    let is_in_cluster = |text: &str| {
        let letters = text.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
        letters.is_some_and(|letters| letters.contains(culprit.trim_start_matches('-')))
    };
    let find = |test: &dyn Fn(&str) -> bool| words.iter().rposition(|word| test(&word.text));
    let found =
        find(&|text| text == culprit).or_else(|| find(&is_part)).or_else(|| find(&is_in_cluster));
    found.filter(|_| !culprit.is_empty())
}
