//! The rules for a skill's name.

use crate::data::Code;
use crate::report::fault::Fault;

#[inline]
pub(super) fn check_safety(name: &str) -> Option<Fault> {
    let is_unsafe = matches!(name, "." | "..")
        || name.contains(|c: char| matches!(c, '/' | '\\') || c.is_control());
    let help = "use lower-case letters, digits and hyphens";
    is_unsafe.then(|| Fault::new(Code::UnsafeName, "this name could not be a folder's", help))
}

#[inline]
pub(super) fn check_format(name: &str) -> Option<Fault> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    if name.split('-').all(is_word) {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let fixed = words.collect::<Vec<_>>().join("-");
    let help = if fixed.split('-').all(is_word) {
        format!("did you mean `{fixed}`?")
    } else {
        "write it like `code-review`".to_owned()
    };
    let message = "a name has only `a` to `z`, digits, and single hyphens between them";
    Some(Fault::new(Code::NameFormat, message, help))
}
