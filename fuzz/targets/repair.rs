//! Arbitrary text as a description. A line of prose is kept unchanged or refused, never truncated.

#![no_main]

libfuzzer_sys::fuzz_target!(|value: &str| {
    let skill =
        embed_skill_fuzz::read(format!("---\nname: demo\ndescription: {value}\n---\n").as_bytes());
    let value = value.trim();
    let has_comment = value.split_whitespace().any(|word| word.ends_with('#'));
    let is_prose =
        value.starts_with(char::is_alphabetic) && !value.contains(['\n', '\r']) && !has_comment;
    if let Some(skill) = skill.filter(|_| is_prose) {
        assert_eq!(skill.description(), value);
    }
});
