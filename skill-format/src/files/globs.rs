//! The patterns of `exclude` and `include`, read much as in a `.gitignore`.

use fast_glob::glob_match;

use crate::data::Code;
use crate::data::path::file_name;
use crate::report::fault::{Fault, join};

/// Globs matched against whole relative paths. Matching a folder covers everything in it.
#[derive(Debug)]
pub(crate) struct Globs(Vec<String>);

impl Globs {
    pub(crate) fn new(patterns: &[String]) -> Result<Self, Fault> {
        patterns.iter().map(|pattern| anchor(pattern)).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| glob_match(pattern, path))
    }

    /// Whether a pattern matches `path` or a folder that holds it.
    pub(crate) fn covers(&self, path: &str) -> bool {
        self.matches(path) || path.match_indices('/').any(|(end, _)| self.matches(&path[..end]))
    }

    /// Whether a pattern matches `folder/path`. False if `folder` is empty.
    pub(crate) fn matches_under(&self, folder: &str, path: &str) -> bool {
        !folder.is_empty() && !self.0.is_empty() && self.matches(&join(folder, path))
    }

    /// Whether `path` matches a pattern whose last segment is more than a bare wildcard.
    pub(crate) fn names(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| {
            file_name(pattern).contains(char::is_alphanumeric) && glob_match(pattern, path)
        })
    }

    /// Whether a pattern explicitly names `folder` as a parent of what it matches.
    pub(crate) fn could_match_inside(&self, folder: &str) -> bool {
        self.0.iter().any(|pattern| {
            let mut prefixes = pattern.match_indices('/').map(|(end, _)| &pattern[..end]);
            prefixes.any(|prefix| !prefix.ends_with('*') && glob_match(prefix, folder))
        })
    }
}

/// Rewrites a pattern to match from the root: one without a `/` matches at any depth.
fn anchor(pattern: &str) -> Result<String, Fault> {
    let invalid = |why: String| {
        let help = "write a path from the skill's folder, such as `evals/**` or `*.log`";
        Fault::new(Code::InvalidOption, format!("invalid glob `{pattern}`: {why}"), help)
    };
    fast_glob::validate(pattern).map_err(|error| invalid(error.to_string()))?;
    if pattern.starts_with('!') {
        return Err(invalid("`!` is not supported".into()));
    }
    let trimmed = pattern.trim_end_matches('/');
    let relative = trimmed.trim_start_matches("./").trim_start_matches('/');
    match relative.strip_suffix("/**").unwrap_or(relative) {
        "" => Err(invalid("it is empty".into())),
        body if trimmed.contains('/') => Ok(body.to_owned()),
        body => Ok(format!("**/{body}")),
    }
}
