use std::fs::File;

use embed_skill::{Loader, Skill};

use super::cases::with_lines;
use crate::support::tree::Tree;
use crate::support::{assert_contains, assert_refused};

/// Checks that loading `demo` fails on the limit `option`, and uses under 20 MiB of memory.
#[track_caller]
fn assert_exceeds(tree: &Tree, option: &str) {
    let counted = allocation_counter::measure(|| {
        assert_contains(
            assert_refused(Skill::from_directory(tree.path("demo")), "limit-exceeded"),
            option,
        );
    });
    assert!(counted.bytes_max < 20 << 20, "{}", counted.bytes_max);
}

fn with_frontmatter(lines: &str) -> Tree {
    let tree = Tree::new();
    tree.write("demo/SKILL.md", with_lines(&format!("description: d\n{lines}")));
    tree
}

#[test]
fn large_files_are_refused_before_they_are_read() {
    let sparse = |tree: &Tree, name: &str, size| {
        File::create(tree.path("demo").join(name)).unwrap().set_len(size).unwrap()
    };
    let tree = Tree::demo();
    for index in 0..40 {
        sparse(&tree, &format!("{index}.bin"), 7 << 20);
    }
    assert_exceeds(&tree, "max_bytes");
    sparse(&tree, "SKILL.md", (4 << 20) + 1);
    assert_exceeds(&tree, "max_skill_md_bytes");
}

#[test]
fn huge_deep_or_alias_heavy_frontmatter_is_refused() {
    assert_exceeds(
        &with_frontmatter(&format!("license: {}", "x".repeat(64 << 10))),
        "max_frontmatter_bytes",
    );
    for opener in ["[", "{a: ", "[\"]\", "] {
        assert_exceeds(
            &with_frontmatter(&format!("a: {}", opener.repeat(60_000 / opener.len()))),
            "max_frontmatter_depth",
        );
    }
    assert_exceeds(
        &with_frontmatter(&format!("a:\n  {}x", "- ".repeat(30_000))),
        "max_frontmatter_depth",
    );
    assert_exceeds(&with_frontmatter("a: &a [*a]"), "inside its own anchor");

    let laughs = (1..12).map(|n| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(9)));
    assert_exceeds(
        &with_frontmatter(&format!("k0: &k0 x\n{}", String::from_iter(laughs))),
        "aliases",
    );
    assert_exceeds(
        &with_frontmatter(&format!("a: &a {}\nb: [{}]", "x".repeat(30_000), "*a,".repeat(9000))),
        "aliases",
    );
}

#[test]
fn brackets_in_text_and_nesting_up_to_the_limit_are_fine() {
    let text = "[".repeat(20_000);
    let skill = Skill::from_directory(with_frontmatter(&format!("license: '{text}'")).path("demo"))
        .unwrap();
    assert_eq!(skill.license(), Some(&*text));

    let nested =
        |depth| with_frontmatter(&format!("a: {}{}", "[".repeat(depth), "]".repeat(depth)));
    assert!(Loader::new().lenient().load(nested(31).path("demo")).is_ok());
    assert_exceeds(&nested(32), "max_frontmatter_depth");
}

#[test]
fn each_limit_is_exact_and_adjustable() {
    let tree = with_frontmatter("metadata: {a: b}");
    tree.write("demo/a/b/c.md", "12345")
        .write("demo/d.md", "")
        .write("demo/.DS_Store", "not counted");
    let skill_md = tree.read("demo/SKILL.md").len() as u64;
    type Set = fn(Loader, u64) -> Loader;
    let limits: [(Set, u64); 6] = [
        (Loader::max_files, 3),
        (Loader::max_depth, 2),
        (Loader::max_bytes, skill_md + 5),
        (Loader::max_skill_md_bytes, skill_md),
        (Loader::max_frontmatter_bytes, skill_md - "---\n---\nBody\n".len() as u64),
        (Loader::max_frontmatter_depth, 2),
    ];
    for (set, enough) in limits {
        set(Loader::new(), enough).load(tree.path("demo")).unwrap();
        assert_refused(
            set(Loader::new(), enough - 1).lenient().load(tree.path("demo")),
            "limit-exceeded",
        );
    }
}

#[test]
fn too_many_files_or_folder_levels_are_refused() {
    let tree = Tree::demo();
    assert_exceeds(tree.write(format!("demo/{}x", "d/".repeat(33)), ""), "max_depth");

    let tree = Tree::demo();
    (0..10_000).for_each(|index| drop(File::create(tree.path(format!("demo/{index}"))).unwrap()));
    assert_exceeds(&tree, "max_files");
}

#[cfg(unix)]
#[test]
fn a_link_loop_is_refused_when_links_are_followed() {
    let tree = Tree::demo();
    tree.link("demo/a/back", "..");
    let error =
        assert_refused(Loader::new().follow_links().load(tree.path("demo")), "limit-exceeded");
    assert_contains(error, "leads back");
}
