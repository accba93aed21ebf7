//! Which folders are a program's own, and which program is the newer.

use std::fs;

use embed_skill::bundle::Options;
use embed_skill::{Bundle, Installer, Loader, SkillSet, embed_skills};
use serde_json::{Value, json};

use super::{acme, built, done, refreshed, to};
use crate::disk::names;
use crate::support::in_own_home;
use crate::support::tree::Tree;

static EMBEDDED: SkillSet = embed_skills!("tests/skills");

fn edit_receipt(tree: &Tree, folder: &str, edit: impl FnOnce(&mut Value)) {
    let path = format!("{folder}/.embed-skill.json");
    let mut receipt = serde_json::from_str(&tree.read(&path)).unwrap();
    edit(&mut receipt);
    tree.write(path, receipt.to_string());
}

#[test]
fn a_copied_renamed_or_forked_folder_is_the_users() {
    in_own_home("bundle::ownership::a_copied_renamed_or_forked_folder_is_the_users", |home| {
        let (bundle, skill) = (Bundle::new(&EMBEDDED), ".agents/skills/harbour");
        // Earlier releases wrote receipts without the skill's name.
        for has_name in [true, false] {
            done(bundle.install(&Options::new()));
            fs::remove_dir_all(home.path(skill).join("references")).unwrap();
            edit_receipt(home, skill, |receipt| {
                receipt["files"].as_object_mut().unwrap().retain(|path, _| path == "SKILL.md");
                receipt.as_object_mut().unwrap().retain(|key, _| has_name || key != "name");
            });
            let fork =
                home.read(format!("{skill}/SKILL.md")).replace("name: harbour", "name: fork");
            home.copy(skill, ".agents/skills/harbour-backup").copy(skill, ".agents/skills/fork");
            home.write(".agents/skills/fork/SKILL.md", fork);
            fs::rename(home.path(skill), home.path(".agents/skills/harbour.disabled")).unwrap();

            assert_eq!(refreshed(&bundle), "");
            assert_eq!(done(bundle.install(&Options::new().force())), "harbour:installed");
            assert_eq!(done(bundle.uninstall(&Options::new().force())), "harbour:removed");
            assert_eq!(
                names(home.path(".agents/skills")),
                ["fork", "harbour-backup", "harbour.disabled"]
            );
            fs::remove_dir_all(home.path(".agents")).unwrap();
        }
    });
}

#[test]
fn a_retired_skill_is_removed_even_if_its_receipt_has_no_name() {
    let tree = Tree::new();
    done(Bundle::new(&EMBEDDED).install(&to(&tree)));
    edit_receipt(&tree, "to/harbour", |receipt| receipt["name"] = json!(null));
    assert_eq!(
        done(Bundle::new(&EMBEDDED).installs([""; 0]).install(&to(&tree))),
        "harbour:removed"
    );
}

#[test]
fn skills_built_in_code_have_an_owner_and_a_version() {
    in_own_home("bundle::ownership::skills_built_in_code_have_an_owner_and_a_version", |home| {
        let user = Options::new();
        assert_eq!(done(acme("1.0", &["a", "b"]).install(&user)), "a:installed b:installed");
        for other in [Bundle::new(built(&["a"], "other")), acme("9.0", &["a"]).owner("other")] {
            assert_eq!(refreshed(&other), "");
            assert_eq!(done(other.install(&user)), "a:foreign");
            assert_eq!(done(other.uninstall(&user.clone().force())), "a:foreign");
        }
        assert_eq!(refreshed(&acme("1.0", &["a"])), "", "one build may have several bundles");
        assert_eq!(refreshed(&acme("1.10", &["a"])), "a:updated b:removed");
        assert_eq!(refreshed(&acme("1.9", &["a"])), "");
        assert_eq!(done(acme("1.9", &["a"]).install(&user)), "a:newer");
        assert!(home.read(".agents/skills/a/SKILL.md").contains("1.10"));

        // Without an owner, the executable's name is the owner.
        built(&["c"], "old").install(home.path(".agents/skills")).unwrap();
        assert_eq!(refreshed(&built(&["c"], "new").into()), "c:updated");
        edit_receipt(home, ".agents/skills/c", |receipt| {
            receipt["owner"] = json!("another-program")
        });
        assert_eq!(done(Bundle::new(built(&["c"], "newer")).uninstall(&user)), "c:foreign");
    });
}

