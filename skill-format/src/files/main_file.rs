//! Finding SKILL.md in a folder.

use std::ffi::OsStr;

use super::left_out::LINK_HELP;
use super::tree::{Folder, Kind};
use crate::data::{Code, SKILL_MD};
use crate::report::fault::Fault;

/// The name of SKILL.md in `folder`, in whatever case it is written there.
pub(crate) fn main_file(folder: &dyn Folder, follow_links: bool) -> Result<&str, Fault> {
    let named =
        || folder.entries().iter().filter_map(|entry| Some((entry.name.to_str()?, entry.kind)));
    // Capitals sort first, so `SKILL.md` wins over other spellings.
    let main = named().filter(|(name, _)| is_main(name)).min_by_key(|(name, _)| *name);
    let Some((name, kind)) = main else {
        let help = match named().map(|(name, _)| name).filter(|name| is_misnamed_main(name)).min() {
            Some(near) => format!("rename `{near}` to `SKILL.md`"),
            None => "add a SKILL.md with a `name` and a `description`".to_owned(),
        };
        return Err(Fault::new(Code::MissingSkillMd, "this folder has no SKILL.md", help));
    };
    let kind = match kind {
        Kind::Link if follow_links => {
            folder.stat(OsStr::new(name), true).ok().map(|stat| stat.kind)
        }
        kind => Some(kind),
    };
    let fault = match kind {
        Some(Kind::File) => return Ok(name),
        Some(Kind::Link) => Fault::new(Code::LinkedSkillMd, "SKILL.md is a link", LINK_HELP),
        _ => Fault::new(Code::MissingSkillMd, "SKILL.md is not a regular file", "make it one"),
    };
    Err(fault.in_file(name))
}

/// A `file-name-case` fault, unless `main` is exactly `SKILL.md`.
pub(crate) fn check_case(main: &str) -> Option<Fault> {
    let help = "rename it: other programs will not find it where names are case-sensitive";
    (main != SKILL_MD).then(|| {
        Fault::new(Code::FileNameCase, format!("`{main}` must be spelt `SKILL.md`"), help)
            .in_file(main)
    })
}

pub(crate) fn is_main(name: &str) -> bool {
    name.eq_ignore_ascii_case(SKILL_MD)
}

/// Whether `name` looks like a failed attempt at `SKILL.md`, such as Notepad's `SKILL.md.txt`.
pub(crate) fn is_misnamed_main(name: &str) -> bool {
    let name = name.trim().to_ascii_lowercase();
    matches!(&*name, "skill.md.txt" | "skill.md.md" | "skill.txt" | "skill.markdown" | "skill.mdx")
        || (name.chars().count().abs_diff(SKILL_MD.len()) <= 1
            && strsim::osa_distance(&name, "skill.md") <= 1)
}
