//! Handling a path that is not a folder: reading it as an archive, or explaining the mistake.

use std::io;
use std::path::Path;

use super::tree::{Tree, text_up_to};
use super::walk::Place;
use crate::checkout::{self, LFS_HELP, LINK_HELP, MAX_STUB_BYTES};
use crate::report::fault::Fault;
use crate::{Reader, Reading};

impl Reader {
    /// Reads what is at `place`, which did not open as a folder because of `cause`.
    ///
    /// There is exactly one reading, unless `is_search`.
    pub(crate) fn read_non_folder(
        &self,
        place: Place<'_>,
        cause: io::Error,
        is_search: bool,
    ) -> Vec<Reading> {
        let Place { tree, path, label, .. } = place;
        let is_file = cause.kind() == io::ErrorKind::NotADirectory && path.is_file();
        let has_extension =
            |wanted| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(wanted));
        let fault = Fault::cannot_open(cause);
        let fault = match is_file.then(|| small_text(tree, path)).flatten() {
            Some(text) if checkout::is_lfs_pointer(&text) => fault.with_help(LFS_HELP),
            Some(text) if leads_to_folder(tree, path, &text) => fault.with_help(LINK_HELP),
            _ if !is_file || !(has_extension("skill") || has_extension("zip")) => fault,
            #[cfg(feature = "zip")]
            _ => return self.read_archive(path, label, is_search),
            #[cfg(not(feature = "zip"))]
            _ => fault.with_help("to read an archive, turn on the `zip` feature of embed-skill"),
        };
        #[cfg(not(feature = "zip"))]
        let _ = is_search;
        vec![self.refuse(fault, path, label)]
    }
}

/// Whether `text`, the contents of the file at `path`, is a symlink to a folder in text form.
pub(super) fn leads_to_folder(tree: &dyn Tree, path: &Path, text: &str) -> bool {
    checkout::link_target(text)
        .is_some_and(|target| tree.open(&path.with_file_name(target)).is_ok())
}

fn small_text(tree: &dyn Tree, path: &Path) -> Option<String> {
    text_up_to(
        &*tree.open(&path.with_file_name(".")).ok()?,
        path.file_name()?,
        MAX_STUB_BYTES as u64,
    )
}
