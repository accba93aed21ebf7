//! `name-mismatch`: a skill's name must match its folder's.

use std::path::Path;

use super::Subject;
use crate::data::Code;
use crate::files::tree::Tree;
use crate::files::walk::Place;
use crate::frontmatter::Fields;
use crate::report::fault::Fault;
use crate::suggest::{COMPOSITION_NOTE, differs_in_composition};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let Some(Fields { name, name_span: Some(span), .. }) = subject.fields else {
        return Vec::new();
    };
    let Place { tree, path, .. } = subject.place;
    // A symlink may match by its own name or by its target's. `.` matches only once resolved.
    let is_named = |path: &Path| path.file_name().is_some_and(|folder| folder == name.as_str());
    if !tree.is_named(path)
        || is_named(path)
        || tree.real_path(path).is_some_and(|real| is_named(&real))
    {
        return Vec::new();
    }
    // Files that were given in code may have no folder.
    let Some(folder) = folder_name(tree, path) else { return Vec::new() };
    let message = format!("the name is `{name}`, but the folder is `{folder}`");
    let cause =
        if differs_in_composition(name, &folder) { [".", COMPOSITION_NOTE] } else { ["", ""] };
    let help = format!("rename one of them to match the other{}", cause.concat());
    let fault = Fault::new(Code::NameMismatch, message, help);
    vec![fault.at(subject.source.excerpt(span.clone()))]
}

/// The name of the folder at `path`, even if that is `.` or ends in `..`.
pub fn folder_name(tree: &dyn Tree, path: &Path) -> Option<String> {
    let name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
    name(path).or_else(|| name(&tree.real_path(path)?))
}
