//! No receipt makes a forced uninstall reach outside the skill's folder.

#![no_main]

use std::fs;

use embed_skill::{Installer, Skill};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let root = tempfile::tempdir().unwrap();
    let (folder, outside) = (root.path().join("demo"), root.path().join("a"));
    let skill = Skill::builder("demo", "d").build().unwrap();
    fs::write(&outside, "").unwrap();

    // The dry run gets the raw input as its receipt. The real run gets only paths that cannot
    // escape `root`, so that a bug deletes nothing else.
    let record = json!({ "sha256": "", "executable": false });
    let paths =
        text.split('|').filter(|path| !path.starts_with('/') && path.matches("..").count() < 2);
    let files: serde_json::Value = paths.map(|path| (path, record.clone())).collect();
    let installer = Installer::new(root.path()).force();
    let well_formed = json!({ "version": 1, "owner": null, "files": files }).to_string();
    for (receipt, installer) in [(text, installer.clone().dry_run()), (&well_formed, installer)] {
        fs::create_dir_all(folder.join("b")).unwrap();
        fs::write(folder.join("b/a"), "").unwrap();
        fs::write(folder.join(".embed-skill.json"), receipt).unwrap();
        let _ = installer.uninstall([&skill]);
    }
    assert!(outside.exists());
});
