//! `possible-secret`: prose or code that holds what looks like a real token. A known
//! service's token is an error, and a guess is advice.

use super::{MAX_PER_FILE, Subject};
use crate::data::Code;
use crate::data::path::file_name;
use crate::report::fault::Fault;
use crate::report::source::Source;
use crate::secrets::{find_tokens, holds_secret, scannable_text};

pub(crate) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for file in subject.resources {
        let Some(text) = scannable_text(file) else { continue };
        let (source, mut counts) = (Source::new(&text), [0, 0]);
        // A secret file is here only because the author named it in `include`.
        let is_intended =
            subject.filter.include.names(file.path()) && holds_secret(file_name(file.path()), file);
        for (token, is_certain) in find_tokens(&text) {
            // Guesses must not use up the limit, and hide a token that is certain.
            counts[usize::from(is_certain)] += 1;
            if counts[usize::from(is_certain)] <= MAX_PER_FILE {
                let message = "this looks like a real token or key, and it ships with the skill";
                let help = "revoke it, and write a placeholder or read it from the environment";
                // The excerpt masks the token with asterisks.
                let fault =
                    Fault::new(Code::PossibleSecret, message, help).at(source.excerpt(token));
                let is_error = is_certain && !is_intended;
                faults.push(if is_error { fault.strict() } else { fault }.in_file(file.path()));
            }
        }
    }
    faults
}
