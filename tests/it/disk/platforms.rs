//! What differs on Windows and macOS.

use std::error::Error;
use std::fs::File;

use embed_skill::{InstallArgs, Installer, Loader};

use crate::support::tree::Tree;
use crate::support::{advice, assert_contains, codes, demo, in_own_home};

#[test]
fn an_unportable_file_name_is_reported_and_never_half_installed() {
    let ignores_case = Tree::new().write("a", "").path("A").exists();
    for (files, is_refused, cause) in [
        (&[("docs/aux.md", &b"a"[..])][..], cfg!(windows), "cannot be a path here"),
        (&[("a?.md", b"a")], cfg!(windows), "cannot be a path here"),
        (&[("Notes.md", b"a"), ("notes.md", b"b")], ignores_case, "only in case"),
    ] {
        let (tree, skill) = (Tree::new(), demo(files));
        tree.write("demo.skill", skill.pack().unwrap().bytes());
        assert_eq!(codes(&advice(&Loader::new(), tree.path("demo.skill"))), ["not-portable"]);

        let outcome = Installer::new(tree.path("to")).install([&skill]);
        assert_eq!(
            [outcome.is_err(), !tree.path("to/demo").exists()],
            [is_refused; 2],
            "{files:?}"
        );
        outcome.err().inspect(|error| assert_contains(error.source().unwrap(), cause));
    }
}

#[test]
fn an_update_blocked_by_an_open_file_succeeds_once_it_is_closed() {
    let tree = Tree::new();
    let install = |text: &[u8]| Installer::new(tree.root()).install([&demo(&[("a.md", text)])]);
    install(b"old").unwrap();

    let mut options = File::options();
    // As most editors and agents open a file: it can be neither deleted nor renamed.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 1);
    let open = options.read(true).open(tree.path("demo/a.md")).unwrap();
    assert_eq!(install(b"new").is_err(), cfg!(windows));
    drop(open);

    assert!(install(b"new").unwrap().is_complete());
    assert_eq!(tree.read("demo/a.md"), "new");
}

#[test]
fn the_agents_folders_are_in_the_users_home() {
    in_own_home("disk::platforms::the_agents_folders_are_in_the_users_home", |home| {
        home.write(".claude/settings.json", "{}");
        assert_eq!(InstallArgs::default().install(demo(&[])), std::process::ExitCode::SUCCESS);
        assert_eq!(
            home.read(".claude/skills/demo/SKILL.md"),
            home.read(".agents/skills/demo/SKILL.md")
        );
    });
}
