//! A tool's installed skills, from one release of it to the next.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::assert_contains;
use crate::support::consumer::{Consumer, needs_cargo, stdout};
use crate::support::tree::{Tree, skill_md};

const MAIN: &str = r#"
    use embed_skill::*;
    static MAIN: SkillSet = embed_skills!("skills");
    static EXTRA: SkillSet = embed_skills!("extra");
    fn main() {
        let folder = user_skills_dir().unwrap();
        match &*std::env::args().nth(1).unwrap() {
            "install" => print!("{}", MAIN.overlay(&EXTRA).install(folder).unwrap()),
            "refresh" => [&MAIN, &EXTRA]
                .iter()
                .flat_map(|set| set.refresh().entries().to_vec())
                .for_each(|e| print!("{}:{:?} ", e.name, e.status)),
            _ => MAIN
                .overlay(&Loader::new().discover(folder).unwrap().skills)
                .iter()
                .for_each(|s| print!("{}={} ", s.name(), s.instructions().len())),
        }
    }"#;

fn release(consumer: &Consumer, version: &str, name: &str) -> PathBuf {
    let manifest = consumer.tree.read("Cargo.toml");
    consumer
        .tree
        .write("Cargo.toml", manifest.replace("0.1.0", version))
        .write("src/main.rs", MAIN);
    consumer.log("build");
    let copy = consumer.tree.path(name).with_extension(std::env::consts::EXE_EXTENSION);
    fs::copy(consumer.binary("debug"), &copy).unwrap();
    copy
}

#[test]
fn refresh_upgrades_only_unedited_installed_skills_and_never_downgrades() {
    needs_cargo!();
    let consumer = Consumer::new("refreshed", "embed load install", MAIN);
    let (source, home) = (&consumer.tree, Tree::new());
    let all = ["skills/deleted", "skills/edited", "skills/plain", "skills/retired", "extra/other"];
    all.iter().fold(source, |tree, folder| tree.skill(folder));
    let old = release(&consumer, "0.1.0", "old");
    let run = |program: &PathBuf, task| {
        stdout(
            Command::new(program)
                .arg(task)
                .env("HOME", home.root())
                .env("USERPROFILE", home.root())
                .env_remove("CLAUDE_CONFIG_DIR"),
        )
    };
    assert_eq!((run(&old, "refresh"), home.root().read_dir().unwrap().count()), (String::new(), 0));
    run(&old, "install");
    assert_eq!(run(&old, "refresh"), "");

    // A build that changes a skill, and not the version.
    source.write("skills/plain/SKILL.md", skill_md("plain") + "!");
    assert_eq!(run(&release(&consumer, "0.1.0", "rebuilt"), "refresh"), "plain:Updated");
    assert_eq!(run(&old, "refresh"), "");

    fs::remove_dir_all(source.path("skills/retired"))
        .and(fs::remove_dir_all(home.path(".agents/skills/deleted")))
        .unwrap();
    home.write(".agents/skills/edited/SKILL.md", skill_md("edited") + "Mine.");
    source
        .write("skills/plain/SKILL.md", skill_md("plain") + "!!")
        .write("skills/edited/a.md", "")
        .skill("skills/added");
    let new = release(&consumer, "0.10.0", "new");
    assert_eq!(run(&new, "overlay"), "added=18 deleted=18 edited=24 other=18 plain=21");
    assert_eq!(run(&new, "refresh"), "edited:Edited plain:Updated retired:Removed");
    assert_eq!(crate::disk::names(home.path(".agents/skills")), ["edited", "other", "plain"]);

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".agents", home.path(".claude")).unwrap();
        assert_eq!(run(&new, "refresh"), "edited:Edited");
    }

    assert_eq!(run(&old, "refresh"), "");
    assert_contains(run(&old, "install"), "plain: from a newer version, left alone");
    assert!(home.read(".agents/skills/plain/SKILL.md").ends_with("!!"));
}
