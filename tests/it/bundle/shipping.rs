//! What a bundle installs, and where.

use embed_skill::bundle::{CodingAgent, Error, Options};
use embed_skill::{Bundle, Loader, Skill};

use super::{acme, done, refreshed, to};
use crate::disk::names;
use crate::support::tree::{PNG, Tree};
use crate::support::{assert_contains, codes, in_own_home};

fn template(frontmatter: &str) -> Skill {
    let main = format!("---\nname: demo\n{frontmatter}\n---\nUse @V@.");
    let files = [
        ("SKILL.md", main.into_bytes()),
        ("run.sh", b"#!/bin/sh\necho @V@".to_vec()),
        ("logo.png", [PNG, b"@V@"].concat()),
    ];
    Loader::new().lenient().load_files(files).unwrap()
}

#[test]
fn text_is_replaced_in_every_text_file_and_field() {
    // The unknown field and the missing quotes were accepted, and stay accepted.
    let skill = template("description: For @V@.\nversion: @V@\nmetadata:\n  v: '@V@'");
    let skills = Bundle::new(&skill).replace("@V@", "1.2 (abc)").replace("", "x").skills().unwrap();
    let stamped = skills.get("demo").unwrap();
    assert_eq!(
        (stamped.description(), stamped.instructions()),
        ("For 1.2 (abc).", "Use 1.2 (abc).")
    );
    assert_eq!(["version", "v"].map(|key| stamped.meta().get(key)), [Some("1.2 (abc)"); 2]);
    let script = stamped.resource("run.sh").unwrap();
    assert!(script.is_executable() && script.bytes().ends_with(b"echo 1.2 (abc)"));
    assert_eq!(stamped.resource("logo.png"), skill.resource("logo.png"));
}

#[test]
fn a_replacement_that_breaks_the_skill_installs_nothing() {
    let (tree, long) = (Tree::new(), "x".repeat(1024));
    for (from, replacement, code) in [
        ("@V@", "a: b", "unquoted-value"),
        ("@V@", "1 #2", "truncated-value"),
        ("@V@", "1\nextra: 2", "unknown-field"),
        ("@V@", "\0", "not-utf8"),
        ("@V@", &long, "field-length"),
        ("---", "", "missing-frontmatter"),
        ("demo", "other", "name-mismatch"),
    ] {
        let bundle = Bundle::new(template("description: For @V@.")).replace(from, replacement);
        let Err(Error::InvalidReplacement(found)) = bundle.install(&to(&tree)) else {
            panic!("{code}")
        };
        assert_eq!((codes(&found), tree.path("to").exists()), (vec![code], false));
    }
}

#[test]
fn a_new_replacement_alone_makes_a_copy_outdated() {
    in_own_home("bundle::shipping::a_new_replacement_alone_makes_a_copy_outdated", |home| {
        let bundle = |value| {
            Bundle::new(template("description: For @V@.")).owner("acme").replace("@V@", value)
        };
        done(bundle("1").install(&Options::new()));
        assert_eq!([refreshed(&bundle("1")), refreshed(&bundle("2"))], ["", "demo:updated"]);
        assert_contains(bundle("a: b").refresh(), "not valid after");
        assert_contains(home.read(".agents/skills/demo/SKILL.md"), "For 2.");

        home.write(".agents/skills/demo/run.sh", "mine");
        assert_eq!(refreshed(&bundle("3")), "demo:edited");
    });
}

#[test]
fn skills_are_chosen_by_the_program_and_by_name() {
    let tree = Tree::new();
    let (all, stub) =
        (acme("1.0", &["a", "b", "c"]), acme("2.0", &["a", "b", "c"]).installs(["a"]));
    assert_eq!(done(all.install(&to(&tree).skills(["c", "b"]))), "b:installed c:installed");
    assert_eq!(done(all.uninstall(&to(&tree).skills([""; 0]))), "");
    assert_eq!(done(all.uninstall(&to(&tree).skills(["c"]))), "c:removed");
    assert_eq!(done(stub.install(&to(&tree).skills(["a"]))), "a:installed");
    assert_eq!(done(stub.status(&to(&tree))), "a:current b:retired");

    assert!(matches!(stub.install(&to(&tree).skills(["b"])), Err(Error::NotInstallable(_))));
    assert_contains(all.install(&to(&tree).skills(["zzz"])).unwrap_err(), "choices are a, b, c");
    assert!(matches!(all.installs(["zzz"]).install(&to(&tree)), Err(Error::UnknownSkill { .. })));
    assert_eq!(done(stub.install(&to(&tree))), "a:current b:removed");
    assert_eq!(stub.skills().unwrap().len(), 3);
}

#[test]
fn the_host_adds_an_agent_and_gives_the_projects_root() {
    in_own_home("bundle::shipping::the_host_adds_an_agent_and_gives_the_projects_root", |home| {
        let pool = CodingAgent::new("pool", ".config/pool").project_folder(".pool/skills");
        let bundle = |version| acme(version, &["a"]).agent(pool).project_root(home.path("work"));
        assert!(matches!(
            bundle("1.0").install(&Options::new().project()),
            Err(Error::NoProject(_))
        ));
        assert_contains(
            bundle("1.0").install(&Options::new().agents(["pol"])).unwrap_err(),
            "\"pool\"?",
        );

        // OpenClaw reads a project's `skills`, which is where many projects keep their sources.
        home.write(".config/pool/settings", "").write(".openclaw/a", "").write("work/skills/a", "");
        let report = bundle("1.0").install(&Options::new().project()).unwrap();
        assert_eq!(report.folders()[1].agents, ["pool"]);
        assert_eq!(report.folders().len(), 2);
        assert_eq!(names(home.path("work")), [".agents", ".pool", "skills"]);

        done(bundle("1.0").install(&Options::new().agents(["pool", "antigravity"])));
        assert_eq!(refreshed(&bundle("2.0")), "a:updated a:updated");
        assert_contains(home.read(".gemini/config/skills/a/SKILL.md"), "2.0");
        assert_contains(home.read("work/.pool/skills/a/SKILL.md"), "1.0");
    });
}

#[test]
fn refresh_finds_copies_in_a_crowded_home() {
    in_own_home("bundle::shipping::refresh_finds_copies_in_a_crowded_home", |home| {
        (0..300).for_each(|number| _ = home.write(number.to_string(), ""));
        let installed = done(acme("1.0", &["a"]).install(&Options::new().agents(["all"])));
        assert_eq!(refreshed(&acme("2.0", &["a"])), installed.replace("installed", "updated"));
    });
}

#[test]
fn the_json_report_is_valid_whatever_the_paths_hold() {
    let tree = Tree::new();
    let name = if cfg!(unix) { "a \"b\"\n\u{1b}\u{1f}\\é" } else { "é" };
    let report = acme("1.0", &["a"]).status(&Options::new().dir(tree.path(name))).unwrap();
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["folders"][0]["path"], tree.path(name).to_str().unwrap());
    assert_eq!(
        (&json["ok"], &json["folders"][0]["skills"][0]["status"]),
        (&false.into(), &"absent".into())
    );
}
