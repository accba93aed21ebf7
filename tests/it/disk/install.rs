use std::fs;

use embed_skill::InstallStatus::{
    self, Absent, Ambiguous, Current, Edited, Foreign, Installed, Removed, Updated,
};
use embed_skill::{InstallReport, Installer, Loader, Skill, SkillSet, WriteError, embed_skills};
use serde_json::{Value, json};

use super::names;
use crate::support::tree::{Tree, skill_md};
use crate::support::{assert_contains, demo};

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

fn tree_with_old() -> Tree {
    let tree = Tree::new();
    assert_eq!(status(old().install(tree.root())), Installed);
    tree
}

fn installed(tree: &Tree) -> Skill {
    Skill::from_directory(tree.path("demo")).unwrap()
}

#[test]
fn install_update_and_uninstall() {
    let tree = tree_with_old();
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
    let tree = tree_with_old();
    let dry = |folder| Installer::new(tree.path(folder)).dry_run();
    assert_eq!(status(dry("").install([&new()])), Updated);
    assert_eq!(status(dry("").uninstall([&new()])), Removed);
    assert_eq!(status(dry("other").install([&new()])), Installed);
    assert_eq!((installed(&tree), names(tree.root())), (old(), vec!["demo".to_owned()]));
}

#[test]
fn an_upgrade_keeps_the_users_edit_and_the_users_own_file() {
    let tree = tree_with_old();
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
    let tree = tree_with_old();
    let skills = SkillSet::from(new());
    tree.write("demo/gone/mine.md", "my file");
    assert_eq!(status(skills.install(tree.root())), Updated);
    assert_eq!(status(skills.uninstall(tree.root())), Removed);
    assert_eq!(names(tree.path("demo")), [".embed-skill.json", "gone"]);
    assert_eq!(status(skills.install(tree.root())), Installed);
    assert_eq!(tree.read("demo/gone/mine.md"), "my file");
}

