//! Deciding, by its path, whether an entry is part of the skill.

use std::fmt;

use super::secrets::is_secret_name;
use crate::Reader;
use crate::data::{Code, RESERVED_PREFIX};
use crate::report::fault::Fault;

/// The file that marks a folder as a cache (<https://bford.info/cachedir/>).
pub(crate) const CACHE_TAG: &str = "CACHEDIR.TAG";

/// A file or folder that is not part of the skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// The path from the skill's folder.
    pub path: String,
    /// Why it was left out.
    pub reason: Reason,
}

/// Why a file or folder is not part of the skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It matches `exclude`.
    Excluded,
    /// Tools leave it behind: `.git`, `__pycache__`, swap files and the like.
    Litter,
    /// It looks like a key or a login.
    Secret,
    /// It is a link, and `follow_links` is off.
    Link,
    /// It is a link to nothing.
    DanglingLink,
    /// It is a pipe, a socket or a device.
    Special,
    /// No lookup could name it: its name is not UTF-8, or starts with `~`.
    Unnameable,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Excluded => "it is excluded",
            Self::Litter => "it is litter",
            Self::Secret => "it looks like a secret",
            Self::Link => "it is a link",
            Self::DanglingLink => "it is a link to nothing",
            Self::Special => "it is not a regular file",
            Self::Unnameable => "its name is not UTF-8, or starts with `~`",
        })
    }
}

impl LeftOut {
    /// The warning, unless this goes without a word.
    pub(crate) fn warning(&self) -> Option<Fault> {
        let (code, help) = match self.reason {
            Reason::Excluded | Reason::Litter => return None,
            Reason::Secret => (
                Code::SkippedSecret,
                "move it out of the skill; if it is no secret, name it in `include`",
            ),
            Reason::Link => (Code::SkippedLink, "put a copy in its place, or set `follow_links`"),
            Reason::DanglingLink => (Code::SkippedLink, "mend the link, or remove it"),
            Reason::Special => (Code::UnportablePath, "remove it, or name it in `exclude`"),
            Reason::Unnameable => (Code::UnportablePath, "rename it"),
        };
        let message = format!("`{}` was left out, because {}", self.path, self.reason);
        Some(Fault::new(code, message, help).in_file(&self.path))
    }
}

/// What becomes of an entry.
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    Keep,
    Skip(Reason),
    /// It is left out, but `include` names something inside it.
    Search(Reason),
}

impl Reader {
    /// Judges the entry at `path`. `outer` is why the folder around it is left out, if it is.
    pub(crate) fn judge(&self, path: &str, outer: Option<Reason>) -> Verdict {
        let name = file_name(path);
        if self.exclude.matches(path) {
            return Verdict::Skip(Reason::Excluded);
        }
        if name.starts_with(RESERVED_PREFIX) {
            return Verdict::Skip(Reason::Litter);
        }
        let reason = default_skip(name).or(outer);
        match reason.map_or(Verdict::Keep, |reason| self.reconsider(path, reason)) {
            Verdict::Keep if path.starts_with('~') => Verdict::Skip(Reason::Unnameable),
            verdict => verdict,
        }
    }

    /// Lets `include` take back a default skip. A secret has to be named, so that `**` leaks none.
    pub(crate) fn reconsider(&self, path: &str, reason: Reason) -> Verdict {
        let is_included = match reason {
            Reason::Secret => self.include.names(path),
            _ => self.include.matches(path),
        };
        if is_included {
            Verdict::Keep
        } else if self.include.lead_into(path) {
            Verdict::Search(reason)
        } else {
            Verdict::Skip(reason)
        }
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn default_skip(name: &str) -> Option<Reason> {
    // An editor's backup of a secret is a secret, which no wildcard takes back.
    if is_secret_name(name) {
        Some(Reason::Secret)
    } else {
        is_litter(name).then_some(Reason::Litter)
    }
}

fn is_litter(name: &str) -> bool {
    let is_editors = match name.as_bytes() {
        [.., b'~'] | [b'~', b'$', ..] | [b'.', b'#' | b'_', ..] | [b'#', .., b'#'] => true,
        [b'.', b'~', .., b'#'] => true,
        bytes => matches!(bytes, [.., b'.', b's', b'w', b'o' | b'p' | b'n']),
    };
    is_editors
        || matches!(
            name,
            ".git"
                | ".hg"
                | ".svn"
                | ".jj"
                | ".DS_Store"
                | "__MACOSX"
                | "Thumbs.db"
                | "desktop.ini"
                | "__pycache__"
                | "node_modules"
                | ".venv"
        )
}
