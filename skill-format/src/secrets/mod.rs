//! Detecting secret files, which must never be embedded or shown to a model.
//!
//! Some file names are always secret (`names`), and so is a private key under any name (`keys`). A
//! configuration file (`settings`) is secret if it gives a credential a real-looking value
//! (`values`), and any data file if it holds a known service's token (`tokens`). Prose and code are
//! never left out for a token: the author gets an error.

mod keys;
mod names;
mod settings;
mod tokens;
mod values;

pub(crate) use names::is_secret_name;
pub(crate) use tokens::{find_tokens, mask_tokens};

use std::borrow::Cow;

use crate::data::Resource;
use names::{Name, Role};

/// A larger file is assumed to be data, and is scanned only for known services' tokens.
const MAX_SCANNED_BYTES: usize = 1 << 20;

/// Whether the contents of `file` make it a secret, if it is called `name`.
pub(crate) fn holds_secret(name: &str, file: &Resource) -> bool {
    let (name, bytes) = (Name::new(name), file.bytes());
    (name.extension() == "key" && !keys::is_other_key_file(bytes))
        || (!file.is_text() && keys::is_binary_key(bytes))
        || scannable_text(file).is_some_and(|text| text_holds_secret(&name, &text))
}

/// The text of `file` in any encoding, with enough of it decoded to find keys and tokens.
pub(crate) fn scannable_text(file: &Resource) -> Option<Cow<'_, str>> {
    // Removing the NULs turns the keys and tokens in UTF-16 into ASCII, as in other encodings.
    let decode = || String::from_utf8_lossy(file.bytes()).replace('\0', "").into();
    file.text().map(Cow::Borrowed).or_else(|| (!is_clearly_binary(file.bytes())).then(decode))
}

/// Whether `bytes` are clearly not text in any encoding, and contain no PEM key. Decoding fonts and
/// the like would dominate the load time.
fn is_clearly_binary(bytes: &[u8]) -> bool {
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let has_key = || {
        bytes.len() <= MAX_SCANNED_BYTES && memchr::memmem::find(bytes, b"PRIVATE KEY").is_some()
    };
    bytes.starts_with(b"%PDF")
        || !is_utf16 && bytes.iter().take(256).any(|byte| matches!(byte, 1..=8)) && !has_key()
}

fn text_holds_secret(name: &Name, text: &str) -> bool {
    let text = text
        .trim_start_matches(|c: char| matches!(c, '\u{feff}' | '\u{fffd}') || c.is_whitespace());
    let role = if text.starts_with("#!") { Role::Document } else { name.role() };
    let has_token = || role != Role::Document && tokens::has_known_token(text);
    match role {
        _ if text.len() > MAX_SCANNED_BYTES => has_token(),
        _ if keys::complete_pem_keys(text).next().is_some() || has_token() => true,
        Role::Document => false,
        _ if keys::starts_as_key(text) || settings::is_bare_credential(name.stem(), text) => true,
        _ if settings::is_cookie_jar(text) => true,
        Role::Unknown => false,
        Role::Settings(strictness) => settings::has_credential(text, strictness),
    }
}
