//! `.skill` and `.zip` files.

use std::io::Write;

use embed_skill::{Installer, LoadError, Loader, Origin, Skill, SkillSet};
use rawzip::path::EntryPath;
use rawzip::{DataDescriptorOutput, ZipArchiveWriter};

use crate::support::tree::{PNG, Tree, skill_md};
use crate::support::{assert_contains, assert_refused, codes, demo, paths};

const FILE: u32 = 0o100644;

/// An archive whose names are as given. `claimed` replaces the size of the last file.
fn zip(files: &[(&str, &str, u32)], claimed: Option<u64>) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (position, (name, text, mode)) in files.iter().enumerate() {
        let file = archive.new_file(EntryPath::verbatim(name.as_bytes())).unix_permissions(*mode);
        let (mut entry, _) = file.start().unwrap();
        entry.write_all(text.as_bytes()).unwrap();
        let size = claimed.filter(|_| position + 1 == files.len()).unwrap_or(text.len() as u64);
        entry.finish(DataDescriptorOutput::new(rawzip::crc32(text.as_bytes()), size)).unwrap();
    }
    archive.finish().unwrap()
}

fn load(bytes: &[u8]) -> Result<Skill, LoadError> {
    Skill::from_directory(Tree::new().write("Download (1).ZIP", bytes).path("Download (1).ZIP"))
}

#[test]
fn an_archive_reads_as_a_folder_does() {
    let main = skill_md("demo");
    for top in ["", "demo/", "demo\\", "./demo/", "repo-main/skills/demo/"] {
        let names =
            ["SKILL.md", "bin\\go", ".env", ".DS_Store", "link"].map(|name| format!("{top}{name}"));
        let files = [
            (&*names[0], &*main, FILE),
            (&names[1], "go", 0o100755),
            (&names[2], "A=1", FILE),
            (&names[3], "", FILE),
            (&names[4], "/etc/passwd", 0o120777),
            ("__MACOSX/demo/._SKILL.md", "", FILE),
        ];
        let skill = load(&zip(&files, None)).unwrap();
        assert_eq!(paths(&skill), ["SKILL.md", "bin/go"], "{top}");
        assert!(skill.resource("bin/go").unwrap().is_executable());
        assert_eq!(codes(skill.warnings()), ["skipped-secret", "skipped-link"]);
        assert!(
            matches!(skill.origin(), Origin::Archive(path) if path.ends_with("Download (1).ZIP"))
        );
    }
}

#[test]
fn a_harmful_or_damaged_archive_is_refused_and_the_entry_is_named() {
    let main = skill_md("demo");
    let with =
        |name: &str, claimed| zip(&[("SKILL.md", &main, FILE), (name, "text", FILE)], claimed);
    for name in ["../a", "a/../../b", "/etc/a", "C:/a", "SKILL.md", "SKILL.md/a"] {
        assert_contains(assert_refused(load(&with(name, None)), "invalid-path"), name);
    }
    assert_contains(assert_refused(load(&with("bomb", Some(3 << 30))), "limit-exceeded"), "bomb");
    assert_contains(assert_refused(load(&with("liar", Some(2))), "unreadable"), "liar");
    assert_refused(load(&with(&("a/".repeat(200) + "b"), None)), "limit-exceeded");

    let whole = with("a", None);
    for length in 0..whole.len() {
        assert!(load(&whole[..length]).is_err());
    }
    for position in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[position] ^= 0xff;
        assert!(
            load(&damaged).ok().is_none_or(|skill| skill.instructions() == "Sort it by street.")
        );
    }
}

#[test]
fn a_name_that_is_not_utf8_is_in_code_page_437() {
    let mut bytes = zip(&[("SKILL.md", &skill_md("demo"), FILE), ("caf#.md", "", FILE)], None);
    while let Some(at) = bytes.windows(4).position(|name| name == b"caf#") {
        bytes[at + 3] = 0x82;
    }
    assert_eq!(paths(&load(&bytes).unwrap()), ["SKILL.md", "café.md"]);
}

