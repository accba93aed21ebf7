//! `lfs-pointer`: a checkout without Git LFS has a few lines of text in place of a large file.

use super::Subject;
use crate::checkout::{LFS_HELP, is_lfs_pointer};
use crate::data::Code;
use crate::report::fault::Fault;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for file in subject.resources {
        if file.text().is_some_and(is_lfs_pointer) {
            let message = format!("`{}` does not have its contents", file.path());
            faults.push(Fault::new(Code::LfsPointer, message, LFS_HELP).in_file(file.path()));
        }
    }
    faults
}
