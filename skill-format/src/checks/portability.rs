//! `not-portable`: SKILL.md syntax that this crate accepts but some real agent does not.
//!
//! Each case was tried in Claude Code, Codex, Gemini CLI and OpenCode.

use std::ops::Range;

use super::Subject;
use crate::data::{Code, Resource, parse_boolean, path};
use crate::frontmatter::Fields;
use crate::report::fault::Fault;
use crate::report::source::span_of;

const USER_ONLY: &str = "disable-model-invocation";

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let Subject { source, frontmatter, fields, .. } = subject;
    let text = source.text;
    let mut faults = Vec::new();
    let mut report = |span: Range<usize>, message: &'static str, help: &'static str| {
        faults.push(Fault::new(Code::NotPortable, message, help).at(source.excerpt(span)));
    };

    let opening = text.find('-').unwrap_or(0);
    if text.starts_with('\u{feff}') {
        let message = "Codex does not load a SKILL.md that starts with a byte-order mark";
        report(0..0, message, "save it as UTF-8 without BOM");
    }
    if text[..opening].contains('\n') {
        let message = "Claude Code, Codex, Gemini CLI and OpenCode miss frontmatter \
                       that is not on the first line";
        report(opening..opening + 3, message, "remove the blank lines before `---`");
    }
    for fence in [opening, frontmatter.end] {
        if text[fence..].lines().next().is_some_and(|line| !line.is_ascii()) {
            let message = "Gemini CLI misses a fence that has a no-break or wide space after it";
            report(fence..fence + 3, message, "remove what follows `---` on this line");
        }
    }
    if let Some(dashes) = text[frontmatter.clone()].matches("---").next() {
        let message = "Claude Code ends the frontmatter at any `---`, and loses the rest";
        report(span_of(dashes, text), message, "write a dash or a comma in its place");
    }

    let Some(Fields { name_span, description_span, metadata_keys, meta, .. }) = fields else {
        return faults;
    };
    let written = |span: &Range<usize>| text.get(span.clone()).unwrap_or_default();
    if let Some(span) = name_span.as_ref().filter(|span| is_not_text_to_yaml(written(span))) {
        let message =
            "OpenCode skips a skill whose name YAML takes for a number, a date or a boolean";
        report(span.clone(), message, "put the name in quotes");
    }
    let description = written(description_span);
    let unindented = description.lines().skip(1).find(|line| line.starts_with(|c| c != ' '));
    if let Some(line) = unindented.filter(|_| description.starts_with(['"', '\''])) {
        let message = "Claude Code loses a description that goes on in a line that is not indented";
        report(span_of(line, text), message, "indent this line");
    }
    let value_of = |key: &str| meta.iter().find(|(found, _)| found == key).map(|(_, value)| value);
    let line = text[frontmatter.clone()].lines().find(|line| line.starts_with(USER_ONLY));
    // A skill with hooks is written for Claude Code alone.
    if let Some(line) = line.filter(|_| value_of("hooks").is_none()) {
        let is_user_only = value_of(USER_ONLY).and_then(|value| parse_boolean(value)) == Some(true);
        if is_user_only && !is_user_only_in_codex(subject.resources) {
            let message = "Codex, Gemini CLI and OpenCode ignore this field, and offer the skill to the model";
            let help = "for Codex, add `agents/openai.yaml` with `allow_implicit_invocation: false` under `policy:`";
            report(span_of(line, text), message, help);
        }
    }
    for key in metadata_keys {
        if matches!(written(key), USER_ONLY | "user-invocable") {
            let message = "Claude Code ignores this setting under `metadata`";
            report(
                key.clone(),
                message,
                "move it to the top level, and set `dialect = \"claude-code\"`",
            );
        }
    }
    faults
}

fn is_user_only_in_codex(resources: &[Resource]) -> bool {
    let settings = path::find(resources, "agents/openai.yaml").map(|at| resources[at].text());
    let mut lines = settings.ok().flatten().unwrap_or_default().lines();
    lines.any(|line| {
        let setting = line.split('#').next().unwrap_or(line);
        let value = setting.split_once("allow_implicit_invocation").map(|(_, value)| value);
        value.is_some_and(|value| value.to_ascii_lowercase().contains("false"))
    })
}

fn is_not_text_to_yaml(name: &str) -> bool {
    let is_number = name.starts_with(|c: char| c.is_ascii_digit()) && name.parse::<f64>().is_ok();
    let is_date = matches!(name.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _])
        && name.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
    is_number || is_date || matches!(name, "true" | "false")
}
