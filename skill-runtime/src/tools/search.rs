//! The `search_resources` tool.

use async_trait::async_trait;
use embed_skill_format::data::line_ending;
use embed_skill_format::data::path::FOLDER_PLACEHOLDERS;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::{Value, json};

use super::target::{Target, relabel};
use super::tool::parse_arguments;
use super::{BoxError, Tool, ToolContext, ToolOutput, pages};
use crate::{Skill, SkillSet};

const MAX_LINES: usize = 50;
/// How much of a long line is shown on each side of the start of its match.
const CONTEXT_BYTES: usize = 150;
/// Matching takes time in proportion to the compiled pattern's size. One `\w` is about 50 kB.
const MAX_COMPILED_BYTES: usize = 8 << 20;

/// The `search_resources(pattern, path)` tool. For a set, it also takes the `skill`.
///
/// It gives up to 50 matching lines from the text files, each with its file, line and page.
#[derive(Clone, Debug)]
pub struct SearchResources {
    target: Target,
    name: String,
    description: String,
}

impl Skill {
    /// The tool with which a model finds lines in this skill's files.
    pub fn search_tool(&self) -> SearchResources {
        SearchResources::new(Target::One(self.clone()))
    }
}

impl SkillSet {
    /// The tool with which a model finds lines in the files of these skills.
    pub fn search_tool(&self) -> SearchResources {
        SearchResources::new(Target::Set(self.clone()))
    }
}

impl SearchResources {
    fn new(target: Target) -> Self {
        let description = "Finds lines in a skill's files. \
            Use it when you do not know which file or page to read.";
        Self { target, name: "search_resources".into(), description: description.into() }
    }

    relabel!();
}

#[derive(Deserialize)]
struct Arguments {
    skill: Option<String>,
    pattern: String,
    path: Option<String>,
}

#[async_trait]
impl Tool for SearchResources {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn schema(&self) -> Value {
        let properties = json!({
            "pattern": {
                "type": "string",
                "description": "A regular expression. Case is ignored.",
            },
            "path": { "type": "string", "description": "Only search paths that start with this." },
        });
        self.target.schema(properties, "pattern")
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        let Arguments { skill, pattern, path } = parse_arguments(arguments)?;
        let skill = self.target.resolve(skill.as_deref(), &context)?;
        let mut builder = RegexBuilder::new(&pattern);
        let regex = builder.case_insensitive(true).size_limit(MAX_COMPILED_BYTES).build()?;

        let mut prefix = path.unwrap_or_default();
        if FOLDER_PLACEHOLDERS.contains(&&*prefix) {
            prefix.clear();
        }
        let prefix = self.target.path_in(skill, &prefix, &context)?;
        let prefix = prefix.trim_start_matches("./");
        let prefix = if prefix == "." { "" } else { prefix };
        let mut files =
            skill.resources().iter().filter(|file| file.path().starts_with(prefix)).peekable();
        files.peek().ok_or_else(|| format!("no file's path starts with {prefix:?}"))?;
        let texts = files.filter_map(|file| Some((file.path(), file.text()?)));
        let mut hits = texts.flat_map(|(path, text)| search(&regex, path, text));

        let mut lines: Vec<String> = hits.by_ref().take(MAX_LINES).collect();
        if lines.is_empty() {
            lines.push("No line matches.".to_owned());
        } else if hits.next().is_some() {
            lines.push(format!(
                "[Only the first {MAX_LINES} lines are shown. Narrow the pattern or the path.]"
            ));
        }
        Ok(lines.join("\n").into())
    }
}

/// One entry for each line that has a match. No match goes across lines.
fn search<'a>(regex: &'a Regex, path: &'a str, text: &'a str) -> impl Iterator<Item = String> {
    let mut next = 0;
    let lines = text.split_inclusive(line_ending(text));
    lines.zip(1..).filter_map(move |(line, number): (&str, usize)| {
        let start = next;
        next += line.len();
        let line = line.trim_end_matches(['\r', '\n']);
        let (hit, end) = (start + regex.find(line)?.start(), start + line.len());

        let shown_start = text.floor_char_boundary(hit.saturating_sub(CONTEXT_BYTES)).max(start);
        let shown_end = text.floor_char_boundary(shown_start + 2 * CONTEXT_BYTES).min(end);
        let [before, after] =
            [shown_start > start, shown_end < end].map(|is_cut| if is_cut { "…" } else { "" });
        let page = match pages::count(text) {
            1 => String::new(),
            _ => format!(" (page {})", pages::number_at(text, hit)),
        };
        Some(format!(
            "{path}:{number}{page}: {before}{}{after}",
            text[shown_start..shown_end].trim_end()
        ))
    })
}
