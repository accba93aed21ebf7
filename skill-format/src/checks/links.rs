//! `broken-link` and `outside-link`: Markdown links that lead to no file of the skill.

use super::siblings::LinkOut;
use super::{MAX_REPORTED, Page};
use crate::data::{Code, Resource};
use crate::markdown::Piece;
use crate::markdown::targets::missing_target;
use crate::report::fault::Fault;
use crate::suggest::Suggester;

/// The number of links out of a skill that are checked. Those into a sibling skill may all be
/// valid, so more are kept than are reported.
const MAX_LINKS_OUT: usize = 10 * MAX_REPORTED;

pub(super) struct Links<'a> {
    resources: &'a [Resource],
    suggester: Suggester,
    pub(super) faults: Vec<Fault>,
    pub(super) out: Vec<LinkOut>,
}

impl<'a> Links<'a> {
    pub(super) fn new(resources: &'a [Resource]) -> Self {
        Self { resources, suggester: Suggester::default(), faults: Vec::new(), out: Vec::new() }
    }

    pub(super) fn visit(&mut self, page: &Page<'_>, piece: &Piece<'_>) {
        let Piece::Link { span, target } = piece else { return };
        let written = &page.markdown()[target.clone()];
        let Some(target) = missing_target(page, written, self.resources) else { return };
        let is_outside = is_outside(&target);
        if is_outside && self.out.len() < MAX_LINKS_OUT {
            let message = format!("`{written}` is outside the skill");
            let help = "copy the file into the skill: nothing outside it is shipped";
            let fault = page.place(Fault::new(Code::OutsideLink, message, help), span);
            self.out.push(LinkOut { target, fault });
        } else if !is_outside && self.faults.len() < MAX_REPORTED {
            let help = self.suggester.help(&target, self.resources);
            let help = help.unwrap_or_else(|| "add the file, or remove the link".into());
            let message = format!("the skill has no `{target}`");
            self.faults.push(page.place(Fault::new(Code::BrokenLink, message, help), span));
        }
    }
}

fn is_outside(target: &str) -> bool {
    target.starts_with(['/', '~']) || target.split('/').next() == Some("..")
}
