//! `check`: validating skills as the macros do, without compiling.

mod github;
mod json;

use embed_skill::{Diagnostic, FolderWatcher, Report};

use crate::args::{Check, Format};
use crate::failure::Failure;
use crate::output;
use crate::skills;
use crate::terminal::{self, DIM, ERROR, GOOD, count, draw};

pub(crate) fn check(args: &Check) -> Result<(), Failure> {
    if !args.watch {
        let (text, passed) = verdict(args)?;
        return output::conclude(output::print(text), passed);
    }
    let mut watcher = FolderWatcher::new(args.paths.iter().map(|path| skills::folder(path)));
    loop {
        output::print(verdict(args)?.0)?;
        terminal::err(format_args!("{DIM}waiting for a change; Ctrl-C ends this{DIM:#}\n\n"));
        watcher.wait();
    }
}

/// What to print, and whether every skill passed.
fn verdict(args: &Check) -> Result<(String, bool), Failure> {
    let loader = args.rules.loader();
    let mut reports = Vec::new();
    for path in &args.paths {
        reports.extend(skills::check(&loader, path)?);
    }
    let summary = Summary::of(&reports);
    let diagnostics = reports.iter().flat_map(Report::diagnostics);
    let text = match args.format {
        Format::Human => diagnostics.map(draw).chain([summary.line()]).collect(),
        Format::Github => diagnostics.map(github::annotation).chain([summary.line()]).collect(),
        Format::Json => json::document(&reports, &summary),
    };
    Ok((text, summary.failed == 0))
}

struct Summary {
    skills: usize,
    failed: usize,
    errors: usize,
    warnings: usize,
    would_pass_leniently: usize,
}

impl Summary {
    fn of(reports: &[Report]) -> Self {
        let diagnostics = || reports.iter().flat_map(Report::diagnostics);
        let failed = || reports.iter().filter(|report| !report.passed());
        let is_tolerable =
            |diagnostic: &Diagnostic| !diagnostic.is_error() || diagnostic.passes_when_lenient();
        Self {
            skills: reports.len(),
            failed: failed().count(),
            errors: diagnostics().filter(|diagnostic| diagnostic.is_error()).count(),
            warnings: diagnostics().filter(|diagnostic| !diagnostic.is_error()).count(),
            would_pass_leniently: failed()
                .filter(|report| report.diagnostics().iter().all(is_tolerable))
                .count(),
        }
    }

    fn line(&self) -> String {
        let skills = count(self.skills, "skill");
        let verdict = match self.failed {
            0 => format!("{GOOD}{skills} passed{GOOD:#}"),
            failed => format!("{ERROR}{failed} of {skills} failed{ERROR:#}"),
        };
        let hint = match self.would_pass_leniently {
            0 => String::new(),
            some => format!(" ({some} would pass with --lenient)"),
        };
        format!(
            "{verdict}: {}, {}{hint}\n",
            count(self.errors, "error"),
            count(self.warnings, "warning")
        )
    }
}

fn level(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.is_error() { "error" } else { "warning" }
}
