//! `hidden-text`: characters that make a model read something other than what a reviewer sees.

use super::{MAX_PER_FILE, Subject};
use crate::data::{Code, line_ending};
use crate::report::fault::Fault;
use crate::report::source::{Source, is_tag_character, span_of};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for file in subject.resources {
        let Some(text) = file.text().filter(|text| may_hide(text.as_bytes())) else { continue };
        let source = Source::new(text);
        let lines = text.split(line_ending(text));
        for (found, message) in lines.filter_map(first_hidden).take(MAX_PER_FILE) {
            let help = "remove it, or write it as an escape if the file is about such characters";
            let fault = Fault::new(Code::HiddenText, message, help);
            faults.push(fault.at(source.excerpt(span_of(found, text))).in_file(file.path()));
        }
    }
    faults
}

/// A fast scan for the UTF-8 bytes of these characters, so most files skip [`first_hidden`].
fn may_hide(bytes: &[u8]) -> bool {
    memchr::memchr2_iter(0xe2, 0xf3, bytes).any(|at| {
        matches!(bytes[at..], [0xf3, 0xa0, ..] | [_, 0x80, 0xab..=0xae, ..] | [_, 0x81, 0xa7, ..])
    })
}

/// The first character that hides or reorders text in `line`, and the message for it.
fn first_hidden(line: &str) -> Option<(&str, &'static str)> {
    let has_right_to_left = line.contains(is_right_to_left);
    let mut flag_end = 0;
    for (at, c) in line.char_indices() {
        let (this, rest) = line[at..].split_at(c.len_utf8());
        let reorders = match c {
            '\u{1f3f4}' => {
                flag_end = at + this.len() + region_tags(rest);
                false
            }
            _ if is_tag_character(c) && at >= flag_end => {
                return Some((
                    this,
                    "tag characters hide text here: a model reads it, and people do not",
                ));
            }
            '\u{202e}' => !rest.starts_with(is_right_to_left),
            '\u{202b}' | '\u{202d}' | '\u{2067}' => !has_right_to_left,
            _ => false,
        };
        if reorders {
            return Some((
                this,
                "a bidirectional override reorders this text on screen, but not for a model",
            ));
        }
    }
    None
}

/// The byte length of the tag sequence at the start of `text` that turns a black flag emoji into a
/// regional flag, such as Scotland's. Zero if there is none.
fn region_tags(text: &str) -> usize {
    const LONGEST_CODE: usize = 6;
    let is_code = |c: &char| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    let code: usize = text.chars().take(LONGEST_CODE).take_while(is_code).map(char::len_utf8).sum();
    if text[code..].starts_with('\u{e007f}') { code + '\u{e007f}'.len_utf8() } else { 0 }
}

/// Whether `c` is in Hebrew, Arabic or a neighbouring right-to-left Unicode block.
fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}
