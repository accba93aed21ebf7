use embed_skill::{LoadError, Loader, Skill};

use super::cases::{LENIENT, REFUSED, SAME_AS_CLEAN, VALID, with_lines};
use crate::support::tree::{Tree, skill_md};
use crate::support::{assert_contains, assert_refused, codes};

fn load_as(folder: &str, loader: &Loader, text: impl AsRef<[u8]>) -> Result<Skill, LoadError> {
    let tree = Tree::new();
    loader.load(tree.write(format!("{folder}/SKILL.md"), text).path(folder))
}

fn load(text: impl AsRef<[u8]>) -> Result<Skill, LoadError> {
    load_as("demo", &Loader::new(), text)
}

fn value(skill: &Skill, key: &str) -> String {
    match key {
        "description" => skill.description().to_owned(),
        "tools" => skill.allowed_tools().collect::<Vec<_>>().join("|"),
        key => skill.meta().get(key).unwrap().to_owned(),
    }
}

#[test]
fn line_endings_boms_and_yaml_styles_do_not_change_the_skill() {
    for (what, text) in SAME_AS_CLEAN {
        let skill = load(text).unwrap_or_else(|error| panic!("{what}: {error}"));
        let read = (skill.name(), skill.description(), skill.instructions());
        assert_eq!(read, ("demo", "Sorts the post.", "One\nTwo"), "{what}");
        assert_eq!(skill.meta().iter().count(), 1, "{what}");
        assert_eq!(skill.warnings(), [], "{what}");
        assert_eq!(skill.resource("SKILL.md").unwrap().text(), Some(*text), "{what}");
    }
}

#[test]
fn values_are_kept_as_written() {
    for (lines, key, expected) in VALID {
        assert_eq!(value(&load(with_lines(lines)).unwrap(), key), *expected, "{lines}");
    }
}

#[test]
fn instructions_are_never_escaped_or_cut() {
    let body = "$1 {name} <i>&amp;</i>\n\n---\n\nname: other\rend";
    let head = "---\nname: demo\ndescription: d\n---";
    assert_eq!(load(format!("{head}\n{body}\n")).unwrap().instructions(), body);
    assert_eq!(load(head).unwrap().instructions(), "");
}

#[test]
fn strict_refuses_and_lenient_keeps_with_a_warning() {
    for &(lines, code, line, column, key, expected) in LENIENT {
        let error = assert_refused(load(with_lines(lines)), code);
        let found = &error.diagnostics()[0];
        assert_eq!((found.line(), found.column()), (Some(line), Some(column)), "{error}");
        assert!(found.passes_when_lenient());

        let skill = load_as("demo", &Loader::new().lenient(), with_lines(lines)).unwrap();
        assert_eq!(value(&skill, key), expected);
        assert_eq!(codes(skill.warnings()), [code]);
    }
}

#[test]
fn malformed_files_are_refused_in_every_mode_with_their_cause() {
    for &(bytes, code, line, cause) in REFUSED {
        for loader in [Loader::new(), Loader::new().lenient()] {
            let error = assert_refused(load_as("demo", &loader, bytes), code);
            assert_eq!(error.diagnostics()[0].line(), Some(line), "{error}");
            assert_contains(&error, cause);
            assert!(!error.to_string().contains(['\x1b', '\0', '\r']), "{error:?}");
            assert!(!error.diagnostics()[0].passes_when_lenient());
        }
    }
}

#[test]
fn strict_mode_checks_a_names_format_length_and_folder() {
    let lenient = Loader::new().lenient();
    let (longest, too_long) = ("n".repeat(64), "n".repeat(65));
    for name in ["a", "7", "pdf-2-text", &longest] {
        assert_eq!(load_as(name, &Loader::new(), skill_md(name)).unwrap().name(), name);
    }
    let faults =
        ["Post", "a--b", "-a", "a-", "a_b", "a b", "pöst"].map(|name| (name, "name-format"));
    for (name, code) in faults.into_iter().chain([(&*too_long, "field-length")]) {
        assert_refused(load_as(name, &Loader::new(), skill_md(name)), code);
        assert_eq!(load_as(name, &lenient, skill_md(name)).unwrap().name(), name);
    }
    assert_refused(load(skill_md("other")), "name-mismatch");
    assert_eq!(load_as("demo", &lenient, skill_md("other")).unwrap().name(), "other");
}

#[test]
fn lengths_count_characters() {
    for (key, max) in [("description: ", 1024), ("description: d\ncompatibility: ", 500)] {
        let text = |length| with_lines(&format!("{key}{}", "ż".repeat(length)));
        assert!(load(text(max)).is_ok());
        assert_refused(load(text(max + 1)), "field-length");
        let kept = load_as("demo", &Loader::new().lenient(), text(max + 1)).unwrap();
        assert_eq!(kept.compatibility().unwrap_or(kept.description()).chars().count(), max + 1);
    }
}

#[test]
fn meta_has_a_fixed_order_and_later_entries_win() {
    let lines = "allowed-tools: Read\nlicense: MIT\ndescription: d\n\
        metadata:\n  z: 1\n  license: x\n  skill_source: x\n  a: 2";
    let skill = load(with_lines(lines)).unwrap();
    let keys: Vec<_> = skill.meta().iter().map(|(key, _)| key).collect();
    assert_eq!(keys, ["z", "a", "license", "allowed-tools", "skill_source"]);
    assert_eq!(skill.license(), Some("MIT"));
    assert!(skill.meta().get("skill_source").unwrap().ends_with("demo"));
}

#[test]
fn all_errors_are_rendered_together_with_source_excerpts() {
    let tree = Tree::new();
    tree.write(
        "demo/SKILL.md",
        "---\nname: other\ncompatibility: It's: 語語\nlicence:\tMIT\n---\n",
    );
    let rendered = Skill::from_directory(tree.path("demo")).unwrap_err().to_string();
    let expected = r#"cannot load the skill in `demo`

error[name-mismatch]: the name is `other`, but the folder is `demo`
 --> demo/SKILL.md:2:7
  |
2 | name: other
  |       ^^^^^
  = help: rename one of them to match the other
  = note: `lenient`, or `allow = ["name-mismatch"]`, lets this pass

error[unquoted-value]: this value is not valid YAML without quotes
 --> demo/SKILL.md:3:16
  |
3 | compatibility: It's: 語語
  |                ^^^^^^^^^^
  = help: quote this value: put all of it between `"` and `"`
  = note: `lenient`, or `allow = ["unquoted-value"]`, lets this pass

error[unknown-field]: unknown field `licence`
 --> demo/SKILL.md:4:1
  |
4 | licence:    MIT
  | ^^^^^^^
  = help: did you mean `license`?
  = note: `lenient`, or `allow = ["unknown-field"]`, lets this pass

error[missing-field]: `description` is missing
 --> demo/SKILL.md:5:1
  |
5 | ---
  | ^^^
  = help: write `description:` and then what the skill does, and when to use it"#;
    assert_eq!(rendered.replace(tree.path("demo").to_str().unwrap(), "demo"), expected);
}
