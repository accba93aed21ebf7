//! Fields beyond the specification's.

use std::collections::BTreeMap;

use embed_skill::{LoadError, Loader, Skill};

use crate::support::tree::{Tree, skill_md};
use crate::support::{advice, assert_contains, assert_refused, codes};

fn with_fields(fields: &str) -> String {
    skill_md("demo").replace("\n---\n", &format!("\n{fields}\n---\n"))
}

fn load(loader: &Loader, fields: &str) -> Result<Skill, LoadError> {
    loader.load_files([("SKILL.md", with_fields(fields))])
}

#[test]
fn claude_codes_fields_need_its_dialect() {
    let fields =
        "disable-model-invocation: true\nargument-hint: [bed]\nhooks:\n  Stop: []\neffort: high";
    let skill = load(&Loader::new().dialect("claude-code"), fields).unwrap();
    assert_eq!(skill.warnings(), []);
    assert!(!skill.is_model_invocable());

    for fault in load(&Loader::new(), fields).unwrap_err().diagnostics() {
        assert_contains(fault.help(), "dialect = \"claude-code\"");
    }
    assert_refused(load(&Loader::new().dialect("cursor"), fields), "invalid-option");

    let stored = serde_json::to_string(&skill).unwrap();
    assert_eq!(serde_json::from_str::<Skill>(&stored).unwrap(), skill);
}

#[test]
fn dialect_fields_are_type_checked_and_custom_fields_are_not() {
    let loader = Loader::new().dialect("claude-code");
    for field in
        ["user-invocable: flase", "context: frok", "hooks: none", "model: [a]", "paths: {a: b}"]
    {
        assert_refused(load(&loader, field), "field-type");
    }
    let skill = load(&loader.fields(["effort", "team"]), "effort: 9\nteam: [a]").unwrap();
    assert_eq!(skill.meta().get("team"), Some(r#"["a"]"#));
}

#[test]
fn a_misspelt_field_is_reported_even_if_unknown_fields_are_allowed() {
    let loader = Loader::new().allow(["unknown-field"]).fields(["reviewers"]);
    for (field, meant) in [
        ("disable-model-invokation", Some("disable-model-invocation")),
        ("user_invocable", Some("user-invocable")),
        ("allowedTools", Some("allowed-tools")),
        ("reviewer", Some("reviewers")),
        ("mode", None),
        ("version", None),
    ] {
        let tree = Tree::new();
        tree.write("demo/SKILL.md", with_fields(&format!("{field}: true")));
        let found = advice(&loader, tree.root());
        assert_eq!(codes(&found), Vec::from_iter(meant.map(|_| "unknown-field")), "{field}");
        assert!(
            found.iter().all(|found| !found.is_error() && found.help().contains(meant.unwrap()))
        );
    }
}

#[test]
fn the_frontmatter_deserialises_into_a_users_type() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Fields {
        version: String,
        limits: BTreeMap<String, u32>,
        note: String,
    }
    let loader = Loader::new().lenient();
    let skill = load(&loader, "version: 1.10\nlimits:\n  beds: 4\nnote: Use when: asked").unwrap();
    let limits = BTreeMap::from([("beds".into(), 4)]);
    assert_eq!(
        skill.frontmatter(),
        Ok(Fields { version: "1.10".into(), limits, note: "Use when: asked".into() })
    );

    let error =
        load(&loader, "limits:\n  beds: many").unwrap().frontmatter::<Fields>().unwrap_err();
    assert_contains(&error, "limits.beds: invalid type");
    assert!(!error.to_string().contains("line"), "{error}");
}
