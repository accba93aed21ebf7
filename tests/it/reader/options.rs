use embed_skill::Loader;

use crate::support::tree::{Tree, skill_md};
use crate::support::{assert_contains, assert_refused, codes, paths};

#[test]
fn allow_and_deny_work_by_code_and_deny_wins() {
    let tree = Tree::new();
    tree.write("demo/SKILL.md", "---\nname: other\ndescription: d\nauthor: x\n---\n[a](gone.md)\n")
        .write("demo/.env", "");
    let load = |loader: Loader| loader.load(tree.path("demo"));

    assert_refused(load(Loader::new().allow("unknown-field")), "name-mismatch");
    let allowed = load(Loader::new().allow(["unknown-field", "name-mismatch"])).unwrap();
    assert_eq!(codes(allowed.warnings()), ["name-mismatch", "unknown-field", "skipped-secret"]);

    for code in ["unknown-field", "skipped-secret", "broken-link"] {
        let error = assert_refused(load(Loader::new().lenient().allow(code).deny(code)), code);
        assert!(!error.diagnostics()[0].passes_when_lenient());
    }
    let reports =
        Loader::new().lenient().allow(["broken-link", "unknown-field"]).check(tree.root()).unwrap();
    assert_eq!(codes(reports[0].diagnostics()), ["name-mismatch", "skipped-secret"]);
}

#[test]
fn a_bad_option_is_an_error() {
    let tree = Tree::demo();
    let bad = [
        (Loader::new().deny("unknown-feild"), "did you mean `unknown-field`?"),
        (Loader::new().allow("unsafe-name"), "cannot be allowed"),
        (Loader::new().exclude("a/[b"), "invalid glob"),
        (Loader::new().include("!a"), "invalid glob"),
    ];
    for (loader, message) in bad {
        assert_contains(assert_refused(loader.load(tree.path("demo")), "invalid-option"), message);
    }
}

#[test]
fn include_and_exclude_globs_select_files() {
    let tree = Tree::new();
    tree.write("demo/SKILL.md", skill_md("demo"));
    for path in [
        "a.log",
        "evals/b.md",
        "x/evals/c.log",
        ".env",
        ".env~",
        "node_modules/m/d.js",
        "node_modules/m/.env",
        "node_modules/e.js",
    ] {
        tree.write(format!("demo/{path}"), "");
    }
    let files = |loader: Loader| paths(&loader.load(tree.path("demo")).unwrap())[..].join(" ");
    assert_eq!(files(Loader::new().exclude("evals/**")), "SKILL.md a.log x/evals/c.log");
    assert_eq!(files(Loader::new().exclude("evals/")), "SKILL.md a.log");
    assert_eq!(files(Loader::new().exclude("*.log")), "SKILL.md evals/b.md");
    assert_eq!(files(Loader::new().exclude("./*.log")), "SKILL.md evals/b.md x/evals/c.log");
    assert_eq!(files(Loader::new().exclude("*")), "SKILL.md");

    let only = || Loader::new().exclude(["*.log", "evals"]);
    assert_eq!(files(only().include("node_modules/m/**")), "SKILL.md node_modules/m/d.js");
    assert_eq!(files(only().include("/.env")), ".env SKILL.md");
    assert_eq!(files(only().include("**")), "SKILL.md node_modules/e.js node_modules/m/d.js");
    assert_eq!(files(only().include(".env").exclude(".env")), "SKILL.md");
}
