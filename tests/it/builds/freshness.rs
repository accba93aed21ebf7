//! Every change to a skill causes a rebuild, and nothing is rebuilt without a change.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::support::assert_contains;
use crate::support::consumer::{Consumer, needs_cargo};
use crate::support::tree::skill_md;

/// Every file and link under `folder`, sorted.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}

fn set_time(path: &Path, time: SystemTime) {
    filetime::set_file_mtime(path, time.into()).unwrap();
}

fn make_old(path: &Path) {
    for entry in walkdir::WalkDir::new(path) {
        set_time(entry.unwrap().path(), SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30));
    }
}

fn listing_main(options: &str) -> String {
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

/// Builds `consumer` so that its expansion is cached, and returns a cache file that this wrote.
fn warm_up(consumer: &Consumer) -> PathBuf {
    let root = consumer.tree.root().file_name().unwrap().to_str().unwrap();
    let is_ours = |path: &PathBuf| {
        path.extension().is_some_and(|end| end == "memo")
            && fs::read_to_string(path).unwrap().contains(root)
    };
    let memos = || files_under(&Consumer::target()).into_iter().filter(is_ours);
    fs::create_dir_all(Consumer::target()).unwrap();
    memos().for_each(|memo| fs::remove_file(memo).unwrap());
    // The macro caches no expansion for files that have only just changed.
    std::thread::sleep(Duration::from_millis(2100));
    set_time(&consumer.tree.path("src/main.rs"), SystemTime::now());
    consumer.log("build");
    memos().next().expect("the expansion is cached")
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
    make_old(&tree.path("elsewhere"));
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
    needs_cargo!();
    let consumer = Consumer::new("fresh", "embed", &listing_main(""));
    assert_follows_every_change(&consumer);

    consumer.log("check");
    consumer.assert_fresh("check");
    consumer.tree.write("skills/demo/.env", "");
    assert_contains(consumer.log("check"), "[skipped-secret]");
}

#[test]
fn every_change_reaches_a_compressed_build_and_a_code_edit_compresses_nothing() {
    needs_cargo!();
    let consumer = Consumer::new("fresh-packed", "compress", &listing_main(", compress"));
    assert_follows_every_change(&consumer);

    let cache = || {
        let files = files_under(&Consumer::target().join("debug/deps"));
        let is_ours = |path: &PathBuf| {
            path.extension().is_some_and(|end| end == "input")
                && fs::read(path).unwrap().starts_with(b"twotwo")
        };
        let entry = files
            .into_iter()
            .filter(is_ours)
            .max_by_key(|path| path.parent().unwrap().metadata().unwrap().modified().unwrap())
            .unwrap();
        files_under(entry.parent().unwrap())
    };
    // Compressing a block again would rewrite its cache entry, and reset this mtime.
    let marked = SystemTime::UNIX_EPOCH + Duration::from_secs(12_345);
    let before = cache();
    before.iter().for_each(|entry| set_time(entry, marked));
    consumer.tree.write("src/main.rs", listing_main(", compress") + "// edited");
    assert_contains(consumer.log("build"), "Compiling fresh-packed");
    assert!(cache().iter().all(|entry| entry.metadata().unwrap().modified().unwrap() == marked));
    // After all those edits, only the block of SKILL.md files and the block of other text are kept.
    assert_eq!((before.len(), cache()), (4, before.clone()));
}

#[test]
fn replacing_a_skill_with_an_older_folder_rebuilds() {
    needs_cargo!();
    let main = r#"fn main() {
        let skill = embed_skill::embed_skill!("my skills/demo");
        for file in &skill.resources()[1..] { print!("{}={},", file.path(), file.text().unwrap()) }
    }"#;
    let consumer = Consumer::new("swapped", "embed", main);
    let tree = &consumer.tree;
    tree.skill("my skills/demo").write("my skills/demo/a", "1");
    assert_eq!(consumer.run(), "a=1,");

    tree.skill("next/demo").write("next/demo/a", "2").write("next/demo/b", "");
    make_old(&tree.path("next/demo"));
    fs::rename(tree.path("my skills/demo"), tree.path("previous")).unwrap();
    fs::rename(tree.path("next/demo"), tree.path("my skills/demo")).unwrap();
    assert_eq!(consumer.run(), "a=2,b=,");
    consumer.assert_fresh("build");

    // Unpacking an archive restores the times in it.
    fs::remove_dir_all(tree.path("my skills/demo")).unwrap();
    tree.skill("my skills/demo").write("my skills/demo/a", "3").write("my skills/demo/b", "");
    make_old(&tree.path("my skills/demo"));
    assert_eq!(consumer.run(), "a=3,b=,");
}

