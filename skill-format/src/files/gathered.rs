//! The files of a skill, wherever they came from, and the limits on them.

use super::filter::{LeftOut, Reason};
use super::media;
use super::secrets::holds_secret;
use crate::Limits;
use crate::Reader;
use crate::data::{Code, Resource, SKILL_MD};
use crate::report::fault::Fault;

/// The outcome of a walk, in no order.
#[derive(Default)]
pub(crate) struct Gathered {
    /// How SKILL.md is spelt where it came from. Among the resources it is always `SKILL.md`.
    pub(crate) main: String,
    pub(crate) resources: Vec<Resource>,
    pub(crate) left_out: Vec<LeftOut>,
    pub(crate) faults: Vec<Fault>,
    /// Whether every file was looked at.
    pub(crate) is_complete: bool,
}

impl Gathered {
    pub(crate) fn new(main: &str) -> Self {
        let mut gathered = Self { main: main.to_owned(), ..Self::default() };
        if main != SKILL_MD {
            let message = format!("`{main}` must be spelt `SKILL.md`");
            let help = "rename it: other programs will not find it where names are case-sensitive";
            gathered.faults.push(Fault::new(Code::FileNameCase, message, help).in_file(main));
        }
        gathered
    }

    pub(crate) fn refused(fault: Fault) -> Self {
        Self { faults: vec![fault], ..Self::default() }
    }

    /// Adds a file that has passed the filter, unless its contents give it away as a secret.
    pub(crate) fn add(
        &mut self,
        reader: &Reader,
        path: String,
        bytes: Vec<u8>,
        is_executable: bool,
    ) {
        let resource = media::resource(path, bytes, is_executable);
        let path = resource.path();
        if resource.text().is_some_and(|text| holds_secret(path, text))
            && !reader.include.names(path)
        {
            self.left_out.push(LeftOut { path: path.to_owned(), reason: Reason::Secret });
        } else {
            self.resources.push(resource);
        }
    }

    pub(crate) fn leave_out(
        &mut self,
        path: String,
        reason: Reason,
        tally: &mut Tally<'_>,
    ) -> Result<(), Fault> {
        // What earns a warning counts as a file, or a folder of links could earn them without end.
        if !matches!(reason, Reason::Excluded | Reason::Litter) {
            tally.file(&path, 0)?;
        }
        self.left_out.push(LeftOut { path, reason });
        Ok(())
    }
}

/// Picks SKILL.md, in whatever case, from the names in a folder.
pub(crate) fn main_file<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<&'a str, Fault> {
    // Capitals sort first, so the right spelling wins.
    let main = names.clone().filter(|name| name.eq_ignore_ascii_case(SKILL_MD)).min();
    main.ok_or_else(|| {
        let help = match names.filter(|name| is_misnamed_main(name)).min() {
            Some(near) => format!("rename `{near}` to `SKILL.md`"),
            None => "add a SKILL.md with a `name` and a `description`".to_owned(),
        };
        Fault::new(Code::MissingSkillMd, "this folder has no SKILL.md", help)
    })
}

/// Whether `name` looks like a failed attempt at `SKILL.md`, such as Notepad's `SKILL.md.txt`.
pub(crate) fn is_misnamed_main(name: &str) -> bool {
    let name = name.trim().to_ascii_lowercase();
    matches!(&*name, "skill.md.txt" | "skill.md.md" | "skill.txt" | "skill.markdown" | "skill.mdx")
        || strsim::osa_distance(&name, "skill.md") <= 1
}

/// Counts a skill against its limits.
pub(crate) struct Tally<'a> {
    limits: &'a Limits,
    files: u64,
    folders: u64,
    pub(crate) bytes: u64,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(limits: &'a Limits) -> Self {
        Self { limits, files: 0, folders: 0, bytes: 0 }
    }

    pub(crate) fn file(&mut self, path: &str, size: u64) -> Result<(), Fault> {
        let Limits { max_skill_md_bytes, max_files, max_bytes, .. } = *self.limits;
        self.files += 1;
        self.bytes = self.bytes.saturating_add(size);
        if path == SKILL_MD && size > max_skill_md_bytes {
            Err(Fault::limit("SKILL.md is too large", "max_skill_md_bytes", max_skill_md_bytes)
                .in_file(path))
        } else if self.files > max_files {
            Err(Fault::limit("the skill has too many files", "max_files", max_files))
        } else if self.bytes > max_bytes {
            Err(Fault::limit("with this file the skill is too large", "max_bytes", max_bytes)
                .in_file(path))
        } else {
            Ok(())
        }
    }

    pub(crate) fn folder(&mut self, path: &str) -> Result<(), Fault> {
        let Limits { max_files, max_depth, .. } = *self.limits;
        self.folders += 1;
        if path.split('/').count() as u64 > max_depth {
            Err(Fault::limit("folders are nested too deeply", "max_depth", max_depth).in_file(path))
        } else if self.folders > max_files {
            Err(Fault::limit("the skill has too many folders", "max_files", max_files))
        } else {
            Ok(())
        }
    }
}
