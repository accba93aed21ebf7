//! What ends up in a user's binary.

use std::fs;
use std::process::Command;

use crate::reader::cases::{LENIENT, SAME_AS_CLEAN, VALID, with_lines};
use crate::support::consumer::{Consumer, needs_cargo, stdout};
use crate::support::random_bytes;
use crate::support::tree::{PNG, skill_md};

fn occurrences(haystack: &[u8], needle: &[u8]) -> usize {
    haystack.windows(needle.len()).filter(|window| *window == needle).count()
}

#[test]
fn every_valid_case_is_the_same_embedded_compressed_and_loaded() {
    needs_cargo!();
    let consumer = Consumer::new("cases", "compress load", "");
    let tree = &consumer.tree;
    let lines = VALID.iter().map(|case| case.0).chain(LENIENT.iter().map(|case| case.0));
    let texts = SAME_AS_CLEAN.iter().map(|case| case.1.to_owned()).chain(lines.map(with_lines));
    let mut folders = Vec::new();
    for (index, text) in texts.enumerate() {
        folders.push(format!("cases/{index}/demo"));
        tree.write(format!("cases/{index}/demo/SKILL.md"), text);
    }
    folders.push("cases/files".into());
    tree.write("cases/files/skill.md", skill_md("Other"))
        .write("cases/files/.env", "")
        .write("cases/files/empty", "");
    tree.write("cases/files/a.png", PNG)
        .write("cases/files/zeros.bin", [0; 9000])
        .write("cases/files/noise.dat", random_bytes(1, 9000));
    tree.write("cases/files/é #{}.md", "\u{feff}a\r\n\u{202e}");
    #[cfg(unix)]
    {
        tree.write("cases/files/run", "x")
            .chmod("cases/files/run", 0o755)
            .link("cases/files/link", "run");
        tree.write("cases/files/new\nline", "y").write("cases/files/\"back\\", [0xff]);
    }

    // Too many long descriptions for the macro to copy them all. Every second one is wrapped, so
    // its value is not a substring of its SKILL.md.
    for index in 0..50 {
        let description = format!("{index} {}", ["word ", "word\r\n  "][index % 2].repeat(190));
        let text = format!(
            "---\nname: s{index}\ndescription: {description}\nv: {index}\n---\na\r\n{index}"
        );
        for set in ["set", "large"] {
            tree.write(format!("{set}/s{index}/SKILL.md"), &text);
            tree.write(format!("{set}/s{index}/same"), "x");
        }
    }
    // With this much text, a debug build embeds all text as bytes. A PDF may be UTF-8 too.
    tree.skill("large/long").write("large/long/a.txt", "é ".repeat(400_000));
    tree.write("large/long/a.pdf", "%PDF-1.4");

    let rows = folders.iter().map(|f| {
        format!("({f:?}, embed_skill!({f:?}, lenient), embed_skill!({f:?}, lenient, compress)),\n")
    });
    let main = format!(
        r#"use embed_skill::*;
        fn all(s: &Skill) -> String {{
            let meta: Vec<_> = s.meta().iter().filter(|(key, _)| *key != "skill_source").collect();
            let files: Vec<_> =
                s.resources().iter().map(|r| (r, r.text(), r.bytes(), r.is_text())).collect();
            let fields =
                (s.name(), s.description(), s.instructions(), s.license(), s.compatibility());
            let tools = Vec::from_iter(s.allowed_tools());
            format!("{{:?}}", (fields, tools, meta, files, s.warnings()))
        }}
        fn main() {{
            let cases = [{}];
            for (folder, plain, packed) in &cases {{
                let loaded = Loader::new().lenient().load(folder).unwrap();
                assert_eq!([plain, packed], [&loaded; 2]);
                assert_eq!([all(plain), all(packed)], [all(&loaded), all(&loaded)]);
            }}
            let loaded = Loader::new().lenient().discover("set").unwrap().skills;
            for set in [embed_skills!("set", lenient), embed_skills!("set", lenient, compress)] {{
                assert!(set.len() == 50 && set.iter().map(all).eq(loaded.iter().map(all)));
            }}
            let (large, loaded) = (
                embed_skills!("large", lenient),
                Loader::new().lenient().discover("large").unwrap().skills,
            );
            assert!(large.len() == 51 && large.iter().map(all).eq(loaded.iter().map(all)));
            print!("{{}}", cases.len());
        }}"#,
        String::from_iter(rows)
    );
    tree.write("src/main.rs", main);
    assert_eq!(consumer.run(), folders.len().to_string());
    consumer.assert_fresh("build");
}

#[test]
fn the_binary_holds_each_file_once_and_no_absolute_source_path() {
    needs_cargo!();
    let main = |options| {
        format!(
            r#"const ALL: embed_skill::SkillSet = embed_skill::embed_skills!("skills"{options});
            mod other {{
                pub fn size() -> usize {{ super::ALL.iter().map(|s| s.instructions().len()).sum() }}
            }}
            fn main() {{
                let bytes = ALL.iter().flat_map(|s| s.resources()).flat_map(|r| r.bytes()).count();
                print!("{{bytes}} {{}}", other::size());
            }}"#
        )
    };
    let consumer = Consumer::new("once", "compress", "");
    let (body, font) = ("Words that only this skill has. ".repeat(50), random_bytes(2, 5000));
    let texts = [skill_md("a") + &body, skill_md("b")];
    let expected = format!(
        "{} {}",
        texts.concat().len() + 10_000,
        2 * "Sort it by street.".len() + body.len()
    );

    for (options, profile, plain_copies) in
        [("", "debug", 1), ("", "release", 1), (", compress", "release", 0)]
    {
        let tree = &consumer.tree;
        tree.write("src/main.rs", main(options))
            .write("skills/a/SKILL.md", &texts[0])
            .skill("skills/b");
        tree.write("skills/a/x.ttf", &font)
            .write("skills/b/y.ttf", &font)
            .write("skills/b/.env", "KEY=hunter2");
        consumer.log(if profile == "debug" { "build" } else { "build --release" });
        fs::remove_dir_all(tree.path("skills")).unwrap();
        assert_eq!(stdout(&mut Command::new(consumer.binary(profile))), expected);

        let binary = fs::read(consumer.binary(profile)).unwrap();
        assert_eq!(occurrences(&binary, &font), 1);
        assert_eq!(occurrences(&binary, body.trim().as_bytes()), plain_copies);
        assert_eq!(occurrences(&binary, b"hunter2"), 0);
        // Debug information names the crate's own folder, with or without this macro.
        let machine = if profile == "debug" { tree.path("skills") } else { tree.root().to_owned() };
        assert_eq!(occurrences(&binary, machine.to_str().unwrap().as_bytes()), 0);
    }
}
