use std::fs;

use embed_skill::InstallStatus::{
    self, Absent, Current, Edited, Foreign, Installed, Removed, Updated,
};
use embed_skill::{InstallReport, Installer, Skill, SkillSet, WriteError, embed_skills};
use serde_json::{Value, json};

use super::names;
use crate::support::demo;
use crate::support::tree::Tree;

fn old() -> Skill {
    demo(&[
        ("kept.md", b"1"),
        ("changed.md", b"1"),
        ("gone/a.md", b"1"),
        ("to-folder", b"1"),
        ("to-file/a.md", b"1"),
    ])
}

fn new() -> Skill {
    demo(&[
        ("kept.md", b"1"),
        ("changed.md", b"2"),
        ("added/a.md", b"2"),
        ("to-folder/a.md", b"2"),
        ("to-file", b"2"),
    ])
}

fn status(report: Result<InstallReport, WriteError>) -> InstallStatus {
    report.unwrap().entries()[0].status
}

fn with_old() -> Tree {
    let tree = Tree::new();
    assert_eq!(status(old().install(tree.root())), Installed);
    tree
}

fn installed(tree: &Tree) -> Skill {
    Skill::from_directory(tree.path("demo")).unwrap()
}

#[test]
fn install_update_and_uninstall() {
    let tree = with_old();
    let installer = Installer::new(tree.root());
    assert_eq!(installed(&tree), old());
    assert_eq!(status(installer.install([&old()])), Current);
    assert_eq!(status(installer.install([&new()])), Updated);
    assert_eq!(installed(&tree), new());
    assert!(!tree.path("demo/gone").exists());
    assert_eq!(status(installer.uninstall([&old()])), Removed);
    assert_eq!(status(installer.uninstall([&old()])), Absent);
    assert!(names(tree.root()).is_empty());
}

#[test]
fn a_dry_run_changes_nothing() {
    let tree = with_old();
    let dry = |folder| Installer::new(tree.path(folder)).dry_run();
    assert_eq!(status(dry("").install([&new()])), Updated);
    assert_eq!(status(dry("").uninstall([&new()])), Removed);
    assert_eq!(status(dry("other").install([&new()])), Installed);
    assert_eq!((installed(&tree), names(tree.root())), (old(), vec!["demo".to_owned()]));
}

#[test]
fn an_upgrade_keeps_the_users_edit_and_the_users_own_file() {
    let tree = with_old();
    tree.write("demo/changed.md", "my edit").write("demo/gone/mine.md", "my file");
    let before = installed(&tree);
    let installer = Installer::new(tree.root());

    let report = installer.install([&new()]).unwrap();
    assert_eq!(report.to_string(), "demo: edited by the user, left alone (changed: changed.md)");
    assert!(!report.is_complete());
    assert_eq!(status(installer.uninstall([&new()])), Edited);
    assert_eq!(installed(&tree), before);

    assert_eq!(status(installer.force().install([&new()])), Updated);
    assert_eq!([tree.read("demo/changed.md"), tree.read("demo/gone/mine.md")], ["2", "my file"]);
}

#[test]
fn the_users_own_file_outlasts_an_update_and_an_uninstall() {
    let tree = with_old();
    let skills = SkillSet::from(new());
    tree.write("demo/gone/mine.md", "my file");
    assert_eq!(status(skills.install(tree.root())), Updated);
    assert_eq!(status(skills.uninstall(tree.root())), Removed);
    assert_eq!(names(tree.path("demo")), [".embed-skill.json", "gone"]);
    assert_eq!(status(skills.install(tree.root())), Installed);
    assert_eq!(tree.read("demo/gone/mine.md"), "my file");
}

#[test]
fn whatever_the_user_put_in_the_way_is_an_edit() {
    for path in
        ["added/a.md", "added", "added/a.md/mine.md", "to-file/mine.md", "gone/a.md", "kept.md"]
    {
        let tree = with_old();
        tree.write(format!("demo/{path}"), "mine");
        assert_eq!(status(new().install(tree.root())), Edited, "{path}");
        assert_eq!(tree.read(format!("demo/{path}")), "mine");
        assert_eq!(
            status(Installer::new(tree.root()).force().install([&new()])),
            Updated,
            "{path}"
        );
        assert_eq!(installed(&tree), new(), "{path}");
    }
    let tree = with_old();
    fs::remove_file(tree.path("demo/kept.md")).unwrap();
    assert_eq!(status(old().install(tree.root())), Edited);
}

#[test]
fn an_update_that_was_killed_is_finished_by_the_next() {
    let tree = with_old();
    fs::remove_dir_all(tree.path("demo/gone"))
        .and(fs::remove_file(tree.path("demo/to-folder")))
        .unwrap();
    tree.write("demo/changed.md", "2")
        .write("demo/to-folder/a.md", "2")
        .write(".embed-skill-0123456789abcdef/new/SKILL.md", "half");
    assert_eq!(status(new().install(tree.root())), Updated);
    assert_eq!((installed(&tree), names(tree.root())), (new(), vec!["demo".to_owned()]));
}

