//! Private keys, in the forms that OpenSSL, OpenSSH, PuTTY and GnuPG write.

use std::ops::Range;

use super::values::has_placeholder;

/// The shortest real key, Ed25519, has 64 characters of Base64.
const MIN_KEY_CHARACTERS: usize = 60;

/// The range of the Base64 body of each complete PEM private key, even in a string or indented.
pub(super) fn complete_pem_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Every PEM header and footer of a private key contains this text, and little else does.
    let marks = memchr::memmem::find_iter(text.as_bytes(), "PRIVATE KEY");
    marks.filter_map(move |mark| {
        let rest = text[mark..].strip_prefix("PRIVATE KEY")?;
        let rest = rest.strip_prefix(" BLOCK").unwrap_or(rest).strip_prefix("-----")?;
        let (body, after) = rest.split_once("-----")?;
        let start = text.len() - rest.len();
        (after.starts_with("END ") && is_key_body(body)).then_some(start..start + body.len())
    })
}

fn is_key_body(body: &str) -> bool {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/');
    let lines = body.split(|c| !is_base64(c)).filter(|run| run.len() >= 16);
    let is_shortened = body.contains("...") || body.contains('…');
    let is_varied = |line: &&str| line.bytes().any(|byte| byte != line.as_bytes()[1]);
    !is_shortened && lines.filter(is_varied).map(str::len).sum::<usize>() >= MIN_KEY_CHARACTERS
}

/// Whether `text` starts like a private key, even a damaged or truncated one.
pub(super) fn starts_as_key(text: &str) -> bool {
    let (header, rest) = text.split_once(['\r', '\n', '\\']).unwrap_or((text, ""));
    let is_header = header.starts_with("-----BEGIN ") && header.contains("PRIVATE KEY");
    let body = rest.split("-----").next().unwrap_or(rest).trim();
    text.starts_with("PuTTY-User-Key-File-") || (is_header && !has_placeholder(body))
}

/// Whether `bytes` are a private key in DER: PKCS #1, #8 or #12, or SEC 1.
pub(super) fn is_binary_key(bytes: &[u8]) -> bool {
    let (length, fields) = match bytes {
        [0x30, 0x82, high, low, fields @ ..] => (u16::from_be_bytes([*high, *low]), fields),
        [0x30, 0x81, length, fields @ ..] | [0x30, length, fields @ ..] => {
            ((*length).into(), fields)
        }
        _ => return false,
    };
    // These formats start with a small version number. Certificates and public keys do not.
    usize::from(length) == fields.len() && matches!(fields, [0x02, 0x01, 0 | 1 | 3, ..])
}

/// Whether a `.key` file is a Keynote presentation, which is a ZIP archive, or a public key.
pub(super) fn is_other_key_file(bytes: &[u8]) -> bool {
    let is_public = |text: &str| {
        let first = text.lines().next().unwrap_or(text);
        first.starts_with("ssh-")
            || (first.starts_with("-----BEGIN ") && first.contains("PUBLIC KEY"))
    };
    bytes.starts_with(b"PK\x03\x04") || std::str::from_utf8(bytes).is_ok_and(is_public)
}