#[test]
fn a_compressed_set_drops_a_deleted_skill_even_if_its_parent_is_not_watched() {
    needs_cargo!();
    let consumer = Consumer::new("replaced-set", "compress", &listing_main(", compress"));
    let tree = &consumer.tree;
    let text = |name| skill_md(name) + &"Sort it again. ".repeat(100);
    tree.write("target/CACHEDIR.TAG", "")
        .write("skills/kept/SKILL.md", text("kept"))
        .write("skills/gone/SKILL.md", text("gone"));
    assert_eq!(consumer.run(), "gone:kept:");
    tree.write("target/touched-by-another-build", "");
    consumer.assert_fresh("build");

    fs::remove_dir_all(tree.path("skills/gone")).unwrap();
    make_old(&tree.path("skills"));
    assert_eq!(consumer.run(), "kept:");
}

#[test]
fn the_build_folder_has_no_links_to_the_sources() {
    needs_cargo!();
    let main = r#"fn main() {
        print!("{}", embed_skill::embed_skill!("src/../skills/demo").resources().len())
    }"#;
    let consumer = Consumer::new("unlinked", "embed", main);
    consumer.tree.skill("skills/demo");
    assert_eq!(consumer.run(), "1");
    let written = files_under(&Consumer::target().join("debug"));
    assert_eq!(written.iter().find(|path| path.is_symlink()), None);

    // What `rm -rf target/debug/deps/*/` does.
    for entry in fs::read_dir(Consumer::target().join("debug/deps")).unwrap() {
        let path = entry.unwrap().path().join("");
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        }
    }
    consumer.assert_fresh("build");
    consumer.tree.write("skills/demo/new.md", "");
    assert_eq!(consumer.run(), "2");
}

#[cfg(unix)]
#[test]
fn pointing_a_linked_skill_elsewhere_rebuilds() {
    needs_cargo!();
    let main = r#"fn main() {
        print!("{}", embed_skill::embed_skill!("skills/demo").resources()[1].path())
    }"#;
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
    needs_cargo!();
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

#[test]
fn the_cached_expansion_survives_a_code_edit_but_not_a_skill_edit_with_the_same_size_and_mtime() {
    needs_cargo!();
    let main =
        r#"fn main() { print!("{}", embed_skill::embed_skill!("skills/demo").description()) }"#;
    let consumer = Consumer::new("memo", "embed", main);
    let tree = &consumer.tree;
    let describe = |description: &str| {
        let text = format!("---\nname: demo\ndescription: {description}\n---\n[a](gone.md)");
        tree.write("skills/demo/SKILL.md", text);
        make_old(&tree.path("skills"));
    };
    describe("Sorts.");
    let memo = warm_up(&consumer);
    let marked = SystemTime::UNIX_EPOCH + Duration::from_secs(12_345);
    set_time(&memo, marked);
    tree.write("src/main.rs", format!("{main} // edited"));
    assert_contains(consumer.log("build"), "[broken-link]");
    assert_eq!(memo.metadata().unwrap().modified().unwrap(), marked);

    describe("Files.");
    tree.write("src/main.rs", format!("{main} // edited again"));
    assert_eq!(consumer.run(), "Files.");
}

#[test]
fn every_change_gets_past_a_warm_cache() {
    needs_cargo!();
    let consumer = Consumer::new("warm", "compress", &listing_main(", compress"));
    let tree = &consumer.tree;
    let long = |word: &str| word.repeat(100);
    tree.write(".git/HEAD", "").write(".gitignore", "*.log");
    tree.skill("skills/demo").write("skills/demo/deep/a.md", long("one"));
    tree.write("skills/demo/b.log", long("log"));

    let changes: [(&dyn Fn(), &str); 6] = [
        (&|| _ = tree.write("skills/demo/deep/a.md", long("two")), "demo:deep/a.md=two,"),
        (&|| _ = tree.write("skills/demo/deep/c", "new"), "demo:deep/a.md=two,deep/c=new,"),
        (&|| fs::remove_file(tree.path("skills/demo/deep/a.md")).unwrap(), "demo:deep/c=new,"),
        (&|| _ = tree.write(".gitignore", "deep/"), "demo:b.log=log,"),
        (&|| _ = tree.skill("skills/more/extra"), "demo:b.log=log,extra:"),
        (&|| fs::remove_dir_all(tree.path("skills/demo")).unwrap(), "extra:"),
    ];
    for (change, expected) in changes {
        warm_up(&consumer);
        change();
        assert_eq!(consumer.run(), expected);
    }
}