#[test]
fn a_conflicting_changed_or_deleted_file_counts_as_an_edit() {
    for path in
        ["added/a.md", "added", "added/a.md/mine.md", "to-file/mine.md", "gone/a.md", "kept.md"]
    {
        let tree = tree_with_old();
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
    let tree = tree_with_old();
    fs::remove_file(tree.path("demo/kept.md")).unwrap();
    assert_eq!(status(old().install(tree.root())), Edited);
}

#[test]
fn an_update_that_was_killed_is_finished_by_the_next() {
    let tree = tree_with_old();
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
fn installing_a_skill_onto_itself_does_not_take_ownership_of_its_files() {
    let tree = tree_with_old();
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
fn receipt_version_1_is_pinned_and_an_invalid_receipt_deletes_nothing() {
    let written: Value =
        serde_json::from_str(&tree_with_old().read("demo/.embed-skill.json")).unwrap();
    assert_eq!(
        (&written["version"], &written["files"]["kept.md"]),
        (&json!(2), &version_1("a")["files"]["a"])
    );

    let later = version_1("a.md").to_string().replace("\"version\":1", "\"version\":3");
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

#[test]
fn receipt_version_2_is_pinned_and_holds_no_absolute_path() {
    let tree = Tree::new();
    tree.skill("src/demo").write("repo/.git", "").skill("repo/src/demo");
    let source_in_receipt = |from: &str| {
        let skill = Skill::from_directory(tree.path(from)).unwrap();
        Installer::new(tree.path("repo/to")).force().install([&skill]).unwrap();
        let receipt: Value =
            serde_json::from_str(&tree.read("repo/to/demo/.embed-skill.json")).unwrap();
        receipt["source"].as_str().unwrap().to_owned()
    };
    assert_eq!(source_in_receipt("repo/src/demo"), "repository:src/demo");
    assert!(
        regex::Regex::new("^path:[0-9a-f]{16}$").unwrap().is_match(&source_in_receipt("src/demo"))
    );

    // Users have this on disk too. It is the receipt of an update that was killed.
    let sha256 = &version_1("a")["files"]["a"]["sha256"];
    let version_2 = json!({
        "version": 2, "owner": "tool", "owner_version": "1.0.0", "source": "embedded:skills", "fingerprint": null,
        "files": { "gone.md": { "sha256": "0", "executable": false } },
        "unfinished": { "gone.md": ["0"], "a.md": [sha256] },
    });
    tree.write("to/demo/.embed-skill.json", version_2.to_string()).write("to/demo/a.md", "1");
    assert_eq!(status(Installer::new(tree.path("to")).owner("tool").install([&old()])), Updated);
    assert_eq!(Skill::from_directory(tree.path("to/demo")).unwrap(), old());
}

#[test]
fn replacing_another_publishers_skill_needs_force_and_keeps_a_backup() {
    let tree = Tree::new();
    tree.skill("first/demo").write("first/demo/notes.md", "first").skill("second/demo");
    let [first, second] =
        ["first/demo", "second/demo"].map(|path| Skill::from_directory(tree.path(path)).unwrap());
    let installer = Installer::new(tree.path("to"));
    assert_eq!(status(installer.install([&first, &second])), Ambiguous);
    assert_eq!(status(installer.install([&first])), Installed);
    assert_eq!(
        [status(installer.install([&second])), status(installer.uninstall([&second]))],
        [Foreign; 2]
    );

    let report = installer.force().install([&second]).unwrap();
    let aside = report.entries()[0].displaced.as_ref().unwrap();
    assert_eq!(names(aside), ["SKILL.md.displaced", "notes.md"]);
    assert_contains(&report, aside.to_str().unwrap());
    assert_eq!(Skill::from_directory(tree.path("to/demo")).unwrap(), second);
}

#[test]
fn an_update_does_not_take_ownership_of_an_identical_user_file() {
    let tree = tree_with_old();
    tree.write("demo/added/a.md", "2");
    assert_eq!(
        [status(new().install(tree.root())), status(new().install(tree.root()))],
        [Updated, Current]
    );
    assert_eq!(status(old().install(tree.root())), Updated);
    assert_eq!(tree.read("demo/added/a.md"), "2");
}

#[cfg(unix)]
#[test]
fn an_update_keeps_permissions_that_the_user_restricted() {
    use std::os::unix::fs::MetadataExt;
    let tree = tree_with_old();
    tree.chmod("demo/changed.md", 0o600).chmod("demo/kept.md", 0o640).chmod("demo/gone", 0o700);
    let next = Skill::builder("demo", "d")
        .resource("changed.md", "2")
        .executable("kept.md", "1")
        .resource("gone/b.md", "");
    next.build().unwrap().install(tree.root()).unwrap();
    let modes = ["changed.md", "kept.md", "gone"]
        .map(|path| tree.path("demo").join(path).metadata().unwrap().mode() & 0o777);
    assert_eq!(modes, [0o600, 0o750, 0o700]);
}

#[test]
fn a_deserialised_skills_source_is_not_treated_as_a_path() {
    let tree = Tree::new();
    let mut stored = json!(old());
    stored["source"] = json!(tree.root());
    assert_eq!(
        status(serde_json::from_value::<Skill>(stored).unwrap().install(tree.root())),
        Installed
    );
}

#[test]
fn an_unedited_installed_copy_never_overrides_its_source() {
    let tree = Tree::new();
    let discover = |path| Loader::new().discover(tree.skill("src/demo").path(path)).unwrap();
    discover("src").skills.install(tree.path(".agents/skills")).unwrap();
    tree.write("src/demo/new.md", "");
    let (source, everything) = (discover("src").skills, discover(""));
    assert_eq!((&everything.skills, everything.failures.len()), (&source, 0));
    assert_eq!(source.overlay(&discover(".agents/skills").skills), source);

    tree.write(".agents/skills/demo/SKILL.md", skill_md("demo") + "Mine.");
    assert_eq!(source.overlay(&discover(".agents/skills").skills).shadowed().len(), 1);
}
