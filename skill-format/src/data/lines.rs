//! Finding where lines end.

/// The character that ends the lines of `text`: LF, or CR if there is no LF, as some Mac programs
/// still write.
#[inline]
pub fn line_ending(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}