#[test]
fn the_later_build_wins_if_the_versions_do_not_decide() {
    in_own_home("bundle::ownership::the_later_build_wins_if_the_versions_do_not_decide", |home| {
        let build =
            |version: &str, text| Bundle::new(built(&["a"], text)).owner("acme").version(version);
        for (installed, ours) in [("0.0.0", "0.0.0"), ("9f3c1aa", "1a2b3c4"), ("1.0.0", "dev")] {
            for (milliseconds, expected) in [(1, ""), (-1, "a:updated")] {
                done(build(installed, "theirs").install(&Options::new().force()));
                edit_receipt(home, ".agents/skills/a", |receipt| {
                    receipt["built"] = json!(receipt["built"].as_i64().unwrap() + milliseconds);
                });
                assert_eq!(refreshed(&build(ours, "ours")), expected, "{installed} {ours}");
            }
        }
    });
}

#[test]
fn a_receipt_in_a_repository_is_the_same_on_every_machine() {
    let tree = Tree::new();
    let bundle = Bundle::new(&EMBEDDED)
        .owner("acme")
        .version("2.0")
        .project_root(tree.write(".git", "").root());
    done(bundle.install(&Options::new().project().agents(["codex"])));
    let mut receipt: Value =
        serde_json::from_str(&tree.read(".agents/skills/harbour/.embed-skill.json")).unwrap();
    receipt.as_object_mut().unwrap().retain(|key, _| key != "files" && key != "fingerprint");
    let expected = json!({
        "version": 2, "name": "harbour", "owner": "acme", "owner_version": "2.0",
        "package": "embed-skill-workspace", "source": "embedded:tests/skills",
    });
    assert_eq!(receipt, expected);
}

#[test]
fn a_program_keeps_its_copies_when_it_names_an_owner_and_they_never_override() {
    let tree = Tree::new();
    EMBEDDED.install(tree.path("to")).unwrap();
    let other = Installer::new(tree.path("to")).owner("other").install(&EMBEDDED).unwrap();
    assert!(!other.is_complete());
    let bundle = Bundle::new(&EMBEDDED).owner("acme").replace("gate", "gate");
    assert_eq!(
        done(bundle.replace("description: ", "description: New. ").install(&to(&tree))),
        "harbour:updated"
    );

    let found = Loader::new().discover(tree.path("to")).unwrap().skills;
    fs::remove_dir_all(tree.path("to")).unwrap();
    assert!(
        found
            .iter()
            .all(|skill| skill.is_installed_copy() && skill.description().starts_with("New."))
    );
    assert_eq!(EMBEDDED.overlay(&found), EMBEDDED, "the folder is not read again");
}

#[cfg(unix)]
#[test]
fn a_copy_never_overrides_a_source_that_is_behind_a_link() {
    let tree = Tree::new();
    tree.skill("real/demo").link("src", "real");
    let discover = |path| Loader::new().discover(tree.path(path)).unwrap().skills;
    discover("src").install(tree.path("to")).unwrap();
    tree.write("real/demo/new.md", "").skill("elsewhere/demo").write("elsewhere/demo/a.md", "");
    assert_eq!(discover("src").overlay(&discover("to")), discover("src"));
    assert_eq!(discover("elsewhere").overlay(&discover("to")), discover("to"));
}

#[test]
fn only_a_skill_that_is_gone_from_its_source_folder_is_removed() {
    let tree = Tree::new();
    tree.skill("src/a").skill("src/b").skill("src/deep/c").skill("src/excluded").skill("other/d");
    let install = |root, loader: Loader| {
        let skills = loader.discover(tree.path(root)).unwrap().skills;
        done(Bundle::new(skills).discovered_in(tree.path(root)).install(&to(&tree)))
    };
    install("src", Loader::new());
    install("other", Loader::new());
    for folder in ["src/b", "src/deep", "other/d"] {
        fs::remove_dir_all(tree.path(folder)).unwrap();
    }
    assert_eq!(
        install("src", Loader::new().exclude(["excluded"])),
        "a:current b:removed c:removed"
    );
    assert_eq!(names(tree.path("to")), ["a", "d", "excluded"]);
}

