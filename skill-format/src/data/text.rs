//! Finding where lines and characters end.

/// The character that ends the lines of `text`: LF, or CR if there is no LF, as some Mac programs
/// still write.
#[inline]
pub fn line_ending(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// The last character boundary of `text` that is not after `index`. The standard library has this
/// function only since Rust 1.91.
#[inline]
pub fn floor_char_boundary(text: &str, index: usize) -> usize {
    let mut index = index.min(text.len());
    while !text.is_char_boundary(index) {
        index -= 1;
    }
    index
}
