//! Detecting secret files, which must never be embedded or shown to a model.
//!
//! Some file names are always secret (`names`), and so is a private key under any name (`keys`). A
//! configuration file (`settings`) is secret if it gives a credential a real-looking value
//! (`values`). Prose and code that contain `tokens` are never left out: the author gets a warning.

mod keys;
mod names;
mod settings;
mod tokens;
mod values;

pub(crate) use names::is_secret_name;
pub(crate) use tokens::{find_tokens, mask_tokens};

use crate::data::Resource;
use names::{Name, Role};

/// A larger file is assumed to be data, and is not scanned for keys or credentials.
const MAX_SCANNED_BYTES: usize = 1 << 20;

/// Whether the contents of `file` make it a secret, if it is called `name`.
pub(crate) fn holds_secret(name: &str, file: &Resource) -> bool {
    let (name, bytes) = (Name::new(name), file.bytes());
    if name.extension() == "key" && !keys::is_other_key_file(bytes) {
        return true;
    }
    if bytes.len() > MAX_SCANNED_BYTES {
        return false;
    }
    let role = name.role();
    match file.text() {
        Some(text) => text_holds_secret(&name, role, text),
        None if keys::is_binary_key(bytes) => true,
        None if role == Role::Document => false,
        None if role == Role::Unknown && is_clearly_binary(bytes) => false,
        // Removing the NULs turns the keys and tokens in UTF-16 into ASCII, as in other encodings.
        None => text_holds_secret(&name, role, &String::from_utf8_lossy(bytes).replace('\0', "")),
    }
}

/// Whether `bytes` are clearly not text in any encoding, and contain no PEM key. Decoding fonts and
/// the like would dominate the load time.
fn is_clearly_binary(bytes: &[u8]) -> bool {
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    !is_utf16
        && bytes.iter().take(256).any(|byte| matches!(byte, 1..=8))
        && memchr::memmem::find(bytes, b"PRIVATE KEY").is_none()
}

fn text_holds_secret(name: &Name, role: Role, text: &str) -> bool {
    let text = text
        .trim_start_matches(|c: char| matches!(c, '\u{feff}' | '\u{fffd}') || c.is_whitespace());
    if keys::complete_pem_keys(text).next().is_some() {
        return true;
    }
    let is_script = text.starts_with("#!");
    match role {
        Role::Document => false,
        _ if keys::starts_as_key(text) || settings::is_bare_credential(name.stem(), text) => true,
        Role::Unknown => false,
        Role::Settings(strictness) => !is_script && settings::has_credential(text, strictness),
    }
}
