//! Arbitrary paths as file names, lookups and globs. Every stored path stays inside the skill, and
//! a lookup finds it.

#![no_main]

use embed_skill::{Loader, Skill};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let paths: Vec<&str> = text.split('|').collect();
    let builder = paths
        .iter()
        .fold(Skill::builder("demo", "d"), |builder, path| builder.resource(*path, *path));
    let _ = builder
        .clone()
        .build_with(&Loader::new().include(paths[0]).exclude(paths[paths.len() - 1]));
    let Ok(skill) = builder.build() else { return };
    for file in skill.resources().iter().filter(|file| file.path() != "SKILL.md") {
        assert!(file.path().split('/').all(|name| !matches!(name, "" | "." | "..")));
        let given = str::from_utf8(file.bytes()).expect("it was text");
        assert_eq!([skill.resource(given), skill.resource(file.path())], [Ok(file), Ok(file)]);
    }
});
