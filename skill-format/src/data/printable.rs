//! Text that is safe to put on a terminal.

use std::borrow::Cow;

/// Replaces each character that a terminal would obey, rather than show, with a visible one.
///
/// Line feeds and tabs stay. Skills and models are other people's text: pass it through this
/// before you print it. It keeps no state, so a stream can go through it piece by piece.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| stand_in(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| stand_in(c).unwrap_or(c)).collect()
}

/// [`printable`], with line feeds made visible too, for text that must stay on one line.
pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', "␊")
}

/// `json` with the characters escaped that JSON allows but a terminal would obey. It means the same.
pub fn printable_json(json: &str) -> String {
    let mut safe = String::new();
    for c in json.chars() {
        match stand_in(c) {
            Some(_) if c > '~' => safe += &format!("\\u{:04x}", u32::from(c)),
            _ => safe.push(c),
        }
    }
    safe
}

fn stand_in(c: char) -> Option<char> {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\n' | '\t' => None,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(c)),
        // The other controls, and the marks that reorder text.
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            Some(char::REPLACEMENT_CHARACTER)
        }
        _ => None,
    }
}
