//! Whether the skills will be missing from the calling package when it is published.

use std::env;
use std::fs;
use std::path::{Component, Path, PathBuf};

use embed_skill_format::Fault;
use embed_skill_format::data::Code;

use crate::root::Root;

/// The manifest of the package that holds the macro call.
pub(crate) fn manifest() -> Option<PathBuf> {
    Some(Path::new(&env::var_os("CARGO_MANIFEST_DIR")?).join("Cargo.toml"))
}

/// The `not-packaged` fault, if `cargo package` leaves the whole of `root` out.
pub(crate) fn check(root: &Root) -> Option<Fault> {
    let manifest = manifest()?;
    let package = manifest.parent()?;
    // A folder such as `$OUT_DIR` is filled during the build.
    if root.variable.as_ref().is_some_and(|name| name != "CARGO_MANIFEST_DIR") {
        return None;
    }
    let help = "move it into the package, or put a symlink to it there, or set `publish = false`";
    let fault = |place| {
        Fault::new(
            Code::NotPackaged,
            format!("`cargo package` will drop this, because it is {place}"),
            help,
        )
    };
    let Ok(relative) = root.path.strip_prefix(package) else {
        return Some(fault("outside the package"));
    };
    let mut folder = package.to_owned();
    for step in relative.components() {
        if folder != package && folder.join("Cargo.toml").exists() {
            return Some(fault("inside another package"));
        }
        match step {
            Component::ParentDir if folder == package => return Some(fault("outside the package")),
            Component::ParentDir => drop(folder.pop()),
            name => folder.push(name),
        }
    }
    None
}

/// False if the calling package cannot be published: `publish` forbids it, or it has no version.
pub(crate) fn is_published() -> bool {
    let Some(manifest) = manifest() else { return false };
    let own = fs::read_to_string(&manifest).unwrap_or_default();
    let publish = match setting(&own, "package.publish") {
        Some(value) if value.contains("workspace=") => {
            manifest.ancestors().skip(1).find_map(|folder| {
                setting(
                    &fs::read_to_string(folder.join("Cargo.toml")).ok()?,
                    "workspace.package.publish",
                )
            })
        }
        value => value,
    };
    setting(&own, "package.version").is_some()
        && !matches!(publish.as_deref(), Some("=false" | "=[]"))
}

/// What follows the dotted `key` in a manifest, without spaces or quotes: `=false`, or
/// `.workspace=true`. A TOML parser would add a second to every cold build.
fn setting(manifest: &str, key: &str) -> Option<String> {
    let mut table = String::new();
    manifest.lines().find_map(|line| {
        let mut line = line.split('#').next()?.to_owned();
        line.retain(|c| !c.is_whitespace() && !matches!(c, '"' | '\'' | '\u{feff}'));
        if let Some(header) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            table = format!("{header}.");
        }
        let entry = format!("{table}{line}");
        entry.strip_prefix(key).filter(|rest| rest.starts_with(['=', '.'])).map(str::to_owned)
    })
}

#[test]
fn a_setting_is_found_however_it_is_written() {
    for (manifest, expected) in [
        ("\u{feff}[package]\r\npublish = false # why\r\n", Some("=false")),
        ("package.'publish'=[ ]", Some("=[]")),
        ("[ package ]\npublish.workspace = true", Some(".workspace=true")),
        ("[package]\npublish = { workspace = true }", Some("={workspace=true}")),
        (
            "[package]\n# publish = false\npublisher = 1\n[package.metadata.a]\npublish = false",
            None,
        ),
    ] {
        assert_eq!(setting(manifest, "package.publish").as_deref(), expected, "{manifest}");
    }
}
