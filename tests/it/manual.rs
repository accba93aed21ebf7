//! Keeps the manual complete. `docs/snippets.rs` runs its code.

use std::fs;

use embed_skill_format::data::Code;

use crate::support::assert_contains;

#[test]
fn every_code_is_explained() {
    for code in Code::ALL {
        assert_contains(
            include_str!("../../docs/diagnostics.md"),
            &format!("| `{}` |", code.as_str()),
        );
    }
}

#[test]
fn every_page_is_in_the_readme_and_has_its_snippets_compiled() {
    let names = fs::read_dir("docs")
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in names.filter(|name| name.ends_with(".md")) {
        assert_contains(include_str!("../../README.md"), &format!("(docs/{name})"));
        if fs::read_to_string(format!("docs/{name}")).unwrap().contains("```rust") {
            assert_contains(include_str!("../../docs/snippets.rs"), &format!("{name:?}"));
        }
    }
}
