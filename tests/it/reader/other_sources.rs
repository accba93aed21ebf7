//! Skills from the builder, from include_dir and from serde pass the rules for a folder.

use embed_skill::{Code, Loader, Origin, Skill};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use crate::support::tree::{PNG, Tree, skill_md};
use crate::support::{assert_contains, assert_refused, codes, paths};

#[test]
fn the_builder_keeps_every_value_as_text() {
    let tricky = "a: b #c\n---\nname: \"other\" \\ \u{85}\u{2028}end";
    let skill = Skill::builder("demo", tricky)
        .instructions("---\nBody")
        .license("old")
        .license("MIT")
        .compatibility("jq")
        .allowed_tools("Read, Bash(git log)")
        .meta(tricky, "1.10")
        .executable("./bin//run", "x")
        .build()
        .unwrap();
    assert_eq!((skill.description(), skill.instructions()), (tricky, "---\nBody"));
    assert_eq!((skill.license(), skill.compatibility()), (Some("MIT"), Some("jq")));
    assert_eq!(Vec::from_iter(skill.allowed_tools()), ["Read", "Bash(git log)"]);
    assert_eq!(skill.meta().get(tricky), Some("1.10"));
    assert!(skill.resource("bin/run").unwrap().is_executable());
}

#[test]
fn the_builder_applies_the_rules() {
    let demo = || Skill::builder("demo", "d");
    assert_refused(Skill::builder("Demo", "d").build(), "name-format");
    assert!(Skill::builder("Demo", "d").build_with(&Loader::new().lenient()).is_ok());
    assert_refused(Skill::builder("demo", " ").build(), "missing-field");
    for path in ["../a", "/a", "", "~/../a", "a\0", "SKILL.md", "SKILL.md/a"] {
        assert_refused(demo().resource(path, "x").build(), "invalid-path");
    }
    assert_refused(
        demo().resource("a", "").resource("b", "").build_with(&Loader::new().max_files(2)),
        "limit-exceeded",
    );

    let skipped = [".env", ".ssh/a", ".ssh/b", ".git/HEAD", "cache/CACHEDIR.TAG", "cache/a", "~a"];
    let skill = skipped
        .into_iter()
        .fold(demo(), |builder, path| builder.resource(path, "x"))
        .build()
        .unwrap();
    assert_eq!(paths(&skill), ["SKILL.md"]);
    assert_eq!(codes(skill.warnings()), ["skipped-secret", "skipped-secret", "unportable-path"]);
}

#[test]
fn include_dir_gives_the_same_skill() {
    static SKILLS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/skills");
    let bundled = Skill::from_include_dir(SKILLS.get_dir("release-notes").unwrap()).unwrap();
    assert_eq!(bundled, Skill::from_directory("skills/release-notes").unwrap());
    assert_refused(Skill::from_include_dir(&SKILLS), "missing-skill-md");
}

/// Users have stored this. It must open in every later release.
fn version_1() -> Value {
    json!({
        "version": 1, "name": "demo", "source": "somewhere", "allow": [], "include": [],
        "files": [
            { "path": "SKILL.md", "executable": false, "contents": { "text": "---\nname: demo\ndescription: d\n---\nBody" } },
            { "path": "bin/tool", "executable": true, "contents": { "base64": "AAEC" } },
        ],
    })
}

#[test]
fn the_stored_format_is_pinned() {
    let skill: Skill = serde_json::from_value(version_1()).unwrap();
    assert_eq!(
        (skill.instructions(), skill.meta().get("skill_source")),
        ("Body", Some("somewhere"))
    );
    assert_eq!(skill.resource("bin/tool").unwrap().bytes(), [0, 1, 2]);
    assert_eq!(serde_json::to_value(&skill).unwrap(), version_1());
}

