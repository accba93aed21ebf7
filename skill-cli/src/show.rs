//! `show`: what would be embedded, and what would not.

use std::collections::HashMap;
use std::path::Path;

use embed_skill::{Report, Resource, Skill, estimate_tokens, printable, printable_line};
use indicatif::DecimalBytes;

use crate::args::Source;
use crate::failure::Failure;
use crate::output;
use crate::skills;
use crate::terminal::{self, BOLD, DIM, count, draw};

pub(crate) fn show(args: &Source) -> Result<(), Failure> {
    let loader = args.rules.loader();
    let reports = skills::check(&loader, &args.path)?;
    let (mut sections, mut files, mut bytes) = (Vec::new(), 0, 0);
    let found = skills::discover(&loader, &args.path);
    let by_folder: HashMap<&Path, &Skill> = found
        .skills
        .iter()
        .filter_map(|skill| Some((Path::new(skill.meta().get("skill_source")?), skill)))
        .collect();
    for report in &reports {
        if let Some(skill) = by_folder.get(Path::new(&*report.directory().to_string_lossy())) {
            sections.push(section(skill, report));
            files += skill.resources().len();
            bytes += size(skill);
        } else {
            report.diagnostics().iter().for_each(|diagnostic| terminal::err(draw(diagnostic)));
        }
    }
    let passed = sections.len() == reports.len();
    if sections.len() > 1 {
        sections.push(format!(
            "{BOLD}{}, {}{BOLD:#}\n",
            count(sections.len(), "skill"),
            total(files, bytes)
        ));
    }
    output::conclude(output::print(sections.join("\n")), passed)
}

fn section(skill: &Skill, report: &Report) -> String {
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}", printable_line(skill.name()))];
    for (key, value) in
        [("description", skill.description())].into_iter().chain(skill.meta().iter())
    {
        lines.push(format!(
            "  {DIM}{}:{DIM:#} {}",
            printable_line(key),
            printable(value).replace('\n', "\n    ")
        ));
    }
    lines.push(format!(
        "  {DIM}tokens:{DIM:#} about {} in the description, and {} in the instructions",
        estimate_tokens(skill.description()),
        estimate_tokens(skill.instructions())
    ));
    lines.push(String::new());
    let width =
        skill.resources().iter().map(|file| file.media_type().len()).max().unwrap_or(0).min(30);
    for file in skill.resources() {
        let note = if file.is_executable() { " (executable)" } else { "" };
        lines.push(format!(
            "  {:>10}  {:width$}  {}{note}",
            file.size(),
            file.media_type(),
            printable_line(file.path())
        ));
    }
    for left_out in report.left_out() {
        lines.push(format!(
            "  {DIM}{:>10}  {}: {}{DIM:#}",
            "left out",
            printable_line(&left_out.path),
            left_out.reason
        ));
    }
    lines.push(format!("  {:>10}  {}\n", "total", total(skill.resources().len(), size(skill))));
    lines.join("\n")
}

fn size(skill: &Skill) -> usize {
    skill.resources().iter().map(Resource::size).sum()
}

fn total(files: usize, bytes: usize) -> String {
    format!("{}, {}", count(files, "file"), DecimalBytes(bytes as u64))
}
