//! No sequence of installs, edits and killed processes may lose the user's data.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use walkdir::WalkDir;

use super::apply::{self, Stop, Worker};
use super::program::Program;
use super::{Claim, InstallStatus, Installer, Plan, Receipt};
use crate::disk::{Privacy, StagingDir};
use crate::{Bundle, Embedding, Origin, RefreshReport, Skill};

/// Each version's files. Some are files in one version and folders in the next.
const VERSIONS: [(&str, &[&str]); 3] =
    [("1.0.0", &["a", "b/c", "d"]), ("1.1.0", &["a", "b", "d/e", "f"]), ("2.0.0", &["b/c/g", "f"])];
const PATHS: [&str; 9] = ["SKILL.md", "a", "b", "b/c", "b/c/g", "b/own", "d", "d/e", "f"];

/// The skill as the macro would embed it in this version.
fn shipped(version: usize) -> Skill {
    let (number, paths) = VERSIONS[version];
    let builder = Skill::builder("demo", "d").instructions(number);
    let mut skill = paths
        .iter()
        .fold(builder, |builder, path| builder.resource(*path, number))
        .build()
        .unwrap();
    let call = Embedding {
        package: Some("tool"),
        version: Some(number),
        path: "skills",
        exclude: &[],
        names: "demo",
    };
    let data = skill.0.get_mut().unwrap();
    data.tables.get_mut().unwrap().origin = Origin::Embedded(Box::leak(call.into()));
    data.fingerprint = version as u64 + 1;
    skill
}

#[derive(Clone, Debug)]
enum Event {
    /// The version, whether it is forced, and how many steps run before the process is killed.
    Install(usize, bool, usize),
    Uninstall(bool, usize),
    Refresh(usize, usize),
    Save(&'static str),
    Delete(&'static str),
}

fn event() -> impl Strategy<Value = Event> {
    let (version, path) = (0..VERSIONS.len(), prop::sample::select(&PATHS[..]));
    let steps = || prop_oneof![Just(usize::MAX), 0..16_usize];
    prop_oneof![
        4 => (version.clone(), prop::bool::weighted(0.3), steps())
            .prop_map(|(version, force, steps)| Event::Install(version, force, steps)),
        1 => (any::<bool>(), steps()).prop_map(|(force, steps)| Event::Uninstall(force, steps)),
        2 => (version, steps()).prop_map(|(version, steps)| Event::Refresh(version, steps)),
        2 => path.clone().prop_map(Event::Save),
        1 => path.prop_map(Event::Delete),
    ]
}

fn installer(root: &Path, is_forced: bool, max_steps: usize) -> Installer {
    Installer { is_forced, max_steps, ..Installer::new(root) }
}

fn contents(folder: &Path) -> BTreeSet<String> {
    WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| fs::read_to_string(entry.path()).ok())
        .collect()
}

#[track_caller]
fn assert_holds(folder: &Path, skill: &Skill) {
    for file in skill.resources() {
        assert_eq!(fs::read(folder.join(file.path())).unwrap(), file.bytes(), "{}", file.path());
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_byte_of_the_users_is_lost(events in prop::collection::vec(event(), 1..14)) {
        let root = tempfile::tempdir().unwrap();
        let (root, folder) = (root.path(), root.path().join("demo"));
        let (mut users, mut has_touched) = (BTreeSet::new(), false);
        for (number, event) in events.into_iter().enumerate() {
            match event {
                Event::Install(version, force, steps) => {
                    let skill = shipped(version);
                    let report = installer(root, force, steps).install([&skill]).unwrap();
                    let is_newer = report.entries()[0].status == InstallStatus::Newer;
                    prop_assert!(has_touched || report.is_complete() || is_newer, "{report}");
                    if report.is_complete() && steps == usize::MAX {
                        assert_holds(&folder, &skill);
                    }
                }
                Event::Uninstall(force, steps) => {
                    let report = installer(root, force, steps).uninstall([&shipped(0)]).unwrap();
                    let is_gone_or_killed = steps != usize::MAX || !folder.exists();
                    let is_clean = report.is_complete() && is_gone_or_killed;
                    prop_assert!(has_touched || is_clean, "{report}");
                }
                Event::Refresh(version, steps) => {
                    let (was_there, mut report) = (folder.exists(), RefreshReport::default());
                    let bundle = Bundle::new(shipped(version));
                    bundle.refresh_in(&installer(root, false, steps), &[], &mut report);
                    prop_assert!(report.errors().is_empty(), "{report}");
                    prop_assert_eq!(folder.exists(), was_there, "{}", report);
                }
                Event::Save(path) | Event::Delete(path) => {
                    let (file, text) = (folder.join(path), format!("the user's words {number}"));
                    let before = fs::read_to_string(&file).unwrap_or_default();
                    let is_saving = matches!(event, Event::Save(_));
                    let done = match is_saving {
                        true => fs::create_dir_all(file.parent().unwrap())
                            .and_then(|()| fs::write(&file, &text)),
                        false => fs::remove_file(&file),
                    };
                    if done.is_ok() {
                        has_touched = true;
                        users.remove(&before);
                        users.extend(is_saving.then_some(text));
                    }
                }
            }
            prop_assert!(users.is_subset(&contents(root)), "{users:?}");
        }
    }
}

#[test]
fn an_edit_that_is_saved_between_any_two_steps_survives() {
    for (path, saved_at) in
        ["SKILL.md", "a", "f"].into_iter().flat_map(|path| (0..18).map(move |step| (path, step)))
    {
        let root = tempfile::tempdir().unwrap();
        let (folder, new) = (root.path().join("demo"), shipped(1));
        shipped(0).install(root.path()).unwrap();

        let staging = StagingDir::open(root.path(), Privacy::Usual).unwrap();
        let publisher = Program::default().publisher(&new, root.path());
        let receipt = Receipt { publisher, ..Receipt::of(&new) };
        let plan = Plan::install(&folder, receipt, Claim::Nothing, false).unwrap();
        apply::stage(&plan.action, new.resources(), &staging).unwrap();
        let (steps, mut worker) =
            (apply::steps(&plan.action, false), Worker::new(&folder, &staging));
        let (before, after) = steps.split_at(saved_at.min(steps.len()));
        assert!(before.iter().all(|step| worker.run(step).is_ok()));
        fs::write(folder.join(path), "the user's words").unwrap();
        assert!(!matches!(
            after.iter().try_for_each(|step| worker.run(step)),
            Err(Stop::Failed(_))
        ));
        assert_eq!(fs::read_to_string(folder.join(path)).unwrap(), "the user's words");
    }
}