#[test]
fn deserialising_applies_the_rules() {
    let tampered = [
        ("demo", "Demo", "name-format"),
        ("bin/tool", "../tool", "invalid-path"),
        ("\"version\":1", "\"version\":2", "version 2"),
    ];
    for (from, to, message) in tampered {
        assert_contains(
            serde_json::from_str::<Skill>(&version_1().to_string().replace(from, to)).unwrap_err(),
            message,
        );
    }
}

#[test]
fn a_stored_skill_keeps_every_file_whatever_rules_have_been_added() {
    let token = crate::support::token(1);
    let files = [
        (".gitignore", "*.log\n".to_owned()),
        (".kube/config", format!("token: {token}")),
        ("credentials.json", format!(r#"{{"client_secret": "{token}"}}"#)),
        ("run.log", String::new()),
        ("venv/pyvenv.cfg", String::new()),
    ];
    let mut stored = version_1();
    let list = stored["files"].as_array_mut().unwrap();
    for (path, text) in files {
        list.push(json!({ "path": path, "executable": false, "contents": { "text": text } }));
    }
    list.sort_by_key(|file| file["path"].to_string());
    let skill: Skill = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!((skill.resources().len(), skill.warnings()), (7, &[][..]));
    assert_eq!(serde_json::to_value(&skill).unwrap(), stored);
}

#[test]
fn files_from_any_source_pass_the_rules_for_a_folder() {
    let main = skill_md("any-name");
    let files = [("SKILL.md", &*main, 0o644), ("./bin/go", "", 0o100755), (".env", "", 0o600)];
    let skill = Loader::new().load_files(files).unwrap();
    assert_eq!((paths(&skill), skill.origin()), (vec!["SKILL.md", "bin/go"], &Origin::Code));
    assert_eq!(skill.warnings()[0].kind(), Code::SkippedSecret);
    assert!(skill.resource("bin/go").unwrap().is_executable());
    assert_eq!(Loader::new().load_files(skill.resources()).unwrap(), skill);

    assert_refused(Loader::new().deny(Code::SkippedSecret).load_files(files), "skipped-secret");
    let deep = "a/".repeat(100_000) + "b";
    assert_refused(Loader::new().load_files([("SKILL.md", &*main), (&deep, "")]), "limit-exceeded");
}

#[test]
fn the_origin_is_typed_and_a_label_is_never_taken_for_a_path() {
    let Origin::Embedded(call) = embed_skill::embed_skill!("skills/code-review").origin().clone()
    else {
        panic!()
    };
    assert_eq!((call.package(), call.path()), (Some(env!("CARGO_PKG_NAME")), "skills/code-review"));

    let loaded = Skill::from_directory("skills/code-review").unwrap();
    assert_eq!(
        loaded.origin(),
        &Origin::Folder(std::path::absolute("skills/code-review").unwrap())
    );
    let stored: Skill = serde_json::from_value(serde_json::to_value(&loaded).unwrap()).unwrap();
    assert_eq!(stored.origin(), &Origin::Code);
}

#[test]
fn a_skill_loaded_with_exceptions_round_trips() {
    let tree = Tree::new();
    tree.write(
        "demo/skill.md",
        "---\nname: Other\ndescription: Use when: x\ntags: [a]\n---\r\nA\r\nB",
    );
    tree.write("demo/[x]/.env", "A=1")
        .write("demo/node_modules/a.png", PNG)
        .write("demo/cache/CACHEDIR.TAG", "");
    let skill = Loader::new()
        .lenient()
        .include([".env", "node_modules", "cache"])
        .load(tree.path("demo"))
        .unwrap();
    assert_eq!(skill.resources().len(), 4);
    let copy: Skill = serde_json::from_str(&serde_json::to_string(&skill).unwrap()).unwrap();
    assert_eq!(copy, skill);
    // Earlier releases filled this list.
    let mut stored = json!(skill);
    stored["include"] = json!(["[x]/.env", "cache", "node_modules"]);
    assert_eq!(serde_json::from_value::<Skill>(stored).unwrap(), skill);
    assert!(copy.meta().iter().eq(skill.meta().iter()));
}
