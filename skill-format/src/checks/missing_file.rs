//! `missing-file`: the text mentions a file of the skill, outside a link, that does not exist.
//!
//! Most paths in a skill refer to the user's project, so this is a heuristic. It would rather miss
//! a fault than give a false positive.

use std::ops::Range;

use super::mentions::Mention;
use super::siblings::{Target, Unresolved};
use super::{MAX_REPORTED, Page, Subject};
use crate::data::{Code, Resource, SKILL_MD, floor_char_boundary, path};
use crate::report::fault::Fault;
use crate::suggest::Suggester;

/// Words that mark a path on the same line as an example, or as another skill's or project's file.
const EXTERNAL_PATH_WORDS: [&str; 11] = [
    "e.g.",
    "for example",
    "such as",
    " like `",
    " skill ",
    " skill's",
    "-skill ",
    "skill:",
    "your ",
    "exist",
    "optional",
];

/// Words that show the path after them to be an output.
const OUTPUT_WORDS: [&str; 12] = [
    "creat", "generat", "writ", "save", "output", "produc", "add ", "record", " -o ", "--out",
    "> ", "touch ",
];

/// Words that show the path after them to be an input, whatever came before.
const INPUT_WORDS: [&str; 10] =
    ["see ", "read ", "refer ", "consult ", "load ", "follow ", "run ", "python", "bash ", "node "];

/// Files that most projects have, named in capitals. A skill may have its own page of that name in
/// lower case, so a difference in case is not reported.
const COMMON_PROJECT_FILES: [&str; 8] = [
    "agents.md",
    "changelog.md",
    "claude.md",
    "contributing.md",
    "gemini.md",
    "readme.md",
    "security.md",
    "skill.md",
];

const REFERENCE_FOLDERS: [&str; 2] = ["references", "reference"];

/// How much of a line, on each side of a path, is searched for those words.
const CONTEXT_BYTES: usize = 160;

pub(super) struct Mentions<'a> {
    resources: &'a [Resource],
    /// Each file's name in lower case, with its path. Sorted.
    by_name: Vec<(String, &'a str)>,
    /// The missing paths, each with its fault and the text of its line. Those are `None` if a
    /// mention suggests that it is a false positive.
    missing: Vec<(String, Option<(Fault, String)>)>,
}

impl<'a> Mentions<'a> {
    pub(super) fn new(resources: &'a [Resource]) -> Self {
        let mut by_name: Vec<_> =
            resources.iter().map(|file| (lower_case_name(file.path()), file.path())).collect();
        crate::sort_by(&mut by_name, &Ord::cmp);
        Self { resources, by_name, missing: Vec::new() }
    }

    pub(super) fn visit(&mut self, page: &Page<'_>, Mention { span, is_anchored }: &Mention) {
        let text = page.markdown();
        let written = text[span.clone()].trim_start_matches("./");
        let is_in_own_folder = *is_anchored || self.is_own_folder(page, written);
        if written.contains("..") || self.missing.len() == MAX_REPORTED {
            return;
        }
        let (name, mut differs_in_case) = (lower_case_name(written), false);
        let first = self.by_name.partition_point(|(found, _)| *found < name);
        for (_, found) in
            self.by_name[first..].iter().take_while(|(found, _)| *found == name).take(MAX_REPORTED)
        {
            let start = floor_char_boundary(found, found.len().saturating_sub(written.len()));
            if start == 0 || (!is_anchored && found[..start].ends_with('/')) {
                if &found[start..] == written {
                    return;
                }
                differs_in_case |= found[start..].eq_ignore_ascii_case(written)
                    && (page.path == SKILL_MD || is_in_own_folder)
                    && !COMMON_PROJECT_FILES.contains(&name.as_str());
            }
        }
        if !(is_in_own_folder || differs_in_case) || path::holds(self.resources, written) {
            return;
        }

        let (before, after) = context(text, span);
        // Other pages often discuss files in general, so they must tell the agent to read the file.
        let is_passing_mention =
            page.path != SKILL_MD && !INPUT_WORDS.iter().any(|word| before.contains(word));
        let is_doubtful = is_output_path(&before)
            || !(*is_anchored || differs_in_case)
                && (is_passing_mention || is_external_path(&before, written, &after));
        match self.missing.iter_mut().find(|(path, _)| path == written) {
            Some((_, fault)) if is_doubtful && !differs_in_case => *fault = None,
            Some(_) => {}
            None => {
                let message = format!("the skill has no `{written}`");
                let fault = page.place(Fault::new(Code::MissingFile, message, ""), span);
                self.missing
                    .push((written.to_owned(), (!is_doubtful).then_some((fault, before + &after))));
            }
        }
    }

