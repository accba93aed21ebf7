//! Reading one skill.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::LeftOut;
use crate::Reader;
use crate::checks::links;
use crate::data::{Class, Contents, Diagnostic, Instructions, SKILL_MD, SkillData, path};
use crate::files::folder::Folder;
use crate::files::gathered::Gathered;
use crate::files::walk;
use crate::files::walk::Place;
use crate::frontmatter::document;
use crate::frontmatter::fields::Fields;
use crate::frontmatter::name::FolderName;
use crate::report::fault::{Fault, join, settle_all};
use crate::report::source::Source;

/// All that came of reading one skill.
#[derive(Debug)]
pub struct Reading {
    /// The folder that was read.
    pub directory: PathBuf,
    /// How SKILL.md is spelt in that folder.
    pub main_file: String,
    /// The skill, unless a diagnostic is an error. It is already where the loader keeps it, so that
    /// a search of many skills moves and holds no copies.
    pub skill: Option<Arc<SkillData>>,
    /// Errors, warnings and advice, in reading order.
    pub diagnostics: Vec<Diagnostic>,
    /// What is in the folder but not in the skill, sorted by path.
    pub left_out: Vec<LeftOut>,
    /// The first I/O error behind a diagnostic.
    pub cause: Option<io::Error>,
}

impl Reader {
    /// Reads the skill in `directory`, which diagnostics and `skill_source` call `label`.
    pub fn read(&self, directory: &Path, label: &str) -> Reading {
        match Folder::open(directory) {
            Ok(folder) => self.read_open(&folder, Place { path: directory, within_set: "" }, label),
            Err(cause) => self.refuse(Fault::unopened(cause), directory, label),
        }
    }

    pub(crate) fn read_open(&self, folder: &Folder, place: Place<'_>, label: &str) -> Reading {
        self.check(
            walk::gather(self, place, folder),
            FolderName::OnDisk(place.path),
            place.path,
            label,
        )
    }

    pub(crate) fn refuse(&self, fault: Fault, directory: &Path, label: &str) -> Reading {
        self.check(Gathered::refused(fault), FolderName::Unknown, directory, label)
    }

    pub(crate) fn check(
        &self,
        gathered: Gathered,
        folder: FolderName<'_>,
        directory: &Path,
        label: &str,
    ) -> Reading {
        let Gathered { main, mut resources, mut left_out, mut faults, is_complete } = gathered;
        resources.sort_unstable_by(|a, b| a.path().cmp(b.path()));
        left_out.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        if is_complete {
            faults.extend(left_out.iter().filter_map(LeftOut::warning));
        }

        let parsed = path::find(&resources, SKILL_MD).ok().and_then(|index| {
            let Some(text) = resources[index].text() else {
                faults.push(document::not_text(resources[index].bytes()));
                return None;
            };
            let source = Source::new(text);
            let document = document::read(&source, folder, &self.limits, &mut faults)?;
            if is_complete && self.gives_advice() {
                faults.extend(links::links(&source, document.body.clone(), &resources));
                faults.extend(links::packaging(&resources, Path::new(label).file_name().is_none()));
            }
            Some((document.fields?, instructions(text, index, document.body)))
        });

        let (mut diagnostics, cause) = settle_all(faults, self, label);
        for located in
            diagnostics.iter_mut().filter(|found| main != SKILL_MD && found.line().is_some())
        {
            located.0.file = join(label, &main).into();
        }
        let passes = !diagnostics.iter().any(Diagnostic::is_error);
        let skill = parsed.filter(|_| passes).map(|(fields, instructions)| {
            let Fields { name, description, license, compatibility, allowed_tools, meta } = fields;
            let warnings = diagnostics.iter().filter(|found| found.0.code.class() != Class::Advice);
            resources.shrink_to_fit();
            Arc::new(SkillData {
                name: 0..name.len(),
                description: name.len()..name.len() + description.len(),
                headings: [name, description].concat().into(),
                license: license.map(Into::into),
                compatibility: compatibility.map(Into::into),
                allowed_tools: allowed_tools.into(),
                meta: meta.into(),
                source: label.to_owned().into(),
                package: None,
                instructions,
                resources: resources.into(),
                warnings: warnings.cloned().collect(),
            })
        });
        Reading {
            directory: directory.to_owned(),
            main_file: main,
            skill,
            diagnostics,
            left_out,
            cause,
        }
    }
}

fn instructions(skill_md: &str, resource: usize, body: Range<usize>) -> Instructions {
    let written = &skill_md[body.clone()];
    if memchr::memchr(b'\r', written.as_bytes()).is_some() {
        Instructions::Apart(Contents::Text(written.replace("\r\n", "\n").into()))
    } else {
        Instructions::Within { resource, start: body.start, end: body.end }
    }
}
