//! Classifying a file as text or binary by its contents, and choosing a matching media type.

use crate::data::{Attributes, Contents, MediaType, Resource, ResourceData};

pub(crate) fn resource(path: String, bytes: Vec<u8>, has_executable_bit: bool) -> Resource {
    let is_executable = has_executable_bit || bytes.starts_with(b"#!");
    let extension = extension(&path).to_ascii_lowercase();
    let true_extension = extension_by_signature(&bytes);
    let text = if true_extension.is_some() || memchr::memchr(0, &bytes).is_some() {
        Err(bytes)
    } else {
        String::from_utf8(bytes).map_err(|error| error.into_bytes())
    };
    let (media_type, contents) = match text {
        Ok(text) => (MediaType::of_text(&extension), Contents::Text(text)),
        Err(bytes) => {
            (MediaType::of_binary(true_extension.unwrap_or(&extension)), Contents::Binary(bytes))
        }
    };
    Resource(ResourceData::Loaded(
        Attributes { media_type, is_executable },
        Box::new((path.into(), contents)),
    ))
}

/// A text resource with an empty path, for text that is not one of the skill's files.
pub(crate) fn text_resource(text: String) -> Resource {
    let attributes = Attributes { media_type: MediaType::of_text(""), is_executable: false };
    Resource(ResourceData::Loaded(attributes, Box::new(("".into(), Contents::Text(text)))))
}

/// The file name's extension, or `""` if it has none.
fn extension(path: &str) -> &str {
    path.rsplit_once('.').map(|(_, end)| end).filter(|end| !end.contains('/')).unwrap_or("")
}

/// Detects the formats that models accept by their magic bytes. Providers reject such a file if its
/// media type is wrong, whatever its name.
fn extension_by_signature(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [b'%', b'P', b'D', b'F', b'-', ..] => Some("pdf"),
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpg"),
        _ => None,
    }
}
