//! Never stale, and never rebuilt for nothing.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::assert_contains;
use crate::support::consumer::Consumer;
use crate::support::tree::skill_md;

fn lister(options: &str) -> String {
    format!(
        r#"static ALL: embed_skill::SkillSet = embed_skill::embed_skills!("skills"{options});
        static AGAIN: embed_skill::SkillSet = embed_skill::embed_skills!("skills"{options});
        fn main() {{
            assert_eq!(ALL, AGAIN);
            for skill in &ALL {{
                print!("{{}}:", skill.name());
                for file in &skill.resources()[1..] {{
                    print!("{{}}={{}},", file.path(), &file.text().unwrap()[..3]);
                }}
            }}
        }}"#
    )
}

fn assert_follows_every_change(consumer: &Consumer) {
    let tree = &consumer.tree;
    let step = |expected: &str| {
        assert_eq!(consumer.run(), expected);
        consumer.assert_fresh("build");
    };
    let long = |word: &str| word.repeat(100);
    tree.skill("skills/demo")
        .write("skills/demo/a.md", long("one"))
        .write("elsewhere/old.md", long("old"));
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
    File::options()
        .write(true)
        .open(tree.path("elsewhere/old.md"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    step("demo:a.md=one,");

    tree.write("skills/demo/a.md", long("two"));
    step("demo:a.md=two,");
    tree.write("skills/demo/deep/copy.md", long("two"));
    step("demo:a.md=two,deep/copy.md=two,");
    tree.write("skills/demo/deep/copy.md", long("new"));
    step("demo:a.md=two,deep/copy.md=new,");
    fs::rename(tree.path("elsewhere/old.md"), tree.path("skills/demo/deep/old.md")).unwrap();
    step("demo:a.md=two,deep/copy.md=new,deep/old.md=old,");
    fs::remove_dir_all(tree.path("skills/demo/deep")).unwrap();
    step("demo:a.md=two,");
    tree.skill("skills/more/extra");
    step("demo:a.md=two,extra:");

    tree.write("skills/demo/SKILL.md", skill_md("renamed"));
    assert_contains(String::from_utf8(consumer.cargo("build").stderr).unwrap(), "[name-mismatch]");
    tree.skill("skills/demo");
    step("demo:a.md=two,extra:");
}

#[test]
fn every_change_reaches_the_next_build() {
    let consumer = Consumer::new("fresh", "embed", &lister(""));
    assert_follows_every_change(&consumer);

    consumer.log("check");
    consumer.assert_fresh("check");
    consumer.tree.write("skills/demo/.env", "");
    assert_contains(consumer.log("check"), "[skipped-secret]");
}

#[test]
fn every_change_reaches_a_compressed_build_and_a_code_edit_compresses_nothing() {
    let consumer = Consumer::new("fresh-packed", "compress", &lister(", compress"));
    assert_follows_every_change(&consumer);

    let cache = || {
        let entries = fs::read_dir(Consumer::target().join("debug/deps"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let inputs =
            entries.filter(|path| path.extension().is_some_and(|extension| extension == "input"));
        // An entry is written whenever its block is compressed.
        inputs
            .map(|path| (path.metadata().unwrap().created().ok(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = cache();
    consumer.tree.write("src/main.rs", lister(", compress") + "// edited");
    assert_contains(consumer.log("build"), "Compiling fresh-packed");
    assert!(!before.is_empty());
    assert_eq!(cache(), before);
}

#[cfg(unix)]
#[test]
fn pointing_a_linked_skill_elsewhere_rebuilds() {
    let main = r#"fn main() { print!("{}", embed_skill::embed_skill!("skills/demo").resources()[1].path()) }"#;
    let consumer = Consumer::new("relinked", "embed", main);
    let tree = &consumer.tree;
    tree.skill("v1/demo").write("v1/demo/one", "").skill("v2/demo").write("v2/demo/two", "");
    tree.link("skills/demo", "../v1/demo");
    assert_eq!(consumer.run(), "one");
    fs::remove_file(tree.path("skills/demo")).unwrap();
    tree.link("skills/demo", "../v2/demo");
    assert_eq!(consumer.run(), "two");
    consumer.assert_fresh("build");
}

#[test]
fn a_build_script_can_make_the_skill() {
    let main = r#"fn main() { print!("{:?}", embed_skill::embed_skill!("$OUT_DIR/made").meta()) }"#;
    let consumer = Consumer::new("generated", "embed", main);
    let script = format!(
        r#"fn main() {{
            let folder = std::env::var("OUT_DIR").unwrap() + "/made";
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder + "/SKILL.md", {:?}).unwrap();
        }}"#,
        skill_md("made")
    );
    consumer.tree.write("build.rs", script);
    assert_eq!(consumer.run(), r#"{"skill_source": "embedded:$OUT_DIR/made"}"#);
    consumer.assert_fresh("build");
}
