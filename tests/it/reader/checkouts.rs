//! What Git and other systems do to a skill on its way to a machine.

use embed_skill::{Loader, Skill};

use crate::support::tree::{Tree, skill_md};
use crate::support::{advice, assert_contains, assert_refused, codes};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:abab\nsize 48211\n";

#[test]
fn an_lfs_pointer_is_reported_as_a_resource_an_archive_or_skill_md() {
    let tree = Tree::demo();
    tree.write("demo/map.png", POINTER).write("a.skill", POINTER).write("b/SKILL.md", POINTER);

    assert_refused(Skill::from_directory(tree.path("demo")), "lfs-pointer");
    assert_eq!(
        codes(Loader::new().lenient().load(tree.path("demo")).unwrap().warnings()),
        ["lfs-pointer"]
    );
    for path in ["demo", "a.skill", "b"] {
        assert_contains(Skill::from_directory(tree.path(path)).unwrap_err(), "git lfs pull");
    }
}

#[test]
fn a_shebang_that_ends_in_cr_is_reported() {
    let tree = Tree::demo();
    tree.write("demo/go.sh", "#!/bin/sh\r\necho\r\n").write("demo/a.rs", "#![no_std]\r\n");
    tree.write("demo/ok.sh", "#!/bin/sh\necho '\r\n'");
    assert_eq!(codes(&advice(&Loader::new(), tree.root())), ["crlf-script"]);
}

#[test]
fn a_link_that_git_wrote_as_text_is_reported() {
    let tree = Tree::new();
    tree.skill("common/pond").skill("set/demo").write("set/pond", "../common/pond");
    tree.write("set/demo/api.md", "../../common/api.md").write("set/demo/.nvmrc", "20.1");
    tree.write("set/shed/SKILL.md", "../../common/shed.md").write("set/LICENSE", "MIT/X11");

    let found = Loader::new().discover(tree.path("set")).unwrap();
    let demo = found.skills.get("demo").unwrap();
    assert_eq!(codes(demo.warnings()), ["skipped-link"]);
    assert!(demo.has_resource("api.md"));
    assert_eq!(found.failures.len(), 2);
    let direct = Skill::from_directory(tree.path("set/pond")).unwrap_err();
    for error in found.failures.iter().chain([&direct]) {
        assert_contains(error, "Git wrote a link as a text file");
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the file system may compose the names")]
fn a_mismatch_caused_by_an_nfd_file_name_is_explained() {
    let tree = Tree::new();
    let korean = "\u{1112}\u{1161}\u{11ab}.md";
    tree.write("demo/SKILL.md", skill_md("demo") + "[a](caf\u{e9}.md) [b](\u{d55c}.md)");
    tree.write("demo/cafe\u{301}.md", "").write(format!("demo/{korean}"), "");
    tree.write("re\u{301}sume\u{301}/SKILL.md", skill_md("r\u{e9}sum\u{e9}"));

    let found = advice(&Loader::new().allow(["name-format"]), tree.root());
    assert_eq!(codes(&found), ["broken-link", "broken-link", "name-mismatch"]);
    found.iter().for_each(|diagnostic| assert_contains(diagnostic.help(), "NFD"));
    let skill = Skill::from_directory(tree.path("demo")).unwrap();
    assert_contains(skill.resource("caf\u{e9}.md").unwrap_err(), "NFD");
}

#[test]
fn a_search_says_when_a_root_skill_hides_others() {
    let tree = Tree::demo();
    tree.skill("demo/skills/pond");
    let found = Loader::new().discover(tree.path("demo")).unwrap();
    assert_eq!(codes(found.skills.get("demo").unwrap().warnings()), ["skipped-skills"]);
    assert_eq!(Skill::from_directory(tree.path("demo")).unwrap().warnings(), []);
}
