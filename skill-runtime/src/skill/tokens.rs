//! Estimating a text's length in tokens.

/// Estimates the tokens in `text`: one per four ASCII characters, and one per other character.
///
/// Tokenizers differ, so this is for budgets and comparisons, and not for bills.
///
/// ```
/// assert_eq!(embed_skill::estimate_tokens("Fills in PDF forms."), 5);
/// ```
#[inline]
pub fn estimate_tokens(text: &str) -> usize {
    let characters = text.chars().count();
    let others = if characters == text.len() {
        0
    } else {
        text.bytes().filter(|byte| *byte >= 0xc0).count()
    };
    (characters - others).div_ceil(4) + others
}
