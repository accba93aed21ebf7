//! Taking over from another installer, and from other checkouts.

use std::fs;

use embed_skill::bundle::Options;
use embed_skill::{Bundle, Loader, Skill, SkillSet};

use super::{acme, done, refreshed, to};
use crate::disk::names;
use crate::support::tree::Tree;
use crate::support::{demo, in_own_home};

/// Writes `skill` as a hand-written installer would: with no receipt and no modes.
fn write_by_hand(tree: &Tree, folder: &str, skill: &Skill) {
    for file in skill.resources() {
        tree.write(format!("{folder}/{}", file.path()), file.bytes());
    }
}

#[test]
fn only_an_identical_copy_is_adopted() {
    let (old, new) = (demo(&[("a.md", b"1"), ("run", b"#!/bin/sh")]), demo(&[("a.md", b"2")]));
    for (path, contents, is_adopted) in
        [("mine.md", "1", true), ("a.md", "edited", false), (".embed-skill.json", "{", false)]
    {
        let tree = Tree::new();
        write_by_hand(&tree, "to/demo", &old);
        tree.write(format!("to/demo/{path}"), contents);
        assert_eq!(
            Bundle::new(&old).install(&to(&tree)).unwrap().is_complete(),
            is_adopted,
            "{path}"
        );
        if is_adopted {
            let copy = Skill::from_directory(tree.path("to/demo")).unwrap();
            assert!(copy.is_installed_copy());
            #[cfg(unix)]
            assert!(
                std::process::Command::new(tree.path("to/demo/run")).status().unwrap().success()
            );
            assert_eq!(done(Bundle::new(&new).install(&to(&tree))), "demo:updated");
        }
        assert_eq!(tree.read(format!("to/demo/{path}")), contents);
    }
}

#[test]
fn a_checkout_with_other_line_endings_is_not_an_edit() {
    for (installed, checked_out) in [("\n", "\r\n"), ("\r\n", "\n")] {
        let tree = Tree::new();
        let release = |text: &str| {
            SkillSet::from(demo(&[("a.md", format!("{text}{installed}b{installed}").as_bytes())]))
        };
        release("old").install(tree.path("to")).unwrap();
        for path in ["to/demo/SKILL.md", "to/demo/a.md", "to/demo/.embed-skill.json"] {
            tree.write(path, tree.read(path).replace("\r\n", "\n").replace('\n', checked_out));
        }
        assert_eq!(done(Bundle::new(release("old")).status(&to(&tree))), "demo:current");
        let found = Loader::new().discover(tree.path("to")).unwrap().skills;
        assert_eq!(release("new").overlay(&found), release("new"));
        assert_eq!(done(Bundle::new(release("new")).install(&to(&tree))), "demo:updated");

        tree.write("to/demo/a.md", "edited\r\nb\r\n");
        assert_eq!(done(Bundle::new(release("old")).install(&to(&tree))), "demo:edited");
    }
}

#[test]
fn install_backs_up_a_superseded_folder() {
    let tree = Tree::new();
    tree.skill("to/old").skill("to/old/nested").skill("to/a").write("to/a/mine.md", "mine");
    Bundle::new(demo(&[])).owner("other").install(&to(&tree)).unwrap();
    let bundle = acme("1.0", &["a", "b"]).supersedes("old").supersedes("a").supersedes("demo");

    assert_eq!(done(bundle.status(&to(&tree))), "a:outdated b:absent old:retired");
    assert_eq!(done(bundle.install(&to(&tree).skills(["b"]))), "b:installed");
    assert_eq!(done(bundle.install(&to(&tree))), "a:updated b:current old:superseded");
    assert_eq!(names(tree.path("to")), [".embed-skill-displaced", "a", "b", "demo"]);
    assert_eq!(tree.read("to/.embed-skill-displaced/a-1/a/mine.md"), "mine");
    assert_eq!(
        names(tree.path("to/.embed-skill-displaced/old-1/old/nested")),
        ["SKILL.md.displaced"]
    );
    assert_eq!(done(bundle.install(&to(&tree))), "a:current b:current");

    tree.skill("to/old");
    fs::remove_file(tree.path("to/a/.embed-skill.json")).unwrap();
    assert_eq!(done(bundle.uninstall(&to(&tree))), "b:removed a:superseded old:superseded");
}

#[test]
fn a_superseded_folder_stays_if_its_replacement_cannot_be_installed() {
    let tree = Tree::new();
    tree.skill("to/old").skill("to/a");
    assert_eq!(done(acme("1.0", &["a"]).supersedes("old").install(&to(&tree))), "a:foreign");
    assert_eq!(names(tree.path("to")), ["a", "old"]);
}

#[test]
fn refresh_replaces_and_adopts_wherever_the_old_installer_wrote() {
    in_own_home(
        "bundle::existing_users::refresh_replaces_and_adopts_wherever_the_old_installer_wrote",
        |home| {
            let bundle = acme("1.0", &["a", "b"]).supersedes("old").supersedes("b");
            let skills = bundle.skills().unwrap();
            home.skill(".claude/skills/old").skill(".codex/skills/b").skill(".roo/skills/a");
            write_by_hand(home, ".kiro/skills/a", skills.get("a").unwrap());

            assert_eq!(refreshed(&bundle), "a:installed b:installed old:superseded b:updated");
            assert_eq!(names(home.path(".codex/skills")), [".embed-skill-displaced", "b"]);
            assert_eq!(names(home.path(".roo/skills/a")), ["SKILL.md"]);
            assert_eq!(refreshed(&bundle), "");
            assert_eq!(refreshed(&acme("2.0", &["a", "b"])).matches("updated").count(), 4);

            let removed =
                done(acme("2.0", &["a", "b"]).uninstall(&Options::new().agents(["codex"])));
            assert_eq!(removed, "a:absent b:absent b:removed");
        },
    );
}

#[cfg(unix)]
#[test]
fn a_link_to_a_superseded_folder_goes_with_it() {
    in_own_home("bundle::existing_users::a_link_to_a_superseded_folder_goes_with_it", |home| {
        home.skill(".agents/skills/old").link(".claude/skills/old", "../../.agents/skills/old");
        home.skill("checkout/old").link(".kiro/skills/old", "../../checkout/old");
        let expected = "a:installed old:superseded a:installed old:superseded";
        assert_eq!(refreshed(&acme("1.0", &["a"]).supersedes("old")), expected);
        assert_eq!(names(home.path(".claude/skills")), [".embed-skill-displaced", "a"]);
        assert_eq!(names(home.path(".kiro/skills")), ["old"]);
    });
}

#[test]
fn a_superseded_file_elsewhere_is_replaced_in_the_shared_folder() {
    in_own_home(
        "bundle::existing_users::a_superseded_file_elsewhere_is_replaced_in_the_shared_folder",
        |home| {
            let bundle = acme("1.0", &["a"]).supersedes(".cursor/rules/a.mdc").supersedes("../a");
            assert_eq!((refreshed(&bundle), names(home.root()).len()), (String::new(), 0));
            home.write(".cursor/rules/a.mdc", "old").write(".cursor/rules/mine.mdc", "");
            assert_eq!(
                done(bundle.status(&Options::new())),
                "a:absent .cursor/rules/a.mdc:retired"
            );
            assert_eq!(refreshed(&bundle), "a:installed .cursor/rules/a.mdc:superseded");
            assert_eq!(home.read(".agents/skills/.embed-skill-displaced/a.mdc-1/a.mdc"), "old");
            assert_eq!(names(home.path(".cursor/rules")), ["mine.mdc"]);
        },
    );
}
