//! Deciding, by its path, whether an entry is part of the skill.

use super::globs::Globs;
use super::left_out::Reason;
use crate::data::RESERVED_PREFIX;
use crate::data::path::file_name;
use crate::secrets::is_secret_name;

/// The options that choose files.
#[derive(Debug)]
pub(crate) struct Filter {
    pub(crate) exclude: Globs,
    pub(crate) include: Globs,
    /// Turns off the default rules, for files that were filtered when the skill was first read.
    pub(crate) keeps_every_file: bool,
}

/// What happens to an entry that the default rules would leave out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Include,
    Skip,
    /// Leave the folder out, but look inside it for what `include` names.
    LookInside,
}

impl Filter {
    /// Why the entry at `path` is left out whatever `include` says.
    pub(crate) fn always_skips(&self, path: &str) -> Option<Reason> {
        if self.exclude.matches(path) {
            Some(Reason::Excluded)
        } else {
            file_name(path).starts_with(RESERVED_PREFIX).then_some(Reason::Litter)
        }
    }

    /// Lets `include` override a default rule. A secret must be named explicitly, so `**` leaks
    /// none.
    pub(crate) fn apply_include(&self, path: &str, reason: Reason) -> Verdict {
        let is_included = match reason {
            _ if self.keeps_every_file => true,
            Reason::Secret => self.include.names(path),
            // `dist/*` ignores the files but not the folder. Including the folder should keep them.
            Reason::Ignored | Reason::Environment | Reason::Evals => self.include.covers(path),
            _ => self.include.matches(path),
        };
        if is_included {
            Verdict::Include
        } else if self.include.could_match_inside(path) {
            Verdict::LookInside
        } else {
            Verdict::Skip
        }
    }
}

/// Why the default rules leave out a file or folder called `name`.
pub(crate) fn skip_by_name(name: &str) -> Option<Reason> {
    // Secrets come first, so that a wildcard cannot include an editor's backup of a secret.
    if is_secret_name(name) {
        Some(Reason::Secret)
    } else {
        is_litter(name).then_some(Reason::Litter)
    }
}

/// Whether `name` comes from an editor, a file manager, version control or a package manager.
pub(crate) fn is_litter(name: &str) -> bool {
    let is_editor_file = match name.as_bytes() {
        [.., b'~'] | [b'~', b'$', ..] | [b'.', b'#' | b'_', ..] | [b'#', .., b'#'] => true,
        [b'.', b'~', .., b'#'] => true,
        bytes => matches!(bytes, [.., b'.', b's', b'w', b'o' | b'p' | b'n']),
    };
    is_editor_file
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
