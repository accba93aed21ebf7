//! The SHA-256 digests by which a receipt recognises its files.

use hmac_sha256::Hash;

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex(&Hash::hash(bytes))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}

/// The digests that `text` would have with LF line endings, and with CRLF. Git converts between the
/// two when it checks out a committed install, and that is not an edit.
pub(crate) fn digests_of_checkouts(text: &str) -> [String; 2] {
    let with_lf = text.replace("\r\n", "\n");
    [digest(with_lf.as_bytes()), digest(with_lf.replace('\n', "\r\n").as_bytes())]
}