    /// Whether `written` starts with a folder that is probably the skill's and not a project's.
    fn is_own_folder(&self, page: &Page<'_>, written: &str) -> bool {
        match written.split_once('/') {
            Some(("references", _)) if page.path == SKILL_MD => true,
            Some((folder, _)) if REFERENCE_FOLDERS.contains(&folder) => {
                path::holds(self.resources, folder)
            }
            Some((folder @ ("scripts" | "assets" | "resources" | "rules" | "templates"), _)) => {
                page.path == SKILL_MD && path::holds(self.resources, folder)
            }
            _ => false,
        }
    }

    /// The missing files. A sibling skill may turn out to have one.
    pub(super) fn finish(self, subject: &Subject<'_>) -> Vec<Unresolved> {
        let (mut links, mut suggester) = (Vec::new(), Suggester::default());
        for (path, found) in self.missing {
            let Some((fault, line)) = found.filter(|_| !is_made_by_a_script(self.resources, &path))
            else {
                continue;
            };
            let help = subject.help_for_missing(&path, &mut suggester);
            let help = help.unwrap_or_else(|| "add the file, or correct its name".into());
            links.push(Unresolved {
                target: Target::Missing { path, line },
                fault: fault.with_help(help),
            });
        }
        links
    }
}

/// False if `page` cannot name a missing file, which is much cheaper to see than to scan it.
///
/// Outside SKILL.md, only a path in a folder of references, after a placeholder or after `../` is
/// reported.
pub(super) fn may_apply_to(page: &Page<'_>) -> bool {
    let text = page.markdown();
    page.path == SKILL_MD
        || text.match_indices('/').any(|(slash, _)| {
            let before = text[..slash].trim_end_matches('"');
            REFERENCE_FOLDERS
                .iter()
                .chain(&path::FOLDER_PLACEHOLDERS)
                .chain(&[".."])
                .any(|end| before.ends_with(end))
        })
}

fn lower_case_name(path: &str) -> String {
    path::file_name(path).to_ascii_lowercase()
}

/// The text before and after `span` on its line, in lower case. If the path starts a line, the
/// previous line is used as the text before it.
fn context(text: &str, span: &Range<usize>) -> (String, String) {
    let before =
        &text[floor_char_boundary(text, span.start.saturating_sub(CONTEXT_BYTES))..span.start];
    let before = before.trim_end_matches(['`', ' ']);
    let before = before.strip_suffix('\n').unwrap_or(before);
    let before = before.strip_suffix('\r').unwrap_or(before).rsplit(['\r', '\n']).next();
    let after = &text[span.end..floor_char_boundary(text, span.end + CONTEXT_BYTES)];
    let after = after.split(['\r', '\n']).next();
    let lower = |part: Option<&str>| part.unwrap_or_default().to_ascii_lowercase();
    (lower(before) + " ", lower(after))
}

fn is_output_path(before: &str) -> bool {
    // A `>` at the start of a line is a quotation.
    let before = before.trim_start_matches(['>', ' ']).replace("-> ", "");
    let last = |words: &[&str]| words.iter().filter_map(|word| before.rfind(word)).max();
    last(&OUTPUT_WORDS) > last(&INPUT_WORDS)
}

fn is_external_path(before: &str, path: &str, after: &str) -> bool {
    let line = [before, after].concat().replace("this skill", "");
    let has_line_number = matches!(after.as_bytes(), [b':', b'0'..=b'9', ..]);
    has_line_number
        || before.ends_with("'s ") && !before.ends_with("this skill's ")
        || before.ends_with(" its ") && before.contains('`')
        || path.contains("name.")
        || EXTERNAL_PATH_WORDS.iter().any(|words| line.contains(words))
}

/// Whether `path` is not a script and a script mentions its name, and so may generate it.
fn is_made_by_a_script(resources: &[Resource], path: &str) -> bool {
    let name = path::file_name(path);
    let is_script =
        |path: &str| [".py", ".sh", ".js", ".mjs", ".ts"].iter().any(|end| path.ends_with(end));
    !is_script(path)
        && resources
            .iter()
            .filter(|file| is_script(file.path()))
            .any(|script| memchr::memmem::find(script.bytes(), name.as_bytes()).is_some())
}
