use std::process::Command;

use embed_skill::{Installer, Loader, Skill};

use crate::support::consumer::{is_cross_compiled, stdout};
use crate::support::tree::Tree;
use crate::support::{assert_contains, assert_refused, codes, demo, in_own_home, paths};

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
    use crate::support::property::check;
    use proptest::collection::vec;
    use proptest::string::string_regex;
    use std::collections::BTreeSet;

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
    git(&["init", "--quiet", ".."]);

    // Git's versions disagree on a `**` that is only part of a name, so no line has one.
    let class = r"\[(a-b|!a|\[:(digit|xdigit|punct|graph|print|cntrl):\])\]";
    let part = format!(r"(a|b|n|\.b|\?|{class}|{class}|\\n|\\!|\\#|#|\\ | |\{{a,b\}})");
    let name = format!(r"(\*|\*\*|a|b|\*?{part}|{part}\*|{part}{part})");
    let line = || string_regex(&format!("!?/?{name}(/{name}){{0,2}}/?")).unwrap();
    let outer = || string_regex(&format!("!?(/?demo/|\\*\\*/)?{name}/?")).unwrap();
    check(
        400,
        (vec(outer(), 0..3), vec(line(), 0..5), vec(line(), 0..2)),
        |(outer, top, inner)| {
            // The skill itself stays in the repository.
            tree.write(".gitignore", outer.join("\n") + "\n!/demo\n!/demo/SKILL.md");
            tree.write("demo/.gitignore", top.join("\n"))
                .write("demo/a/.gitignore", inner.join("\n"));
            let listed = git(&["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"]);
            let expected = BTreeSet::from_iter(listed.split_terminator('\0').chain(["SKILL.md"]));
            let skill = Skill::from_directory(tree.path("demo")).unwrap();
            assert_eq!(BTreeSet::from_iter(paths(&skill)), expected);
        },
    );
}

/// A repository whose `.gitignore` files name `state.json`, `*.csv` and `generated`.
fn repository() -> Tree {
    let tree = Tree::new();
    tree.write("repo/.git/HEAD", "")
        .write("repo/.gitignore", "state.json\r\n*.csv\r\n/generated/\r\n");
    tree.write(".gitignore", "*.md");
    tree
}

/// The files besides SKILL.md that are kept of a skill in `folder`, which are the same however it
/// is reached.
#[track_caller]
fn kept_in(tree: &Tree, folder: &str) -> String {
    for file in ["state.json", "data/keys.csv", "notes.md"] {
        tree.skill(folder).write(format!("{folder}/{file}"), "");
    }
    let skill = Skill::from_directory(tree.path(folder)).unwrap();
    for root in tree.path(folder).ancestors().take_while(|above| above.starts_with(tree.root())) {
        let found = Loader::new().include(["node_modules"]).discover(root).unwrap().skills;
        assert_eq!(found.get(skill.name()), Some(&skill), "from {root:?}");
    }
    assert_eq!(skill.warnings().len() + skill.resources().len(), 4);
    paths(&skill)[1..].join(" ")
}

#[test]
fn every_gitignore_from_the_repositorys_root_down_applies() {
    let tree = repository();
    assert_eq!(kept_in(&tree, "repo/skills/a"), "notes.md");
    tree.write("repo/more/.gitignore", "!*.csv\n/deep/b/notes.md");
    assert_eq!(kept_in(&tree, "repo/more/deep/b"), "data/keys.csv");

    let included = Loader::new().include("state.json").load(tree.path("repo/skills/a")).unwrap();
    assert_eq!(paths(&included), ["SKILL.md", "notes.md", "state.json"]);
    assert_eq!(codes(included.warnings()), ["skipped-ignored"]);
    #[cfg(unix)]
    {
        let linked = Loader::new().discover(tree.link("links/a", "../repo/skills/a").path("links"));
        assert_eq!(linked.unwrap().skills.get("a").unwrap().resources().len(), 2);
    }
}

#[test]
fn rules_from_above_spare_an_ignored_downloaded_or_nested_skill() {
    for (folder, mark) in [
        ("repo/generated/skills/a", "x"),
        ("repo/vendor/crate/skills/a", "repo/vendor/crate/.cargo-checksum.json"),
        ("repo/registry/crate/skills/a", "repo/registry/crate/.cargo-ok"),
        ("repo/node_modules/package/a", "x"),
        ("repo/submodule/a", "repo/submodule/.git"),
        ("no-repository/a", "x"),
    ] {
        let tree = repository();
        assert_eq!(
            kept_in(tree.write(mark, ""), folder),
            "data/keys.csv notes.md state.json",
            "{folder}"
        );
    }
    let tree = repository();
    tree.write("repo/skills/.gitignore", "*/**");
    assert_eq!(kept_in(&tree, "repo/skills/a"), "data/keys.csv notes.md state.json");
}

#[test]
fn a_repository_of_dotfiles_applies_only_to_the_skills_that_it_tracks() {
    if is_cross_compiled() {
        return eprintln!("skipped: a cross-compiled test cannot start Git");
    }
    in_own_home(
        "reader::gitignore::a_repository_of_dotfiles_applies_only_to_the_skills_that_it_tracks",
        |home| {
            let git = |line: &str| {
                stdout(Command::new("git").args(line.split(' ')).current_dir(home.root()))
            };
            let folders =
                [".claude/skills/mine", "work/new", ".claude/skills/theirs", "Downloads/other"];
            home.write(".gitignore", "*.json");
            home.skill(folders[0]);
            git("init --quiet");
            git("add .claude/skills/mine");
            for command in ["status", "update-index --split-index"] {
                git(command);
                for (folder, is_kept) in folders.iter().zip([false, false, true, true]) {
                    let kept = kept_in(home, folder);
                    assert_eq!(kept.contains("state.json"), is_kept, "{folder}");
                }
            }
        },
    );
}

#[test]
fn an_installed_copy_keeps_the_files_of_its_receipt_and_no_other_ignored_file() {
    let tree = repository();
    let skill = demo(&[("state.json", b"{}")]);
    Installer::new(tree.path("repo/skills")).install([&skill]).unwrap();
    tree.write("repo/skills/demo/keys.csv", "");
    let copy = Skill::from_directory(tree.path("repo/skills/demo")).unwrap();
    assert_eq!(paths(&copy), ["SKILL.md", "state.json"]);
}

#[test]
fn rules_reach_past_an_environment_but_not_into_a_submodule() {
    let tree = repository();
    for file in ["pyvenv.cfg", "CACHEDIR.TAG", "state.json", "module/.git", "module/state.json"] {
        tree.skill("repo/a").write(format!("repo/a/{file}"), "");
    }
    let skill = Skill::from_directory(tree.path("repo/a")).unwrap();
    assert_eq!(paths(&skill), ["SKILL.md", "module/state.json"]);
}

#[cfg(unix)]
#[test]
fn a_followed_link_does_not_lead_to_an_ignored_file() {
    let tree = repository();
    tree.write("repo/common/.gitignore", "/private.md").skill("repo/a");
    tree.write("repo/common/private.md", "").write("repo/common/public.md", "");
    tree.link("repo/a/all", "../common").link("repo/a/one.md", "../common/private.md");
    let skill = Loader::new().follow_links().load(tree.path("repo/a")).unwrap();
    assert_eq!(paths(&skill), ["SKILL.md", "all/.gitignore", "all/public.md"]);
    assert_eq!(codes(skill.warnings()), ["skipped-ignored"; 2]);
}
