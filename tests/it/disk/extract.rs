use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use embed_skill::Skill;

use super::names;
use crate::support::tree::{PNG, Tree};
use crate::support::{demo, is_subprocess, subprocess};

fn small() -> Skill {
    demo(&[("docs/a.md", b"text"), ("logo.png", PNG), ("run.sh", b"#!/bin/sh\n")])
}

/// Enough files for an extraction to be caught halfway.
fn large() -> Skill {
    let builder = Skill::builder("demo", "d");
    (0..1500)
        .fold(builder, |builder, n| builder.resource(format!("{}/{n}.md", n % 30), vec![b'x'; 100]))
        .build()
        .unwrap()
}

#[track_caller]
fn assert_intact(skill: &Skill, folder: &Path) {
    let copy = Skill::from_directory(folder).unwrap();
    assert_eq!((&copy, copy.warnings()), (skill, &[][..]));
    assert_eq!(names(folder.parent().unwrap()), ["demo"]);
}

#[test]
fn each_version_has_a_folder_of_its_own_that_is_written_once() {
    let cache = Tree::new();
    let (old, new) = (small(), demo(&[("docs/a.md", b"TEXT")]));
    let folder = old.extract_in(cache.path("a/b")).unwrap();
    let written = || folder.join("SKILL.md").metadata().unwrap().modified().unwrap();
    let first = written();

    assert_intact(&new, &new.extract_in(cache.path("a/b")).unwrap());
    assert_intact(&old, &folder);
    assert_eq!((old.extract_in(cache.path("a/b")).unwrap(), written()), (folder.clone(), first));
}

#[cfg(unix)]
#[test]
fn an_extracted_copy_is_private_and_keeps_executable_bits() {
    use std::os::unix::fs::PermissionsExt;
    let cache = Tree::new();
    let folder = small().extract_in(cache.root()).unwrap();
    let mode = |path: &str| folder.join(path).metadata().unwrap().permissions().mode();
    assert_eq!(
        [mode("..") & 0o777, mode("run.sh") & 0o100, mode("logo.png") & 0o111],
        [0o700, 0o100, 0]
    );

    cache.chmod(folder.join(".."), 0o777).chmod(folder.join("run.sh"), 0o644);
    small().extract_in(cache.root()).unwrap();
    assert_eq!([mode("..") & 0o777, mode("run.sh") & 0o100], [0o700, 0o100]);
}

#[test]
fn an_altered_copy_is_repaired() {
    let alterations: [fn(PathBuf) -> std::io::Result<()>; 4] = [
        |folder| fs::write(folder.join("docs/a.md"), "evil"),
        |folder| fs::write(folder.join("logo.png"), ""),
        |folder| fs::remove_file(folder.join("run.sh")),
        |folder| fs::remove_dir_all(&folder).and_then(|()| fs::write(folder, "a file")),
    ];
    let cache = Tree::new();
    for alter in alterations {
        alter(small().extract_in(cache.root()).unwrap()).unwrap();
        assert_intact(&small(), &small().extract_in(cache.root()).unwrap());
    }
}

#[test]
fn a_repair_keeps_files_that_a_script_saved() {
    let cache = Tree::new();
    let folder = small().extract_in(cache.root()).unwrap();
    fs::remove_file(folder.join("logo.png")).unwrap();
    cache.write(folder.join("state.json"), "saved").write(folder.join("logo.png/a"), "saved");
    cache.write(folder.join("docs/a.md"), "edit");
    let untouched = || folder.join("SKILL.md").metadata().unwrap().modified().unwrap();
    let before = untouched();

    small().extract_in(cache.root()).unwrap();
    let read = |path| cache.read(folder.join(path));
    assert_eq!(
        ["docs/a.md", "state.json", "logo.png.moved-1/a"].map(read),
        ["text", "saved", "saved"]
    );
    assert_eq!((fs::read(folder.join("logo.png")).unwrap(), untouched()), (PNG.to_vec(), before));
}

