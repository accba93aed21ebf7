//! Any bytes as SKILL.md, and any bytes as its body.

#![no_main]

use embed_skill_fuzz::read;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes);
    let whole = [b"---\nname: demo\ndescription: d\n---\n", bytes].concat();
    let body = str::from_utf8(bytes).ok().filter(|body| !body.contains('\0'));
    let expected = body.map(|body| body.trim().replace("\r\n", "\n"));
    assert_eq!(read(&whole).map(|skill| skill.instructions().to_owned()), expected);
});