#[test]
fn a_skill_that_is_installed_onto_itself_does_not_become_ours() {
    let tree = with_old();
    tree.write(".embed-skill-backup/mine.md", "mine");
    let forced = Installer::new(tree.root()).force();
    assert_eq!(status(forced.install([&installed(&tree)])), Current);
    tree.write("demo/changed.md", "my edit");
    assert_eq!(status(forced.install([&installed(&tree)])), Edited);
    assert_eq!(status(new().install(tree.root())), Edited);
    assert_eq!(tree.read(".embed-skill-backup/mine.md"), "mine");

    let own = Tree::demo();
    assert_eq!(status(Installer::new(own.root()).force().install([&installed(&own)])), Foreign);
    assert!(installed(&own).install(own.path("demo/.agents/skills")).is_err());
    assert_eq!(names(own.path("demo")), ["SKILL.md"]);
}

#[cfg(unix)]
#[test]
fn a_changed_mode_is_kept_unless_forced() {
    let (tree, skill) =
        (Tree::new(), Skill::builder("demo", "d").executable("run", "").build().unwrap());
    skill.install(tree.root()).unwrap();
    assert_eq!(status(skill.install(tree.chmod("demo/run", 0o644).root())), Current);
    assert_ne!(installed(&tree), skill);
    assert_eq!(status(Installer::new(tree.root()).force().install([&skill])), Updated);
    assert_eq!(installed(&tree), skill);
}

#[test]
fn someone_elses_skill_is_left_alone() {
    let tree = Tree::demo();
    let before = installed(&tree);
    assert_eq!(status(old().install(tree.root())), Foreign);
    assert_eq!(status(Installer::new(tree.root()).force().uninstall([&old()])), Foreign);
    assert_eq!(installed(&tree), before);

    static OURS: SkillSet = embed_skills!("skills");
    let tree = Tree::new();
    let theirs = Installer::new(tree.root()).owner("another-program");
    theirs.install([&Skill::builder("code-review", "Theirs.").build().unwrap()]).unwrap();
    let report = OURS.install(tree.root()).unwrap();
    assert_eq!(
        Vec::from_iter(report.entries().iter().map(|entry| entry.status)),
        [Foreign, Installed, Installed]
    );
}

#[cfg(unix)]
#[test]
fn nothing_is_written_or_deleted_through_a_link() {
    let tree = Tree::new();
    old().install(tree.path("store")).unwrap();
    tree.link("linked/demo", tree.path("store/demo"));
    assert_eq!(status(new().install(tree.path("linked"))), Foreign);
    assert_eq!(status(Installer::new(tree.path("linked")).force().install([&new()])), Installed);
    assert_eq!(Skill::from_directory(tree.path("store/demo")).unwrap(), old());

    tree.write("outside/a.md", "1").link("store/demo/added", tree.path("outside"));
    fs::remove_dir_all(tree.path("store/demo/gone")).unwrap();
    tree.link("store/demo/gone", tree.path("outside"));
    assert_eq!(status(new().install(tree.path("store"))), Edited);
    assert_eq!(status(Installer::new(tree.path("store")).force().install([&new()])), Updated);
    assert_eq!(tree.read("outside/a.md"), "1");
}

/// Users have this on disk. It must be understood by every later release.
fn version_1(path: &str) -> Value {
    let sha256 = "6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b";
    json!({ "version": 1, "owner": null, "files": { path: { "sha256": sha256, "executable": false } } })
}

#[test]
fn the_receipt_is_pinned_and_a_doubtful_one_deletes_nothing() {
    let written: Value = serde_json::from_str(&with_old().read("demo/.embed-skill.json")).unwrap();
    assert_eq!(
        (&written["version"], &written["files"]["kept.md"]),
        (&json!(1), &version_1("a")["files"]["a"])
    );

    let later = version_1("a.md").to_string().replace("\"version\":1", "\"version\":2");
    let receipts = [
        (version_1("a.md").to_string(), Removed),
        (version_1("../a.md").to_string(), Foreign),
        (later, Foreign),
        ("{".into(), Foreign),
    ];
    for (receipt, expected) in receipts {
        let tree = Tree::new();
        tree.write("demo/.embed-skill.json", receipt).write("demo/a.md", "1").write("a.md", "1");
        assert_eq!(status(Installer::new(tree.root()).uninstall([&old()])), expected);
        assert_eq!(
            (tree.path("a.md").exists(), tree.path("demo/a.md").exists()),
            (true, expected == Foreign)
        );
    }
}
