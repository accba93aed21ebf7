//! `not-packaged`: Cargo takes a folder with a Cargo.toml for another package, and drops it.

use std::path::Path;

use super::Subject;
use crate::data::{Code, Resource};
use crate::report::fault::Fault;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    // In `embed_skill!(".")`, the manifest at the top is the crate's own.
    let is_crate_root = Path::new(subject.place.label).file_name().is_none();
    let is_manifest =
        |path: &&str| path.ends_with("/Cargo.toml") || (*path == "Cargo.toml" && !is_crate_root);
    let fault = |path: &str| {
        let message = "`cargo package` will drop the folder that holds this Cargo.toml";
        Fault::new(Code::NotPackaged, message, "rename it, for example to `Cargo.toml.in`")
            .in_file(path)
    };
    subject.resources.iter().map(Resource::path).filter(is_manifest).map(fault).collect()
}
