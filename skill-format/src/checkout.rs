//! Detecting what Git can check out in place of a file: an LFS pointer, or a symlink as text.

/// The maximum size of a Git LFS pointer. Few symlink targets are longer.
pub(crate) const MAX_STUB_BYTES: usize = 1024;

pub(crate) const LFS_HELP: &str =
    "it is a Git LFS pointer: install Git LFS, and run `git lfs pull`";
pub(crate) const LINK_HELP: &str =
    "Git wrote a link as a text file: check out with `core.symlinks=true`, or commit a copy";

pub(crate) fn is_lfs_pointer(text: &str) -> bool {
    text.starts_with("version https://git-lfs.github.com/spec/v1")
        && text.len() <= MAX_STUB_BYTES
        && text.contains("\noid sha256:")
}

/// Returns `text` if it could be a symlink checked out as text: a relative path with no newline.
pub(crate) fn link_target(text: &str) -> Option<&str> {
    let is_path = text.len() <= MAX_STUB_BYTES
        && text.contains(['/', '.'])
        && !text.starts_with(['/', '#'])
        && !text.ends_with('.')
        && !text.contains(['\n', ':', '<', '{', '"']);
    is_path.then_some(text)
}
