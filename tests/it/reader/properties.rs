use std::collections::BTreeMap;

use embed_skill::{Loader, ResourceError, Skill, SkillSet};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use regex::Regex;

use crate::support::property::check;
use crate::support::tree::Tree;

#[test]
fn the_name_rule_is_its_regex() {
    let pattern = Regex::new("^[a-z0-9]+(?:-[a-z0-9]+)*$").unwrap();
    check(1000, prop_oneof!["[a1-]{0,6}", "[az09A_.é/-]{0,4}", "[a-c]{62,66}"], |name| {
        let expected = pattern.is_match(&name) && name.len() <= 64;
        assert_eq!(Skill::builder(&name, "d").build().is_ok(), expected);
    });
}

#[test]
fn a_lookup_finds_only_the_file_that_its_segments_name() {
    let files = ["a", "a.b/a", "b/a", "b/b/a", "b/~a"];
    let skill = files
        .into_iter()
        .fold(Skill::builder("demo", "d"), |skill, path| skill.resource(path, path))
        .build()
        .unwrap();
    check(5000, r"(a|b|a\.b|\.|\.\.|/|/|~|\\){0,7}", |path| {
        let segments: Vec<_> =
            path.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
        let normal = segments.join("/");
        let escapes = path.starts_with('/')
            || normal.is_empty()
            || normal.starts_with('~')
            || segments.contains(&"..");
        match skill.resource(&path) {
            Ok(file) => assert!(!escapes && file.text() == Some(&normal)),
            Err(ResourceError::InvalidPath { .. }) => assert!(escapes),
            Err(_) => assert!(!escapes && !files.contains(&&*normal)),
        }
    });
}

#[test]
fn any_skill_md_gives_a_skill_or_a_located_error() {
    let token = "name: demo\n|description: |metadata:|\n|\r\n|\n  |\n- |---|\t|: | #|\
        [\\]\\[{}'\"`&*!|>?,a1é語\u{85}\u{feff} ]";
    let yaml = format!("({token}){{0,24}}");
    let yaml = proptest::string::string_regex(&yaml).unwrap();
    let files = prop_oneof![
        1 => vec(any::<u8>(), 0..40),
        9 => yaml.prop_map(|yaml| format!("---\n{yaml}\n---\n[a]({yaml})").into_bytes()),
    ];
    let tree = Tree::new();
    check(3000, files, |bytes| {
        let ending = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let lines = bytes.split(|byte| *byte == ending).count();
        let loaded = Loader::new().lenient().load(tree.write("demo/SKILL.md", bytes).path("demo"));
        let report = Loader::new().lenient().check(tree.path("demo")).unwrap().remove(0);
        assert_eq!(report.passed(), loaded.is_ok());
        for diagnostic in report.diagnostics() {
            assert!(
                diagnostic.line().is_some_and(|line| (1..=lines).contains(&line)),
                "{diagnostic}"
            );
            assert!(
                !diagnostic
                    .to_string()
                    .contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
            );
        }
    });
}

#[test]
fn values_are_read_as_serde_yaml_reads_them() {
    let scalar = prop_oneof![
        "[a1 :#,'\"é.-]{1,8}",
        "'([a :#\"\\\\]|''|\n  |\n\n  ){0,6}'",
        r#""([a :#']|\\[nt"\\]|\\u00e9|\n  |\\\n  ){0,6}""#,
        "[|>][+-]?\n(  [a#:-]{1,3}\n|    b\n|\n){1,4}",
    ];
    check(3000, scalar, |scalar| {
        let yaml = format!("license: {scalar}\n");
        let Ok(theirs) = serde_yaml::from_str::<BTreeMap<String, String>>(&yaml) else { return };
        let tree = Tree::new();
        tree.write("demo/SKILL.md", format!("---\nname: demo\ndescription: d\n{yaml}---\n"));
        match Skill::from_directory(tree.path("demo")) {
            Ok(ours) => assert_eq!(ours.license().unwrap_or_default(), theirs["license"].trim()),
            // YAML wants a space before a comment, though libyaml does not.
            Err(error) => assert!(scalar.contains("'#") || scalar.contains("\"#"), "{error}"),
        }
    });
}

#[test]
fn a_skill_survives_write_load_extract_and_load() {
    let contents =
        prop_oneof![vec(any::<u8>(), 0..64), any::<String>().prop_map(String::into_bytes)];
    let files = btree_map("([a-c]/){0,3}[a-c語][a-c %#]{0,3}\\.(md|png|sh)", contents, 0..8);
    check(60, ("x(?s:.){0,40}x", "[^\0]{0,60}", files), |(description, body, files)| {
        let builder = Skill::builder("demo", &description).instructions(body);
        let built = files
            .into_iter()
            .fold(builder, |skill, (path, bytes)| skill.resource(path, bytes))
            .build()
            .unwrap();
        let tree = Tree::new();
        for file in built.resources() {
            tree.write(format!("demo/{}", file.path()), file.bytes());
        }
        let loaded = Skill::from_directory(tree.path("demo")).unwrap();
        let again = Skill::from_directory(loaded.extract_in(tree.path("cache")).unwrap()).unwrap();
        assert_eq!([&loaded, &again], [&built; 2]);
        assert_eq!(
            (again.description(), again.instructions()),
            (&*description, built.instructions())
        );
    });
}

#[test]
fn the_catalogue_is_well_formed_for_any_text() {
    let text = || "x((?s:.)|</skill>|<skill>|&amp;|]]>|[\u{0}-\u{1f}\u{fffe}\u{ffff}]){0,12}";
    check(500, ("x[<>&\"' ]{0,5}x", text()), |(name, description)| {
        let skill =
            Skill::builder(&name, description).build_with(&Loader::new().lenient()).unwrap();
        let catalog = SkillSet::from(skill).catalog();
        let document = roxmltree::Document::parse(&catalog).unwrap();
        let elements: Vec<_> = document.descendants().filter(|node| node.is_element()).collect();
        let tags: Vec<_> = elements.iter().map(|node| node.tag_name().name()).collect();
        assert_eq!(tags, ["available_skills", "skill", "name", "description"]);
        assert_eq!(elements[2].text(), Some(&*name));
    });
}
