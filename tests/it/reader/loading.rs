use std::error::Error;
use std::{fs, io};

use embed_skill::{Skill, SkillSet, embed_skill, embed_skills, resource};

use crate::support::tree::{Tree, skill_md};
use crate::support::{assert_contains, assert_refused};

static REVIEW: Skill = embed_skill!("skills/code-review");
const PACKED: Skill = embed_skill!("skills/code-review", compress);
static ALL: SkillSet = embed_skills!("skills");

#[test]
fn embedded_equals_loaded_and_only_the_source_differs() {
    let loaded = Skill::from_directory("skills/code-review").unwrap();
    assert_eq!([&REVIEW, &PACKED, ALL.get("code-review").unwrap()], [&loaded; 3]);
    assert_eq!(PACKED.instructions(), loaded.instructions());
    assert_eq!(loaded.meta().get("skill_source"), Some("skills/code-review"));
    assert_eq!(REVIEW.meta().get("skill_source"), Some("embedded:skills/code-review"));
    assert_eq!(
        resource!(PACKED, "./references/severity.md"),
        loaded.resource("references/severity.md").unwrap()
    );
    assert_ne!(&REVIEW, ALL.get("release-notes").unwrap());
}

#[test]
fn reading_an_embedded_skill_allocates_nothing() {
    let mut seen = 0;
    let counted = allocation_counter::measure(|| {
        for skill in ALL.clone().iter().chain([&REVIEW.clone()]) {
            seen += skill.name().len() + skill.description().len() + skill.instructions().len();
            seen += skill.license().map_or(0, str::len) + skill.compatibility().map_or(0, str::len);
            seen += skill.allowed_tools().count()
                + skill.meta().iter().count()
                + skill.warnings().len();
            seen += skill.meta().get("skill_source").unwrap().len();
            for file in skill.resources() {
                let found = skill.resource(file.path()).unwrap();
                seen +=
                    found.bytes().len() + found.text().unwrap().len() + found.media_type().len();
            }
            assert!(
                skill.has_resource(".//SKILL.md")
                    && !skill.has_resource("gone")
                    && ALL.get(skill.name()).is_some()
            );
        }
    });
    assert_eq!(counted.count_total, 0);
    assert!(seen > 5000);
}

#[test]
fn a_compressed_skill_is_unpacked_on_first_use_and_once() {
    static LAZY: SkillSet = embed_skills!("skills", compress);
    let listing = allocation_counter::measure(|| {
        for (packed, plain) in LAZY.iter().zip(&ALL) {
            assert_eq!((packed.name(), packed.description()), (plain.name(), plain.description()));
            assert_eq!(packed.resources()[0].size(), plain.resources()[0].size());
        }
    });
    assert_eq!(listing.count_total, 0);

    let first_use = || {
        let mut address = 0;
        let counted = allocation_counter::measure(|| {
            address = LAZY.iter().next().unwrap().instructions().as_ptr().addr()
        });
        (address, counted.count_total)
    };
    let uses = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(first_use)).map(|thread| thread.join().unwrap())
    });
    assert!(uses.iter().all(|(address, _)| *address == uses[0].0));
    assert_eq!(uses.iter().filter(|(_, allocations)| *allocations > 0).count(), 1);
    assert_eq!(LAZY, ALL);
}

#[test]
fn loading_needs_little_more_memory_than_the_files() {
    let tree = Tree::demo();
    for index in 0..20 {
        tree.write(format!("demo/{index}.md"), "x".repeat(1 << 20));
    }
    let counted =
        allocation_counter::measure(|| drop(Skill::from_directory(tree.path("demo")).unwrap()));
    assert!((20 << 20..21 << 20).contains(&counted.bytes_max), "{}", counted.bytes_max);
}

#[test]
fn a_skill_is_a_cheap_shareable_snapshot_with_a_short_debug() {
    fn shareable<T: Clone + Send + Sync + 'static>(value: T) -> T {
        value
    }
    let tree = Tree::demo();
    let skill =
        shareable(Skill::from_directory(tree.write("demo/a.md", "before").path("demo")).unwrap());
    fs::remove_dir_all(tree.write("demo/a.md", "after").path("demo")).unwrap();
    assert_eq!(skill.resource("a.md").unwrap().text(), Some("before"));
    assert_eq!(allocation_counter::measure(|| drop(skill.clone())).count_total, 0);
    let debug = format!("{skill:?} {:?}", skill.resources());
    assert!(
        debug.contains("a.md") && !debug.contains("before") && !debug.contains("street"),
        "{debug}"
    );
}

#[test]
fn the_folder_may_be_given_with_dots_extra_slashes_or_a_link() {
    let tree = Tree::demo();
    tree.write("demo/sub/a.md", "");
    for path in ["demo/", "demo/.", "./demo//", "demo/sub/.."] {
        assert_eq!(Skill::from_directory(tree.path(path)).unwrap().name(), "demo", "{path}");
    }
    #[cfg(unix)]
    {
        tree.write("store/abc123/SKILL.md", skill_md("post"))
            .link("post", "store/abc123")
            .link("current", "demo");
        assert_eq!(Skill::from_directory(tree.path("post")).unwrap().name(), "post");
        assert_eq!(Skill::from_directory(tree.path("current")).unwrap().name(), "demo");
    }
}

#[test]
fn an_io_failure_carries_the_folder_the_name_and_the_cause() {
    let tree = Tree::new();
    let error = assert_refused(Skill::from_directory(tree.path("absent")), "not-a-directory");
    assert_eq!((error.directory(), error.skill()), (&*tree.path("absent"), "absent"));
    let cause = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::NotFound);

    #[cfg(unix)]
    {
        let error = assert_refused(
            Skill::from_directory(tree.link("loop", "loop").path("loop")),
            "unreadable",
        );
        assert!(error.source().is_some());
    }
}

#[test]
fn only_an_absent_folder_falls_back() {
    let tree = Tree::demo();
    tree.write("file", "").write("empty/.keep", "").write("broken/SKILL.md", skill_md("other"));
    let load = |path| Skill::from_directory_or(tree.path(path), &REVIEW);
    assert_eq!(load("absent").unwrap(), REVIEW);
    assert_eq!(load("absent/too").unwrap(), REVIEW);
    assert_eq!(load("demo").unwrap().name(), "demo");
    assert_contains(assert_refused(load("file"), "not-a-directory"), "not a folder");
    assert_refused(load("empty"), "missing-skill-md");
    assert_refused(load("broken"), "name-mismatch");
    #[cfg(unix)]
    {
        tree.link("dangling", "nowhere");
        for path in ["dangling", "dangling/", "dangling/demo"] {
            assert_refused(load(path), "not-a-directory");
        }
    }
}
