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
    assert_eq!(codes(archive.warnings()), ["not-portable"; 3]);
    for (warning, part) in
        archive.warnings().iter().zip(["500 files", "angle brackets", "`claude`"])
    {
        assert_contains(warning, part);
    }
}
