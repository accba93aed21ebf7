use embed_skill::{Loader, Skill};

use crate::support::tree::Tree;
use crate::support::{assert_contains, assert_refused, codes, paths};

#[test]
fn ignored_files_are_left_out_with_a_warning_unless_they_are_caches() {
    let tree = Tree::demo();
    tree.write(
        "demo/.gitignore",
        "\u{feff}*.log\r\n!keep.log\r\nprivate/\r\ndist/*\r\n*.md\r\nvenv\r\n__pycache__",
    );
    for path in [
        "run.log",
        "keep.log",
        "private/a",
        "private/b",
        "dist/app.js",
        "venv/pyvenv.cfg",
        "__pycache__/a",
    ] {
        tree.write(format!("demo/{path}"), "");
    }
    let load = |loader: Loader| loader.exclude(".gitignore").load(tree.path("demo")).unwrap();
    let skill = load(Loader::new());
    assert_eq!(paths(&skill), ["SKILL.md", "keep.log"]);
    assert_eq!(codes(skill.warnings()), ["skipped-ignored"; 3]);

    let skill = load(Loader::new().include(["run.log", "private/a", "dist/**"]));
    assert_eq!(paths(&skill), ["SKILL.md", "dist/app.js", "keep.log", "private/a", "run.log"]);
}

#[test]
fn an_undecodable_or_oversized_gitignore_is_an_error() {
    let load = |contents: &[u8]| {
        Skill::from_directory(Tree::demo().write("demo/.gitignore", contents).path("demo"))
    };
    assert_contains(assert_refused(load(b"\xff\xfea\0\n\0"), "not-utf8"), "UTF-16");
    assert_refused(load("*.a\n".repeat(2001).as_bytes()), "limit-exceeded");
    assert!(load(String::from_iter((0..9000).map(|n| format!("file-{n}\n"))).as_bytes()).is_ok());
}

#[cfg(unix)]
#[test]
fn gitignore_matching_agrees_with_git() {
    use crate::support::consumer::stdout;
    use crate::support::property::check;
    use proptest::collection::vec;
    use proptest::string::string_regex;
    use std::collections::BTreeSet;
    use std::process::Command;

    let tree = Tree::demo();
    for path in [
        "a.b", "n", "1", "!n", "#n", "n ", "{a,b}", "a/a", "a/b/a", "a/b/n.b", "b/a/b", "b/b.b",
        "b/n/a",
    ] {
        tree.write(format!("demo/{path}"), "");
    }
    let git = |arguments: &[&str]| {
        stdout(Command::new("git").args(arguments).current_dir(tree.path("demo")))
    };
    git(&["init", "--quiet"]);

    // Git's versions disagree on a `**` that is only part of a name, so no line has one.
    let class = r"\[(a-b|!a|\[:(digit|xdigit|punct|graph|print|cntrl):\])\]";
    let part = format!(r"(a|b|n|\.b|\?|{class}|{class}|\\n|\\!|\\#|#|\\ | |\{{a,b\}})");
    let name = format!(r"(\*|\*\*|a|b|\*?{part}|{part}\*|{part}{part})");
    let line = || string_regex(&format!("!?/?{name}(/{name}){{0,2}}/?")).unwrap();
    check(400, (vec(line(), 0..5), vec(line(), 0..2)), |(top, inner)| {
        tree.write("demo/.gitignore", top.join("\n")).write("demo/a/.gitignore", inner.join("\n"));
        let listed = git(&["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"]);
        let expected = BTreeSet::from_iter(listed.split_terminator('\0').chain(["SKILL.md"]));
        let skill = Skill::from_directory(tree.path("demo")).unwrap();
        assert_eq!(BTreeSet::from_iter(paths(&skill)), expected);
    });
}