#[test]
fn a_long_unused_copy_is_removed_unless_something_was_saved_in_it() {
    let cache = Tree::new();
    let version = |text: &str| demo(&[("a/b.sh", b"#!/bin/sh"), ("a.md", text.as_bytes())]);
    let extract = |text| version(text).extract_in(cache.root()).unwrap();
    let folders = ["unused", "saved", "edited", "recent", "used again"].map(extract);
    cache.write(folders[1].join("state.json"), "{}").write(folders[2].join("a.md"), "mine");
    for (folder, days) in folders.iter().zip([40, 40, 40, 20, 40]) {
        let then = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 86_400);
        filetime::set_file_mtime(folder.parent().unwrap(), then.into()).unwrap();
    }
    extract("used again");
    extract("new");
    assert_eq!(folders.map(|folder| folder.exists()), [false, true, true, true, true]);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_or_served_through_a_link() {
    // An intact target would show being served, and an altered one would show being written to.
    for (depth, contents) in (0..4).flat_map(|depth| [(depth, "text"), (depth, "altered")]) {
        let tree = Tree::new();
        let file = small().extract_in(tree.path("cache")).unwrap().join("docs/a.md");
        // The file or one of the three folders above it is moved away, and replaced by a link.
        let replaced = file.ancestors().nth(depth).unwrap();
        fs::rename(replaced, tree.path("moved")).unwrap();
        tree.link(replaced, tree.path("moved"));
        let moved_file = if depth == 0 {
            tree.path("moved")
        } else {
            tree.path("moved").join(file.strip_prefix(replaced).unwrap())
        };

        tree.write(&moved_file, contents);
        assert_intact(&small(), &small().extract_in(tree.path("cache")).unwrap());
        assert!(!replaced.is_symlink());
        assert_eq!(tree.read(moved_file), contents);
    }
}

fn extractor(cache: &Tree) -> Command {
    let mut command = subprocess("disk::extract::extract_the_large_skill");
    command.env("CACHE", cache.root()).stdout(Stdio::null());
    command
}

#[test]
#[ignore = "other tests run it as a process"]
fn extract_the_large_skill() {
    if is_subprocess() {
        let skill = large();
        assert_eq!(
            Skill::from_directory(skill.extract_in(std::env::var("CACHE").unwrap()).unwrap())
                .unwrap(),
            skill
        );
    }
}

#[test]
fn thirty_two_processes_extract_at_once() {
    let cache = Tree::new();
    let processes = Vec::from_iter((0..32).map(|_| extractor(&cache).spawn().unwrap()));
    assert!(processes.into_iter().all(|mut process| process.wait().unwrap().success()));
    let [slot] = names(cache.root()).try_into().unwrap();
    assert_intact(&large(), &cache.path(slot).join("demo"));
}

#[test]
fn a_killed_extraction_leaves_nothing_that_looks_complete() {
    let leftovers = |cache: &Tree| {
        names(cache.root()).first().map(|slot| names(cache.path(slot))).unwrap_or_default()
    };
    // The process may finish before it is killed, so retry until a kill lands halfway.
    let killed_halfway = (0..50).find_map(|_| {
        let cache = Tree::new();
        let mut process = extractor(&cache).spawn().unwrap();
        while leftovers(&cache).is_empty() && process.try_wait().unwrap().is_none() {}
        process.kill().and_then(|()| process.wait()).unwrap();
        matches!(&leftovers(&cache)[..], [only] if only != "demo").then_some(cache)
    });
    let cache = killed_halfway.unwrap();
    assert!(embed_skill::Loader::new().discover(cache.root()).unwrap().skills.is_empty());
    assert_intact(&large(), &large().extract_in(cache.root()).unwrap());
}

#[test]
fn a_write_that_fails_halfway_leaves_nothing() {
    let cache = Tree::new();
    let unwritable = demo(&[("a.md", b""), (&"z".repeat(300), b"")]);
    let error = unwritable.extract_in(cache.root()).unwrap_err();
    assert!(error.path().starts_with(cache.root()) && std::error::Error::source(&error).is_some());
    assert!(names(cache.path(&names(cache.root())[0])).is_empty());
}
