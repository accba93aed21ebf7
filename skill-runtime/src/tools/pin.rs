//! The pin keys of activated skills: `skill:NAME`, or `skill:NAME/ARGUMENTS`.
//!
//! The keys are stored in messages. A skill's name never contains a slash.

use std::sync::Arc;

const PREFIX: &str = "skill:";

pub(crate) fn of(name: &str, arguments: Option<&str>) -> Arc<str> {
    match arguments {
        Some(arguments) => format!("{PREFIX}{name}/{arguments}").into(),
        None => format!("{PREFIX}{name}").into(),
    }
}

/// The name and the arguments, if `key` is a skill's.
pub(crate) fn parse(key: &str) -> Option<(&str, Option<&str>)> {
    let rest = key.strip_prefix(PREFIX)?;
    Some(rest.split_once('/').map_or((rest, None), |(name, arguments)| (name, Some(arguments))))
}
