use embed_skill::{Loader, ResourceError, Skill};

use crate::support::tree::{PNG, Tree, skill_md};
use crate::support::{assert_contains, assert_refused, codes, paths};

fn load(tree: &Tree) -> Skill {
    Skill::from_directory(tree.path("demo")).unwrap()
}

#[test]
fn skill_md_must_be_there_and_spelt_right() {
    let tree = Tree::new();
    tree.write("none/README.md", "")
        .write("notepad/SKILL.md.txt", "")
        .write("folder/SKILL.md/x", "");
    tree.write("demo/skill.md", skill_md("demo"));
    assert_refused(Skill::from_directory(tree.path("none")), "missing-skill-md");
    assert_refused(Skill::from_directory(tree.path("folder")), "missing-skill-md");
    let error = assert_refused(Skill::from_directory(tree.path("notepad")), "missing-skill-md");
    assert_contains(error, "rename `SKILL.md.txt`");

    assert_refused(Skill::from_directory(tree.path("demo")), "file-name-case");
    assert_eq!(paths(&Loader::new().lenient().load(tree.path("demo")).unwrap()), ["SKILL.md"]);
}

#[test]
fn cache_editor_and_vcs_files_are_skipped_silently_and_other_dotfiles_are_kept() {
    let tree = Tree::demo();
    let skipped = [
        ".git/HEAD",
        ".DS_Store",
        "a/Thumbs.db",
        "a/__pycache__/m.pyc",
        "node_modules/x/y.js",
        ".venv/bin/python",
        ".notes.md.swp",
        "notes.md~",
        "#notes.md#",
        ".#notes.md",
        "~$plan.xlsx",
        ".~lock.plan.ods#",
        "._SKILL.md",
        "build/CACHEDIR.TAG",
        "build/out.o",
        "venv/pyvenv.cfg",
        "venv/lib/a.py",
        ".env/pyvenv.cfg",
        "any/conda-meta/history",
        ".embed-skill.json",
    ];
    let kept = [".gitignore", "SKILL.md", "a/.bashrc", "a/~draft.md", "templates/new/SKILL.md"];
    for path in skipped.iter().chain(&kept).filter(|path| **path != "SKILL.md") {
        tree.write(format!("demo/{path}"), "x");
    }
    assert_eq!(paths(&load(&tree)), kept);
    assert_eq!(load(&tree).warnings(), []);
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_unless_asked() {
    let tree = Tree::demo();
    tree.write("outside/a.md", "outside").write("outside/.env", "KEY=1");
    tree.link("demo/file.md", "../outside/a.md")
        .link("demo/folder", "../outside")
        .link("demo/gone", "nowhere");
    tree.link("demo/innocent.txt", "../outside/.env");
    assert_eq!(paths(&load(&tree)), ["SKILL.md"]);
    assert_eq!(codes(load(&tree).warnings()), ["skipped-link"; 4]);

    let followed = Loader::new().follow_links().load(tree.path("demo")).unwrap();
    assert_eq!(paths(&followed), ["SKILL.md", "file.md", "folder/a.md"]);
    assert_eq!(codes(followed.warnings()), ["skipped-secret", "skipped-link", "skipped-secret"]);

    let disguised = Tree::demo();
    disguised.write("tls.pem", "-----BEGIN PRIVATE KEY-----").write(".aws/sso/cache/a.md", "token");
    disguised.link("demo/notes.md", "../tls.pem").link("demo/data", "../.aws/sso/cache");
    assert_eq!(
        paths(&Loader::new().follow_links().load(disguised.path("demo")).unwrap()),
        ["SKILL.md"]
    );

    tree.link("nix/demo/SKILL.md", tree.path("demo/SKILL.md"));
    assert_contains(
        assert_refused(Skill::from_directory(tree.path("nix/demo")), "linked-skill-md"),
        "follow_links",
    );
    assert!(Loader::new().follow_links().load(tree.path("nix/demo")).is_ok());
}

#[cfg(target_os = "linux")]
#[test]
fn special_files_and_unportable_names_are_skipped() {
    use std::os::unix::ffi::OsStrExt;
    let tree = Tree::demo();
    tree.write("demo/~home.md", "").write(std::ffi::OsStr::from_bytes(b"demo/caf\xe9.md"), "");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(tree.path("demo/pipe"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(paths(&load(&tree)), ["SKILL.md"]);
    assert_eq!(codes(load(&tree).warnings()), ["unportable-path"; 3]);
}

#[cfg(unix)]
#[test]
fn a_file_or_folder_swapped_for_a_link_is_never_read_through() {
    use std::fs::rename;
    use std::sync::atomic::{AtomicBool, Ordering};
    let tree = Tree::demo();
    tree.write("private/a.md", "private")
        .write("demo/a.md", "public")
        .write("demo/sub/a.md", "public");
    tree.link("spare-a.md", tree.path("private/a.md")).link("spare-sub", tree.path("private"));
    let done = AtomicBool::new(false);
    let leaked = std::thread::scope(|scope| {
        scope.spawn(|| {
            for name in ["a.md", "sub"].iter().cycle().take_while(|_| !done.load(Ordering::Relaxed))
            {
                let [live, spare, aside] =
                    [format!("demo/{name}"), format!("spare-{name}"), "aside".into()]
                        .map(|p| tree.path(p));
                rename(&live, &aside)
                    .and(rename(&spare, &live))
                    .and(rename(&aside, &spare))
                    .unwrap();
            }
        });
        let loads = (0..5000).filter_map(|_| Skill::from_directory(tree.path("demo")).ok());
        let leaked = Vec::from_iter(
            loads.map(|skill| skill.resources().iter().any(|file| file.bytes() == b"private")),
        );
        done.store(true, Ordering::Relaxed);
        leaked
    });
    assert!(!leaked.is_empty(), "no load succeeded");
    assert!(!leaked.contains(&true));
}

#[test]
fn text_or_binary_is_decided_by_the_bytes() {
    let files: [(&str, &[u8], bool, &str); 10] = [
        ("Makefile", b"all:", true, "text/plain"),
        ("app.ts", b"export {}", true, "text/plain"),
        ("data.json", b"{}", true, "application/json"),
        ("icon.svg", b"<svg/>", true, "image/svg+xml"),
        ("pointer.png", b"version 1", true, "text/plain"),
        ("photo.png", PNG, false, "image/png"),
        ("misnamed.jpg", PNG, false, "image/png"),
        ("plain.pdf", b"%PDF-1.4\n", false, "application/pdf"),
        ("latin1.txt", b"caf\xe9", false, "application/octet-stream"),
        ("zero.md", b"a\0b", false, "application/octet-stream"),
    ];
    for (path, bytes, is_text, media_type) in files {
        let skill = load(Tree::demo().write(format!("demo/{path}"), bytes));
        let file = skill.resource(path).unwrap();
        assert_eq!(
            (file.text().is_some(), file.media_type(), file.bytes()),
            (is_text, media_type, bytes),
            "{path}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_mode_bit_or_a_shebang_makes_an_executable() {
    let tree = Tree::demo();
    tree.write("demo/bit.py", "")
        .chmod("demo/bit.py", 0o755)
        .write("demo/bang", "#!/bin/sh")
        .write("demo/lib.py", "");
    let skill = load(&tree);
    let executables = skill.resources().iter().filter(|file| file.is_executable());
    assert_eq!(Vec::from_iter(executables.map(|file| file.path())), ["bang", "bit.py"]);
}

#[test]
fn a_lookup_normalises_the_path_and_tells_invalid_from_missing() {
    let skill = load(
        Tree::demo()
            .write("demo/docs/api.md", "api")
            .write("demo/docs.md", "")
            .write("demo/docs-old", ""),
    );
    for path in ["docs/api.md", "./docs/api.md", "docs//api.md", "docs/./api.md", ".//docs/api.md/"]
    {
        assert_eq!(skill.resource(path).unwrap().text(), Some("api"), "{path}");
    }
    for path in ["", ".", "/docs/api.md", "~/x", "./~x", "..", "docs/../docs/api.md", "docs/.."] {
        assert!(matches!(skill.resource(path), Err(ResourceError::InvalidPath { .. })), "{path}");
    }
    for path in ["docs", "Docs/api.md", "docs\\api.md", "..a"] {
        assert!(matches!(skill.resource(path), Err(ResourceError::Missing { .. })), "{path}");
        assert!(!skill.has_resource(path));
    }
    let miss = skill.resource("API.md").unwrap_err().to_string();
    assert_eq!(miss, r#"skill "demo" has no file "API.md"; did you mean "docs/api.md"?"#);
}

#[test]
fn broken_links_are_reported_by_check_but_not_by_load() {
    let advice = |body: &str| {
        let tree = Tree::new();
        tree.write("demo/SKILL.md", skill_md("demo") + "\n" + body).write("demo/docs/a b.md", "");
        assert_eq!(load(&tree).warnings(), []);
        codes(Loader::new().check(tree.path("demo")).unwrap()[0].diagnostics()).join(" ")
    };
    let fine = [
        "[a](docs/a%20b.md#top) [b](<docs/a b.md>) [c](./docs/) [d](docs/../SKILL.md 'title')",
        "[a](https://example.com/x) [b](#part) <a@example.com> [c](mailto:a@example.com) [d]()",
        "`[a](gone.md)`\n\n```\n[b](gone.md)\n```\n\n    [c](gone.md)",
    ];
    for body in fine {
        assert_eq!(advice(body), "", "{body}");
    }
    for body in
        ["[a](gone.md)", "![a](docs/gone.png \"t\")", "[a][r]\n\n> [r]: gone.md", "[a](doc)"]
    {
        assert_eq!(advice(body), "broken-link", "{body}");
    }
    assert_eq!(advice("[a](../other/SKILL.md) [b](/etc/hosts)"), "outside-link outside-link");

    let tree = Tree::demo();
    let reports = Loader::new().check(tree.write("demo/tool/Cargo.toml", "").path("demo")).unwrap();
    assert_eq!(codes(reports[0].diagnostics()), ["not-packaged"]);
    assert!(reports[0].passed());
}

#[test]
fn the_expected_answers_are_left_out_silently_unless_included() {
    for name in ["evals.json", "trigger-evals.json", "trigger-eval.json", "eval_queries.json"] {
        let tree = Tree::demo();
        tree.write(format!("demo/evals/{name}"), "[]").write("demo/evals/files/a.csv", "");
        tree.write(format!("demo/references/evals/{name}"), "[]")
            .write("demo/.gitignore", "/evals");
        let report = Loader::new().check(tree.path("demo")).unwrap().remove(0);
        assert_eq!(
            (report.diagnostics(), report.left_out()[0].reason),
            (&[][..], embed_skill::LeftOutReason::Evals)
        );
        let count = |loader: Loader| loader.load(tree.path("demo")).unwrap().resources().len();
        assert_eq!(
            [
                Loader::new(),
                Loader::new().include("evals/files/*"),
                Loader::new().include("/evals")
            ]
            .map(count),
            [3, 4, 5]
        );
    }
    let tree = Tree::demo();
    assert!(
        Skill::from_directory(tree.write("demo/evals/how.md", "").path("demo"))
            .unwrap()
            .has_resource("evals/how.md")
    );
}

#[test]
fn an_environment_among_the_skills_own_files_takes_only_its_own_parts() {
    for folder in ["", "scripts/", "tools/python/"] {
        let tree = Tree::demo();
        for file in [
            "pyvenv.cfg",
            "bin/activate",
            "Lib/site-packages/a.py",
            "CACHEDIR.TAG",
            "sow.py",
            "etc/a.csv",
        ] {
            tree.write(format!("demo/{folder}{file}"), "");
        }
        tree.write(format!("demo/{folder}.gitignore"), "# Created by venv\n*\n");
        let found = Loader::new().discover(tree.root()).unwrap().skills;
        let skill = found.get("demo").unwrap();
        assert_eq!(
            paths(skill),
            ["SKILL.md".into(), format!("{folder}etc/a.csv"), format!("{folder}sow.py")]
        );
        assert_eq!(codes(skill.warnings()), ["skipped-environment"; 5]);
    }
}

#[test]
fn a_conda_environment_with_scripts_of_its_own_is_left_out_whole() {
    let tree = Tree::demo();
    tree.write("demo/env/conda-meta/history", "").write("demo/env/cwp.py", "");
    assert_eq!(paths(&Skill::from_directory(tree.path("demo")).unwrap()), ["SKILL.md"]);
}
