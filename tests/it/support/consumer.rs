//! Crates outside the workspace that depend on embed-skill, built by a real Cargo.
//!
//! A workspace build merges features, so only these can show what a user's build does.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::tree::Tree;

pub(crate) const WORKSPACE: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) struct Consumer {
    pub(crate) tree: Tree,
    name: &'static str,
    /// Consumers run one at a time, because they share a build folder to compile dependencies once.
    _lock: MutexGuard<'static, ()>,
}

impl Consumer {
    /// A crate that depends on embed-skill with only `features`.
    pub(crate) fn new(name: &'static str, features: &str, main: &str) -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        let consumer = Self { tree: Tree::new(), name, _lock };
        consumer.manifest(&Self::dependency("embed-skill", features));
        consumer.tree.write("src/main.rs", main);
        std::fs::copy(Path::new(WORKSPACE).join("Cargo.lock"), consumer.tree.path("Cargo.lock"))
            .unwrap();
        consumer
    }

    pub(crate) fn dependency(name: &str, features: &str) -> String {
        let features = Vec::from_iter(features.split(' '));
        format!(
            "{name} = {{ package = 'embed-skill', path = '{WORKSPACE}/skill-runtime', \
             default-features = false, features = {features:?} }}\n"
        )
    }

    pub(crate) fn manifest(&self, dependencies: &str) {
        let package =
            format!("[package]\nname = '{}'\nversion = '0.1.0'\nedition = '2024'\n", self.name);
        self.tree
            .write("Cargo.toml", format!("{package}[workspace]\n[dependencies]\n{dependencies}"));
    }

    pub(crate) fn target() -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("consumers")
    }

    pub(crate) fn cargo(&self, arguments: &str) -> Output {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments.split(' ')).args(["--color", "never"]);
        cargo
            .current_dir(self.tree.root())
            .env("CARGO_TARGET_DIR", Self::target())
            .output()
            .unwrap()
    }

    /// Runs Cargo, which must succeed, and returns its standard error.
    #[track_caller]
    pub(crate) fn log(&self, arguments: &str) -> String {
        let output = self.cargo(arguments);
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{log}");
        log
    }

    pub(crate) fn binary(&self, profile: &str) -> PathBuf {
        Self::target().join(profile).join(self.name).with_extension(std::env::consts::EXE_EXTENSION)
    }

    /// Builds and runs the program, and returns its standard output.
    #[track_caller]
    pub(crate) fn run(&self) -> String {
        self.log("build");
        stdout(Command::new(self.binary("debug")).current_dir(self.tree.root()))
    }

    #[track_caller]
    pub(crate) fn assert_fresh(&self, command: &str) {
        let log = self.log(&format!("{command} --verbose"));
        assert!(!log.contains("Dirty") && !log.contains("Running"), "{log}");
    }
}

/// Runs a command that must succeed.
#[track_caller]
pub(crate) fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

/// Whether these tests run on another system than Cargo does, as Windows programs do under Wine.
pub(crate) fn is_cross_compiled() -> bool {
    cfg!(windows) != env!("CARGO").ends_with(".exe")
}

/// Skips the rest of a test if Cargo cannot be started.
macro_rules! needs_cargo {
    () => {
        if crate::support::consumer::is_cross_compiled() {
            return eprintln!("skipped: a cross-compiled test cannot start Cargo");
        }
    };
}

pub(crate) use needs_cargo;
