//! Tokenising and stemming text for the search index.

use frostem::{Algorithm, Stemmer};

/// Anything longer is data, and not a word.
const MAX_WORD_BYTES: usize = 48;

/// Visits each run of letters and digits. In writing systems without spaces, finding words would
/// need a dictionary, so each character and each pair of adjacent characters is visited instead.
pub(super) fn for_each_word<'a>(text: &'a str, mut visit: impl FnMut(&'a str)) {
    let (mut word_start, mut previous_unspaced) = (None, None);
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let is_unspaced = is_written_without_spaces(c);
        if !is_unspaced && c.is_alphanumeric() {
            word_start = word_start.or(Some(at));
        } else if let Some(start) = word_start.take().filter(|start| at - start <= MAX_WORD_BYTES) {
            visit(&text[start..at]);
        }
        if is_unspaced {
            let end = at + c.len_utf8();
            previous_unspaced.into_iter().chain([at]).for_each(|start| visit(&text[start..end]));
        }
        previous_unspaced = is_unspaced.then_some(at);
    }
}

/// The lower-case stem of `word`, so that `Growing` matches `grows`.
pub(super) fn term_of(word: &str) -> String {
    Stemmer::new(Algorithm::English).stem(&word.to_lowercase()).into_owned()
}

/// Thai, Lao, Burmese, Khmer, kana and Han. Korean has spaces, but joins particles to its words.
fn is_written_without_spaces(c: char) -> bool {
    !c.is_ascii()
        && matches!(c,
            '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
            | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
            | '\u{20000}'..='\u{3ffff}')
}
