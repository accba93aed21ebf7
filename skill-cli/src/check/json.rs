//! The result of `check` as JSON. Its shape is documented, and only ever gains fields.

use embed_skill::{Diagnostic, Report, printable};
use serde_json::{Value, json};

use super::Summary;

pub(super) fn document(reports: &[Report], summary: &Summary) -> String {
    let Summary { skills, failed, errors, warnings, .. } = summary;
    let document = json!({
        "version": 1,
        "skills": Value::from_iter(reports.iter().map(report)),
        "summary": { "skills": skills, "failed": failed, "errors": errors, "warnings": warnings },
    });
    let mut text = String::new();
    // JSON lets through some characters that a terminal obeys.
    for c in format!("{document:#}\n").chars() {
        if c > '~' && !printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}

fn report(report: &Report) -> Value {
    json!({
        "directory": report.directory().to_string_lossy(),
        "passed": report.passed(),
        "diagnostics": Value::from_iter(report.diagnostics().iter().map(diagnostic)),
    })
}

fn diagnostic(diagnostic: &Diagnostic) -> Value {
    json!({
        "level": super::level(diagnostic),
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "help": diagnostic.help(),
        "file": diagnostic.file().to_string_lossy(),
        "line": diagnostic.line(),
        "column": diagnostic.column(),
        "passes_when_lenient": diagnostic.passes_when_lenient(),
    })
}
