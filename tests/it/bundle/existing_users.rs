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
    assert_eq!(done(bundle.uninstall(&to(&tree))), "b:removed old:superseded a:superseded");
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

            assert_eq!(
                refreshed(&bundle),
                "b:installed b:superseded a:installed b:installed old:superseded"
            );
            assert_eq!(names(home.path(".codex/skills")), [".embed-skill-displaced"]);
            assert_eq!(names(home.path(".agents/skills")), ["b"]);
            assert_eq!(names(home.path(".roo/skills/a")), ["SKILL.md"]);
            assert_eq!(refreshed(&bundle), "");
            assert_eq!(refreshed(&acme("2.0", &["a", "b"])).matches("updated").count(), 4);

            // A copy in the agent's other folder is kept current, and is uninstalled too.
            done(bundle.install(&Options::new().dir(home.path(".codex/skills")).skills(["a"])));
            let (next, codex) = (acme("3.0", &["a", "b"]), Options::new().agents(["codex"]));
            assert_eq!(done(next.install(&codex)), "a:installed b:updated a:updated");
            assert_eq!(done(next.uninstall(&codex)), "a:removed b:removed a:removed");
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
fn a_superseded_path_is_replaced_for_the_agent_that_read_it() {
    in_own_home(
        "bundle::existing_users::a_superseded_path_is_replaced_for_the_agent_that_read_it",
        |home| {
            let paths =
                [".cursor/rules/a.mdc", ".claude/commands/a.md", "./.acmerules", ".kiro/skills"];
            let bundle = paths.into_iter().fold(acme("1.0", &["a"]), Bundle::supersedes);
            assert_eq!((refreshed(&bundle), names(home.root()).len()), (String::new(), 0));

            home.write(paths[0], "old")
                .write(".cursor/rules/mine.mdc", "")
                .skill(".kiro/skills/mine");
            assert_eq!(
                done(bundle.status(&Options::new().agents(["cursor"]))),
                "a:absent a.mdc:retired"
            );
            assert_eq!(
                done(bundle.status(&Options::new().dir(home.path(".agents/skills")))),
                "a:absent"
            );
            assert_eq!(refreshed(&bundle), "a:installed a.mdc:superseded");
            assert_eq!(
                home.read(".cursor/rules/.embed-skill-displaced/a.mdc-1/a.mdc.displaced"),
                "old"
            );

            home.write(paths[1], "old").write(paths[2], "old");
            assert_eq!(refreshed(&bundle), ".acmerules:superseded a:installed a.md:superseded");
            assert_eq!(
                [".claude/skills", ".kiro/skills"].map(|path| names(home.path(path))),
                [["a"], ["mine"]]
            );
            for path in ["~/a", "/a", "../a", ""] {
                let error = bundle.clone().supersedes(path).install(&Options::new()).unwrap_err();
                assert!(matches!(error, embed_skill::bundle::Error::InvalidPath(_)), "{path}");
            }
        },
    );
}

#[test]
fn a_renamed_skill_replaces_its_old_copy() {
    in_own_home("bundle::existing_users::a_renamed_skill_replaces_its_old_copy", |_| {
        done(acme("1.0", &["old"]).install(&Options::new()));
        assert_eq!(
            refreshed(&acme("2.0", &["new"]).supersedes("old")),
            "new:installed old:superseded"
        );
    });
}

#[test]
fn the_source_of_an_embedded_skill_is_never_adopted() {
    static EMBEDDED: SkillSet = embed_skill::embed_skills!("tests/skills");
    let tree = Tree::new();
    write_by_hand(&tree, "tests/skills/harbour", EMBEDDED.get("harbour").unwrap());
    tree.write("Cargo.toml", "")
        .write("Cargo.lock", concat!("name = \"", env!("CARGO_PKG_NAME"), "\""));
    assert_eq!(
        done(Bundle::new(&EMBEDDED).install(&Options::new().dir(tree.path("tests/skills")))),
        ""
    );
    assert!(!EMBEDDED.install(tree.path("tests/skills")).unwrap().is_complete());
    assert_eq!(names(tree.path("tests/skills/harbour")), ["SKILL.md", "references"]);
}
