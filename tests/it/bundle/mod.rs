//! `Bundle`, and the sub-command over it.

mod existing_users;
mod host_flags;
mod ownership;
mod shipping;

use embed_skill::bundle::{Error, Options, Report};
use embed_skill::{Bundle, InstallEntry, Skill, SkillSet};

use crate::support::tree::Tree;

/// Skills built in code, each with `text` as its instructions.
fn built(names: &[&str], text: &str) -> SkillSet {
    let skill = |name: &&str| Skill::builder(*name, "d").instructions(text).build().unwrap();
    names.iter().map(skill).collect()
}

/// One release of the program `acme`, whose skills say which.
fn acme(version: &str, names: &[&str]) -> Bundle {
    Bundle::new(built(names, version)).owner("acme").version(version)
}

fn to(tree: &Tree) -> Options {
    Options::new().dir(tree.path("to"))
}

fn summary<'a>(entries: impl IntoIterator<Item = &'a InstallEntry>) -> String {
    let line = |entry: &InstallEntry| format!("{}:{}", entry.name, entry.status.as_str());
    Vec::from_iter(entries.into_iter().map(line)).join(" ")
}

#[track_caller]
fn done(report: Result<Report, Error>) -> String {
    let report = report.unwrap();
    assert!(report.errors().is_empty(), "{report:?}");
    summary(report.entries())
}

#[track_caller]
fn refreshed(bundle: &Bundle) -> String {
    let report = bundle.refresh();
    assert!(report.errors().is_empty(), "{report}");
    summary(report.entries())
}
