//! Diagnostics as the workflow commands of GitHub Actions.

use embed_skill::{Diagnostic, printable};

pub(super) fn annotation(diagnostic: &Diagnostic) -> String {
    let file = property(diagnostic.file().to_string_lossy().trim_start_matches("./"));
    let position = match (diagnostic.line(), diagnostic.column()) {
        (Some(line), Some(column)) => format!(",line={line},col={column}"),
        _ => String::new(),
    };
    let message = data(&format!("{}\nhelp: {}", diagnostic.message(), diagnostic.help()));
    format!(
        "::{} file={file}{position},title={}::{message}\n",
        super::level(diagnostic),
        diagnostic.code()
    )
}

/// Escapes a message. Otherwise a line break in a skill's text could inject a workflow command.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
