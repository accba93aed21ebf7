//! Telling text from binary by the bytes, and giving a media type that agrees with them.

use super::media_types;
use crate::data::{Contents, Resource, ResourceData};

pub(crate) fn resource(path: String, bytes: Vec<u8>, has_executable_bit: bool) -> Resource {
    let is_executable = has_executable_bit || bytes.starts_with(b"#!");
    let extension = extension(&path).to_ascii_lowercase();
    let signature = signature(&bytes);
    let text = if signature.is_some() || memchr::memchr(0, &bytes).is_some() {
        Err(bytes)
    } else {
        String::from_utf8(bytes).map_err(|error| error.into_bytes())
    };
    let (media_type, contents) = match text {
        Ok(text) => (media_types::of_text(&extension), Contents::Text(text.into())),
        Err(bytes) => (
            signature.unwrap_or_else(|| media_types::of_binary(&extension)),
            Contents::Binary(bytes.into()),
        ),
    };
    Resource(ResourceData { path: path.into(), media_type, is_executable, contents })
}

/// What follows the last dot of the file's name, or nothing.
fn extension(path: &str) -> &str {
    path.rsplit_once('.').map(|(_, end)| end).filter(|end| !end.contains('/')).unwrap_or("")
}

/// The formats that models accept. Providers refuse them under a wrong type, whatever their name.
fn signature(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [b'%', b'P', b'D', b'F', b'-', ..] => Some("application/pdf"),
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        _ => None,
    }
}
