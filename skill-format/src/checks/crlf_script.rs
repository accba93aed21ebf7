//! `crlf-script`: Unix takes the CR at the end of a `#!` line for part of the program's name.

use super::Subject;
use crate::data::Code;
use crate::report::fault::Fault;
use crate::report::source::Source;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for file in subject.resources {
        // `#![` starts a Rust attribute.
        let is_script = |text: &&str| text.starts_with("#!") && !text.starts_with("#![");
        let Some(text) = file.text().filter(is_script) else { continue };
        let Some(end) = text.find(['\r', '\n']).filter(|&end| text[end..].starts_with('\r')) else {
            continue;
        };
        let message = "this `#!` line ends in CR, so the script will not start on Linux or macOS";
        let help = "save it with LF, and set `eol=lf` in .gitattributes";
        let fault = Fault::new(Code::CrlfScript, message, help);
        faults.push(fault.at(Source::new(text).excerpt(0..end)).in_file(file.path()));
    }
    faults
}
