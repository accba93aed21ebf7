//! `possible-secret`: prose or code that holds what looks like a real token.

use super::{MAX_PER_FILE, Subject};
use crate::data::Code;
use crate::report::fault::Fault;
use crate::report::source::Source;
use crate::secrets::find_tokens;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for file in subject.resources {
        let Some(text) = file.text() else { continue };
        let source = Source::new(text);
        faults.extend(find_tokens(text).take(MAX_PER_FILE).map(|token| {
            let message = "this looks like a real token or key, and it ships with the skill";
            let help = "revoke it, and write a placeholder or read it from the environment";
            // The excerpt masks the token with asterisks.
            Fault::new(Code::PossibleSecret, message, help)
                .at(source.excerpt(token))
                .in_file(file.path())
        }));
    }
    faults
}
