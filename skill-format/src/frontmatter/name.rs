//! The rules for a skill's name.

use std::ffi::OsStr;
use std::path::Path;

use crate::data::Code;
use crate::report::fault::Fault;

/// What the name has to match.
#[derive(Clone, Copy)]
pub(crate) enum FolderName<'a> {
    OnDisk(&'a Path),
    #[cfg_attr(not(feature = "load"), expect(dead_code))]
    Given(&'a str),
    /// The files never had a folder.
    Unknown,
}

pub(crate) fn check_safety(name: &str) -> Option<Fault> {
    let is_unsafe = matches!(name, "." | "..")
        || name.contains(|c: char| matches!(c, '/' | '\\') || c.is_control());
    let help = "use lower-case letters, digits and hyphens";
    is_unsafe.then(|| Fault::new(Code::UnsafeName, "this name could not be a folder's", help))
}

pub(crate) fn check_format(name: &str) -> Option<Fault> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    if name.split('-').all(is_word) {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let fixed = words.collect::<Vec<_>>().join("-");
    let help = if fixed.split('-').all(is_word) {
        format!("did you mean `{fixed}`?")
    } else {
        "write it like `code-review`".to_owned()
    };
    let message = "a name has only `a` to `z`, digits, and single hyphens between them";
    Some(Fault::new(Code::NameFormat, message, help))
}

pub(crate) fn check_folder(name: &str, folder: FolderName<'_>) -> Option<Fault> {
    let folder = match folder {
        FolderName::Unknown => return None,
        FolderName::Given(folder) if folder == name => return None,
        FolderName::Given(folder) => folder.to_owned(),
        FolderName::OnDisk(path) => {
            // A link goes by its own name and by its target's, and `.` only by the latter.
            let is_named = |path: &Path| path.file_name() == Some(OsStr::new(name));
            if is_named(path) || path.canonicalize().is_ok_and(|real| is_named(&real)) {
                return None;
            }
            folder_name(path)
        }
    };
    let message = format!("the name is `{name}`, but the folder is `{folder}`");
    Some(Fault::new(Code::NameMismatch, message, "rename one of them to match the other"))
}

/// The name of the folder at `path`, even if that is `.` or ends in `..`.
pub fn folder_name(path: &Path) -> String {
    let name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
    name(path).or_else(|| name(&path.canonicalize().ok()?)).unwrap_or_default()
}
