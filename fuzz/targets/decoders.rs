//! Arbitrary bytes as a provider's response. They decode the same whole and in chunks, and no two
//! tool calls share an id.

#![no_main]

use std::collections::HashSet;

use embed_skill::{Part, Provider};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [format, size, body @ ..] = bytes else { return };
    let api = ["openai", "openai_resp", "anthropic", "gemini", "ollama"][usize::from(*format) % 5];
    let provider = Provider::new(format!("{api}::m")).unwrap().base_url("http://127.0.0.1:1");
    let whole = provider.__decode(&[body]);
    assert_eq!(provider.__decode(&Vec::from_iter(body.chunks(usize::from(*size) + 1))), whole);

    let mut ids = HashSet::from([""]);
    for part in &whole.0 {
        if let Part::ToolCall(call) = part {
            assert!(ids.insert(&call.id) && !call.name.is_empty());
        }
    }
});
