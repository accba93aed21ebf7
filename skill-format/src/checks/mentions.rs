//! Finding what looks like a file's path in prose and in commands.

use std::ops::Range;

use crate::data::path::FOLDER_PLACEHOLDERS;
use crate::markdown::Piece;

/// Longer text is not treated as a path.
const MAX_PATH_BYTES: usize = 200;

/// A relative path with an extension, which is not part of a URL, a glob or a longer path.
pub(super) struct Mention {
    pub(super) span: Range<usize>,
    /// Whether the path follows a placeholder for the skill's folder, such as `{baseDir}`.
    pub(super) is_anchored: bool,
}

/// Calls `visit` with each mention in `piece`, which is a part of `text`.
pub(super) fn find(text: &str, piece: &Piece<'_>, visit: &mut dyn FnMut(Mention)) {
    let piece = match piece {
        Piece::CodeLine { text, language, .. } if is_for_commands(language) => text,
        Piece::CodeSpan(range) | Piece::Prose(range) => range,
        _ => return,
    };
    let bytes = text.as_bytes();
    let mut done = piece.start;
    for dot in memchr::memchr_iter(b'.', &bytes[piece.clone()]).map(|at| piece.start + at) {
        if dot < done || !bytes.get(dot + 1).is_some_and(u8::is_ascii_alphabetic) {
            continue;
        }
        let start = done + text[done..dot].trim_end_matches(is_in_name).len();
        let word =
            dot + bytes[dot..piece.end].iter().take_while(|byte| is_ascii_in_name(**byte)).count();
        done = word;
        let path = text[start..word].trim_end_matches(['.', '-', '_']);
        let end = start + path.len();
        // In Chinese or Japanese, no space comes between a word and the path after it.
        let path = path
            .trim_start_matches(|c: char| c >= '\u{3040}' && !path.starts_with(|c| c < '\u{3040}'));
        let (before, after) = (&text[..start], &text[word..]);

        let is_anchored =
            FOLDER_PLACEHOLDERS.iter().any(|placeholder| match placeholder.strip_prefix('$') {
                Some(name) if !name.starts_with('{') => {
                    before.ends_with('$')
                        && path.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'))
                }
                _ => path.starts_with('/') && before.trim_end_matches('"').ends_with(placeholder),
            });
        let path = match path.split_once('/') {
            Some((_, rest)) if is_anchored => rest,
            _ if path.starts_with('/')
                || before.ends_with(['$', '}', '>', ']', '\\', '@', '~', ':', '%', '#']) =>
            {
                continue;
            }
            _ if before.ends_with('*') && !before.ends_with("**") => continue,
            _ => path,
        };
        let has_extension = path.rsplit_once('.').is_some_and(|(stem, end)| {
            !stem.is_empty() && !stem.ends_with('/') && !end.contains('/')
        });
        // A link's text is skipped, because the link check covers its target.
        let is_link_text = text[end..].trim_start_matches('`').starts_with("](");
        let is_whole = path.len() <= MAX_PATH_BYTES && !after.starts_with(['{', '(', '$']);
        if has_extension && is_whole && !is_link_text {
            visit(Mention { span: end - path.len()..end, is_anchored });
        }
    }
}

/// Whether a code block holds commands. Code in other languages is an example for the user.
fn is_for_commands(language: &str) -> bool {
    matches!(language, "" | "bash" | "sh" | "shell" | "zsh" | "console" | "powershell" | "text")
}

fn is_in_name(c: char) -> bool {
    u8::try_from(c).is_ok_and(is_ascii_in_name)
        || c.is_alphanumeric()
        || matches!(c, '\u{300}'..='\u{36f}')
}

fn is_ascii_in_name(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'.' | b'/' | b'-' | b'_')
}
