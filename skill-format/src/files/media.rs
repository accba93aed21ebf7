//! Telling text from binary by the bytes, and giving a media type that agrees with them.

use crate::data::{Contents, Resource, ResourceData};

pub(crate) fn resource(path: String, bytes: Vec<u8>, has_executable_bit: bool) -> Resource {
    let is_executable = has_executable_bit || bytes.starts_with(b"#!");
    let extension = extension(&path);
    let guess = mime_guess::from_ext(extension).first_raw();
    let signature = signature(&bytes);
    let text = if signature.is_some() || memchr::memchr(0, &bytes).is_some() {
        Err(bytes)
    } else {
        String::from_utf8(bytes).map_err(|error| error.into_bytes())
    };
    let (media_type, contents) = match text {
        Ok(text) => (guess.filter(is_textual).unwrap_or("text/plain"), Contents::Text(text.into())),
        Err(bytes) => {
            let known = signature.or(guess.filter(|guess| !is_textual(guess)));
            (known.unwrap_or("application/octet-stream"), Contents::Binary(bytes.into()))
        }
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

fn is_textual(media_type: &&str) -> bool {
    media_type.starts_with("text/")
        || ["/json", "+json", "/xml", "+xml", "javascript", "yaml", "toml", "sql", "/x-sh"]
            .iter()
            .any(|end| media_type.ends_with(end))
}
