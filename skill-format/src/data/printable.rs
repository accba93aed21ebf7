//! Text that is safe to put on a terminal.

use std::borrow::Cow;

/// Replaces each control character that a terminal would act on with a visible character.
///
/// Line feeds and tabs are kept. Text from skills and models is untrusted, so pass it through this
/// function before you print it. It keeps no state, so a stream can go through it in chunks.
#[inline]
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| replacement(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| replacement(c).unwrap_or(c)).collect()
}

/// [`printable`], with line feeds made visible too, for text that must stay on one line.
#[inline]
pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', "␊")
}

/// Escapes the characters that JSON allows but a terminal would act on. The value is unchanged.
#[inline]
pub fn printable_json(json: &str) -> String {
    let mut safe = String::new();
    for c in json.chars() {
        match replacement(c) {
            Some(_) if c > '~' => safe += &format!("\\u{:04x}", u32::from(c)),
            _ => safe.push(c),
        }
    }
    safe
}

fn replacement(c: char) -> Option<char> {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\n' | '\t' => None,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(c)),
        // The other control characters, and the bidirectional formatting characters.
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            Some(char::REPLACEMENT_CHARACTER)
        }
        _ => None,
    }
}
