//! The rules that look at a whole skill, one in each file.

mod agent_path;
mod crlf_script;
mod file_names;
pub(crate) mod folder_name;
mod hidden_skills;
mod hidden_text;
mod lfs_pointer;
mod link_as_text;
mod links;
mod mentions;
mod missing_file;
mod packaging;
mod portability;
pub(crate) mod possible_secret;
pub(crate) mod siblings;

use std::ops::Range;

use self::siblings::Unresolved;
use crate::LeftOut;
use crate::data::Resource;
use crate::files::filter::Filter;
use crate::files::walk::Place;
use crate::frontmatter::Fields;
use crate::markdown::page::{Page, pages};
use crate::markdown::{self, targets};
use crate::report::fault::Fault;
use crate::report::source::Source;
use crate::suggest::Suggester;

/// The maximum number of faults of one kind that are reported for a skill.
const MAX_REPORTED: usize = 100;
/// The maximum number of tokens, or of lines with hidden text, that are reported for a file.
const MAX_PER_FILE: usize = 10;

/// The skill that is being checked.
pub(crate) struct Subject<'a> {
    pub(crate) place: Place<'a>,
    /// The text of SKILL.md.
    pub(crate) source: &'a Source<'a>,
    /// `None` if the frontmatter is not readable.
    pub(crate) fields: Option<&'a Fields>,
    /// Where the lines between the fences are in SKILL.md.
    pub(crate) frontmatter: Range<usize>,
    /// Where the instructions are in SKILL.md.
    pub(crate) body: Range<usize>,
    /// Sorted by path.
    pub(crate) resources: &'a [Resource],
    pub(crate) left_out: &'a [LeftOut],
    pub(crate) filter: &'a Filter,
}

impl Subject<'_> {
    /// The help for a `path` that the skill does not have, if there is anything particular to say.
    fn help_for_missing(&self, path: &str, suggester: &mut Suggester) -> Option<String> {
        let is_in = |entry: &&LeftOut| {
            path.strip_prefix(&entry.path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        match self.left_out.iter().find(is_in) {
            Some(LeftOut { path, reason }) => {
                Some(format!("`{path}` was left out, because {reason}"))
            }
            None => suggester.help(path, self.resources),
        }
    }
}

type Check = fn(&Subject<'_>) -> Vec<Fault>;

/// Runs the checks that apply to every read.
pub(crate) fn rules(subject: &Subject<'_>) -> Vec<Fault> {
    run(
        &[folder_name::check, lfs_pointer::check, link_as_text::check, hidden_skills::check],
        subject,
    )
}

/// Runs the advice checks, which matter only to the skill's author.
pub(crate) fn advice(subject: &Subject<'_>, unresolved: &mut Vec<Unresolved>) -> Vec<Fault> {
    let checks = [
        packaging::check,
        possible_secret::check,
        portability::check,
        agent_path::check,
        file_names::check,
        crlf_script::check,
        hidden_text::check,
    ];
    let mut faults = run(&checks, subject);

    // The link check and the missing-file check share one pass over the Markdown.
    let mut links = links::Links::new(subject);
    let mut missing = missing_file::Mentions::new(subject.resources);
    for page in pages(subject.resources, subject.body.start) {
        let may_mention = missing_file::may_apply_to(&page);
        if may_mention || targets::may_link_to_file(&page) {
            markdown::scan(page.markdown(), &mut |piece| {
                links.visit(&page, &piece);
                if may_mention {
                    mentions::find(page.markdown(), &piece, &mut |mention| {
                        links.visit_mention(&page, &mention);
                        missing.visit(&page, &mention);
                    });
                }
            });
        }
    }
    faults.append(&mut links.faults);
    *unresolved = missing.finish(subject);
    unresolved.append(&mut links.out);
    faults
}

fn run(checks: &[Check], subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for check in checks {
        faults.append(&mut check(subject));
    }
    faults
}