/// Only root can give files away, so for any other user this checks that nothing else changes.
#[cfg(unix)]
#[test]
fn everything_in_a_home_belongs_to_its_owner() {
    use std::os::unix::fs::{MetadataExt, lchown};
    in_own_home("bundle::ownership::everything_in_a_home_belongs_to_its_owner", |home| {
        home.skill(".agents/skills/old").link(".agents/skills/b", "nowhere");
        let all = || {
            walkdir::WalkDir::new(home.root()).into_iter().map(|entry| entry.unwrap().into_path())
        };
        if rustix::process::geteuid().is_root() {
            all().for_each(|path| lchown(path, Some(65534), Some(65534)).unwrap());
        }
        let owner = home.root().metadata().unwrap().uid();
        let skills = built(&["a", "b"], "1").overlay(&EMBEDDED);
        done(
            Bundle::new(skills)
                .owner("acme")
                .supersedes("old")
                .install(&Options::new().agents(["codex", "pi"]).force()),
        );
        assert!(refreshed(&acme("9.0", &["a", "b"])).contains("a:updated"));
        assert!(home.path(".agents/skills/.embed-skill-displaced/old-1").is_dir());
        for path in all() {
            assert_eq!(path.symlink_metadata().unwrap().uid(), owner, "{path:?}");
        }
    });
}

#[test]
fn two_sets_built_in_code_never_prune_each_other() {
    let tree = Tree::new();
    for version in ["1.0", "2.0"] {
        for names in [&["a", "b"][..], &["c", "d"], &["e"], &[]] {
            assert!(!done(acme(version, names).install(&to(&tree))).contains("removed"));
        }
    }
}

#[test]
fn refresh_never_brings_a_projects_skill_into_the_home() {
    in_own_home("bundle::ownership::refresh_never_brings_a_projects_skill_into_the_home", |home| {
        home.skill(".claude/skills/mine")
            .skill("project/mine")
            .skill("project/tool")
            .skill("other/tool");
        let found = |path| Loader::new().discover(home.path(path)).unwrap().skills;
        let overlaid = |path, version| {
            Bundle::new(EMBEDDED.overlay(&found(path))).owner("acme").version(version)
        };
        done(
            overlaid("project", "1.0").install(&Options::new().agents(["codex"]).skills(["tool"])),
        );
        home.write("other/tool/a.md", "");
        for bundle in
            [overlaid("project", "1.0"), overlaid("other", "2.0"), found("project").into()]
        {
            assert_eq!(refreshed(&bundle), "");
        }
        assert_eq!(names(home.path(".claude/skills/mine")), ["SKILL.md"]);
    });
}

#[test]
fn a_program_never_takes_what_the_command_installed() {
    let tree = Tree::new();
    let from_folder =
        Bundle::new(Loader::new().load(tree.skill("src/harbour").path("src/harbour")).unwrap());
    done(from_folder.install(&to(&tree)));
    for is_version_1 in [false, true] {
        if is_version_1 {
            edit_receipt(&tree, "to/harbour", |receipt| {
                *receipt =
                    json!({ "version": 1, "owner": "embed-skill", "files": receipt["files"] });
            });
        }
        assert_eq!(done(Bundle::new(&EMBEDDED).install(&to(&tree))), "harbour:foreign");
        assert_eq!(done(Bundle::new(&EMBEDDED).uninstall(&to(&tree).force())), "harbour:foreign");
    }
    assert_eq!(done(from_folder.uninstall(&to(&tree))), "harbour:removed");
}

#[test]
fn a_file_that_the_loader_leaves_out_is_not_an_edit_but_a_deleted_one_is() {
    let tree = Tree::new();
    EMBEDDED.install(tree.root()).unwrap();
    let overrides = |loader: Loader| {
        EMBEDDED.overlay(&loader.discover(tree.root()).unwrap().skills).shadowed().len()
    };
    assert_eq!(overrides(Loader::new().exclude("references")), 0);
    fs::remove_dir_all(tree.path("harbour/references")).unwrap();
    assert_eq!(overrides(Loader::new()), 1);
}
