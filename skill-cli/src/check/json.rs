//! The result of `check` as JSON. Its shape is documented, and only ever gains fields.

use embed_skill::{Diagnostic, Report, printable_json};
use serde_json::{Value, json};

use super::Summary;

pub(super) fn document(reports: &[Report], summary: &Summary) -> String {
    let Summary { skills, failed, errors, warnings, .. } = summary;
    let document = json!({
        "version": 1,
        "skills": Value::from_iter(reports.iter().map(report)),
        "summary": { "skills": skills, "failed": failed, "errors": errors, "warnings": warnings },
    });
    printable_json(&format!("{document:#}\n"))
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
