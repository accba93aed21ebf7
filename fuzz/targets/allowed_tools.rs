//! Splitting `allowed-tools` loses nothing but separators, and a second split changes nothing.

#![no_main]

use embed_skill::Skill;

fn split(list: &str) -> Vec<String> {
    let skill =
        Skill::builder("demo", "d").allowed_tools(list).build().expect("any text is a list");
    skill.allowed_tools().map(str::to_owned).collect()
}

libfuzzer_sys::fuzz_target!(|list: &str| {
    let tools = split(list);
    let bare = |text: &str| text.replace(|c: char| c == ',' || c.is_whitespace(), "");
    assert_eq!(bare(&tools.concat()), bare(list));
    assert_eq!(split(&tools.join(" ")), tools);
});
