//! `broken-link` and `outside-link`: links, and paths that start with `../`, that lead to no file
//! of the skill.

use std::ops::Range;

use super::mentions::Mention;
use super::siblings::{Target, Unresolved};
use super::{MAX_REPORTED, Page, Subject};
use crate::data::{Code, path};
use crate::markdown::Piece;
use crate::markdown::targets::missing_target;
use crate::report::fault::Fault;
use crate::suggest::Suggester;

/// The number of links out of a skill that are checked. Those into a sibling skill may all be
/// valid, so more are kept than are reported.
const MAX_LINKS_OUT: usize = 10 * MAX_REPORTED;

pub(super) struct Links<'a> {
    subject: &'a Subject<'a>,
    suggester: Suggester,
    pub(super) faults: Vec<Fault>,
    pub(super) out: Vec<Unresolved>,
}

impl<'a> Links<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, suggester: Suggester::default(), faults: Vec::new(), out: Vec::new() }
    }

    pub(super) fn visit(&mut self, page: &Page<'_>, piece: &Piece<'_>) {
        let Piece::Link { span, target } = piece else { return };
        let written = &page.markdown()[target.clone()];
        let Some(target) = missing_target(page, written, self.subject.resources) else { return };
        if is_outside(&target) {
            self.add_outside(page, written, span, target);
        } else if self.faults.len() < MAX_REPORTED {
            let help = self.subject.help_for_missing(&target, &mut self.suggester);
            let help = help.unwrap_or_else(|| "add the file, or remove the link".into());
            let message = format!("the skill has no `{target}`");
            self.faults.push(page.place(Fault::new(Code::BrokenLink, message, help), span));
        }
    }

    /// A path with `../` often means a file of the user's project, so it is reported only if it
    /// follows a placeholder for the skill's folder, or if the file is there beside the skill.
    pub(super) fn visit_mention(&mut self, page: &Page<'_>, mention: &Mention) {
        let written = &page.markdown()[mention.span.clone()];
        if !written.starts_with("../") || self.out.len() == MAX_LINKS_OUT {
            return;
        }
        let folder = if mention.is_anchored { "" } else { path::folder_of(page.path) };
        let (target, place) = (path::resolve(folder, written), self.subject.place);
        let exists = || place.tree.real_path(&place.path.join(folder).join(written)).is_some();
        if is_outside(&target) && (mention.is_anchored || exists()) {
            self.add_outside(page, written, &mention.span, target);
        }
    }

    fn add_outside(&mut self, page: &Page<'_>, written: &str, span: &Range<usize>, target: String) {
        if self.out.len() < MAX_LINKS_OUT {
            let message = format!("`{written}` is outside the skill");
            let help = "copy the file into the skill: nothing outside it is shipped";
            let fault = page.place(Fault::new(Code::OutsideLink, message, help), span);
            self.out.push(Unresolved { target: Target::Outside(target), fault });
        }
    }
}

fn is_outside(target: &str) -> bool {
    target.starts_with(['/', '~']) || target.split('/').next() == Some("..")
}
