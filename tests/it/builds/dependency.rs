//! embed-skill as a dependency: the crates it brings in, and its macros in other crates.

use crate::support::assert_contains;
use crate::support::consumer::{Consumer, needs_cargo};

#[test]
fn embed_alone_links_no_parser_serde_or_runtime() {
    needs_cargo!();
    let consumer = Consumer::new("lean", "embed", "fn main() {}");
    let tree = |edges: &str| {
        let output =
            consumer.cargo(&format!("tree --prefix none --format {{lib}} --edges {edges}"));
        let names = String::from_utf8(output.stdout).unwrap();
        std::collections::BTreeSet::from_iter(names.split_whitespace().map(str::to_owned))
    };
    assert_eq!(
        Vec::from_iter(tree("normal,no-proc-macro")),
        ["embed_skill", "embed_skill_format", "strsim"]
    );
    let compiled = tree("normal,build");
    assert!(
        compiled.contains("granit_parser")
            && !compiled.contains("serde")
            && !compiled.contains("regex")
    );
}

/// With both of its crypto providers enabled, rustls panics unless the program has chosen one.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[test]
fn providers_turn_on_no_cryptography_feature_of_rustls() {
    needs_cargo!();
    let consumer = Consumer::new("own-tls", "providers", "fn main() {}");
    let output = consumer.cargo("tree --prefix none --depth 0 --format {f} --package rustls");
    assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), "std,tls12");
}

#[test]
fn the_macros_work_renamed_re_exported_and_among_clashing_names() {
    needs_cargo!();
    let main = r#"
        #![forbid(unsafe_code, warnings)]
        pub struct Contents;
        pub enum Option { Some, None }
        pub fn skill() {}
        const RENAMED: sk::Skill = sk::embed_skill!("skills/demo",);
        static THROUGH: facade::inner::SkillSet = facade::embed_skills!("skills");
        fn main() {
            let skill = sk::embed_skill!("./skills/demo/");
            let resource = sk::resource!(RENAMED, "SKILL.md");
            assert_eq!(THROUGH.get("demo"), Some(&skill));
            print!("{} {}", RENAMED.name(), resource.path());
        }"#;
    let consumer = Consumer::new("renamed", "embed", main);
    let dependency = Consumer::dependency("sk", "embed");
    consumer.manifest(&format!("{dependency}facade = {{ path = 'facade' }}"));
    let facade =
        format!("[package]\nname = 'facade'\nedition = '2018'\n[dependencies]\n{dependency}");
    consumer.tree.skill("skills/demo").write("facade/Cargo.toml", facade).skill("facade/own");
    let library = r#"
        pub use sk as inner;
        pub use sk::embed_skills;
        pub static OWN: sk::Skill = sk::embed_skill!("own");"#;
    consumer.tree.write("facade/src/lib.rs", library);
    assert_eq!(consumer.run(), "demo SKILL.md");
    consumer.assert_fresh("build");
}

#[test]
fn advice_and_skips_are_compiler_warnings_until_allowed() {
    needs_cargo!();
    let main = |options| {
        format!(
            r#"fn main() {{
                print!("{{}}", embed_skill::embed_skill!("demo", lenient{options}).warnings().len())
            }}"#
        )
    };
    let consumer = Consumer::new("warned", "embed", &main(""));
    consumer
        .tree
        .write("demo/SKILL.md", "---\nname: demo\ndescription: d\nextra: x\n---\n[a](gone.md)")
        .write("demo/.env", "");
    let log = consumer.log("build");
    assert_contains(&log, "[broken-link]: the skill has no `gone.md`");
    assert_contains(&log, "--> demo/SKILL.md:6:1");
    assert_contains(&log, "[skipped-secret]");
    assert_contains(&log, "generated 2 warnings");

    consumer.tree.write("src/main.rs", main(r#", allow = ["broken-link", "skipped-secret"]"#));
    assert!(!consumer.log("build").contains("warning"));
    assert_eq!(consumer.run(), "2");
}

#[test]
fn the_macros_take_archives_and_dialects() {
    use crate::support::tree::skill_md;

    needs_cargo!();
    let main = r#"
        static DEMO: embed_skill::Skill =
            embed_skill::embed_skill!("demo.skill", dialect = "claude-code", fields = ["team"]);
        fn main() { print!("{} {}", DEMO.resources().len(), DEMO.meta().get("team").unwrap()); }"#;
    let consumer = Consumer::new("archived", "embed", main);
    let pack = |team: &str| {
        let text =
            skill_md("demo").replace("\n---\n", &format!("\nteam: {team}\nmodel: opus\n---\n"));
        let files =
            [("SKILL.md", (text + "Read `references/a.md`.").into_bytes()), ("a.bin", vec![0xff])];
        let skill = embed_skill::Loader::new().lenient().load_files(files).unwrap();
        consumer.tree.write("demo.skill", skill.pack().unwrap().bytes());
    };
    pack("web");
    assert_contains(String::from_utf8(consumer.cargo("build").stderr).unwrap(), "`zip` feature");

    consumer.manifest(&Consumer::dependency("embed-skill", "embed zip"));
    assert_contains(consumer.log("build"), "[missing-file]");
    assert_eq!(consumer.run(), "2 web");
    consumer.assert_fresh("build");
    consumer.tree.write("src/main.rs", format!("{main} // The advice is kept, and not lost."));
    assert_contains(consumer.log("build"), "[missing-file]");
    pack("data");
    assert_eq!(consumer.run(), "2 data");

    consumer.tree.write("src/main.rs", main.replace("dialect = \"claude-code\"", "lenient"));
    assert!(!consumer.log("build").contains("warning"));
}

#[test]
fn a_published_package_is_warned_of_skills_that_cargo_would_drop() {
    needs_cargo!();
    let consumer = Consumer::new("packaged", "embed", "");
    let workspace =
        "[workspace]\nresolver = '3'\nmembers = ['tool']\n[workspace.package]\npublish = false";
    consumer.tree.write("Cargo.toml", workspace).skill("skills/demo").skill("tool/skills/demo");
    consumer.tree.write("tool/other/Cargo.toml", "").skill("tool/other/skills/demo");
    let log = |arguments: &str, package: &str| {
        let dependency = Consumer::dependency("embed-skill", "embed");
        let manifest = format!(
            "[package]\nname = 'tool'\nedition = '2024'\n{package}\n[dependencies]\n{dependency}"
        );
        let main = format!("fn main() {{ let _ = embed_skill::embed_skills!({arguments}); }}");
        consumer.tree.write("tool/Cargo.toml", manifest);
        if std::fs::read_to_string(consumer.tree.path("tool/src/main.rs")).ok().as_ref()
            != Some(&main)
        {
            consumer.tree.write("tool/src/main.rs", main);
        }
        consumer.log("check")
    };
    let published = "version = '1.0.0'";
    assert_contains(log("\"other/skills\"", published), "inside another package");
    assert_contains(log("\"../skills\"", published), "[not-packaged]");
    for package in
        ["version = '1.0.0'\npublish = false", "version = '1.0.0'\npublish.workspace = true", ""]
    {
        assert!(!log("\"../skills\"", package).contains("warning"), "{package}");
    }
    for arguments in [r#""../skills", allow = ["not-packaged"]"#, r#""src/../skills""#] {
        assert!(!log(arguments, published).contains("warning"), "{arguments}");
    }
}