#[test]
fn the_folder_of_a_downloaded_repository_need_not_match_the_name() {
    let archive = |top: &str| zip(&[(&format!("{top}/SKILL.md"), &skill_md("demo"), FILE)], None);
    for top in ["demo-main", "demo-skill-master", "demo-1.2.0", "demo-v1.2"] {
        assert_eq!(load(&archive(top)).unwrap().warnings(), [], "{top}");
    }
    for top in ["other", "demo-2", "demo-develop", "repo-main/other"] {
        assert_refused(load(&archive(top)), "name-mismatch");
    }
    // Git ends an archive with a comment that is the commit's ID.
    let mut from_git = archive("demo-develop");
    from_git.truncate(from_git.len() - 2);
    from_git.extend([40, 0].iter().chain(&[b'f'; 40]));
    assert_eq!(load(&from_git).unwrap().name(), "demo");
}

#[test]
fn packed_files_have_a_valid_date() {
    let archive = demo(&[]).pack().unwrap();
    let dos_date = u16::from_le_bytes(archive.bytes()[12..14].try_into().unwrap());
    assert_eq!((1980 + (dos_date >> 9), dos_date >> 5 & 15, dos_date & 31), (1980, 2, 1));
}

#[test]
fn pack_is_reproducible_and_reads_back() {
    let skill = demo(&[("a/map.png", PNG), ("go.sh", b"#!/bin/sh"), ("café.md", b"")]);
    assert_eq!(load(skill.pack().unwrap().bytes()).unwrap(), skill);
    assert_eq!(
        load(skill.pack().unwrap().bytes()).unwrap().pack().unwrap().bytes(),
        skill.pack().unwrap().bytes()
    );
    assert_eq!(skill.pack().unwrap().warnings(), []);

    let set = SkillSet::from_iter([skill, Skill::builder("pond", "Digs.").build().unwrap()]);
    let tree = Tree::new();
    tree.write("all.zip", set.pack().unwrap().bytes());
    assert_eq!(Loader::new().discover(tree.path("all.zip")).unwrap().skills, set);
    assert_contains(Skill::from_directory(tree.path("all.zip")).unwrap_err(), "holds 2 skills");
}

#[test]
fn pack_and_install_strip_a_bom_and_blank_lines_before_the_frontmatter() {
    let skill = Loader::new()
        .load_files([("SKILL.md", format!("\u{feff}\r\n\n{}", skill_md("demo")))])
        .unwrap();
    let packed = load(skill.pack().unwrap().bytes()).unwrap();
    assert_eq!(packed.resource("SKILL.md").unwrap().text().unwrap(), skill_md("demo"));

    let tree = Tree::new();
    let install = || Installer::new(tree.root()).install([&skill]).unwrap().to_string();
    assert_eq!([install(), install()], ["demo: installed", "demo: current"]);
    assert_eq!(tree.read("demo/SKILL.md"), skill_md("demo"));
}

#[test]
fn pack_warns_of_what_an_upload_would_refuse() {
    let builder = Skill::builder("claude-notes", "Writes <b> tags.");
    let skill =
        (0..500).fold(builder, |builder, n| builder.resource(format!("{n}"), "")).build().unwrap();
    let archive = skill.pack().unwrap();
    assert_eq!(codes(archive.warnings()), ["not-portable"; 4]);
    for (warning, part) in
        archive.warnings().iter().zip(["200 files", "500 files", "angle brackets", "`claude`"])
    {
        assert_contains(warning, part);
    }
}

#[test]
fn what_include_kept_survives_pack() {
    let files = [
        ("SKILL.md", &*skill_md("demo")),
        (".gitignore", "a"),
        ("a", ""),
        ("evals/evals.json", ""),
    ];
    let skill = Loader::new()
        .include(["a", "evals"])
        .load_files(files.map(|(path, text)| (path, text.to_owned())))
        .unwrap();
    assert_eq!(skill.resources().len(), 4);
    assert_eq!(load(skill.pack().unwrap().bytes()).unwrap(), skill);
    assert!(demo(&[("evals/evals.json", b"")]).has_resource("evals/evals.json"));
}
