//! `skipped-link`, for a symlink that Git checked out as a text file. The file stays in the skill,
//! because this may be a false positive.

use super::Subject;
use crate::checkout::{LINK_HELP, link_target};
use crate::data::{Code, path};
use crate::report::fault::Fault;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for file in subject.resources {
        let Some(target) = file.text().and_then(link_target) else { continue };
        let resolved = path::resolve(path::folder_of(file.path()), target);
        if target.starts_with("../")
            || (resolved != file.path() && path::holds(subject.resources, &resolved))
        {
            let message = format!("`{}` holds only the path `{target}`", file.path());
            faults.push(Fault::new(Code::SkippedLink, message, LINK_HELP).in_file(file.path()));
        }
    }
    faults
}
