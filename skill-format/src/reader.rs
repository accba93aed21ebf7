//! The pipeline for one skill: files, then frontmatter, then checks, then a skill or its faults.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checks::siblings::LinkOut;
use crate::checks::{self, Subject};
use crate::data::{Class, Contents, Diagnostic, Instructions, SKILL_MD, SkillData, path};
use crate::files::tree::{Folder, Tree};
use crate::files::walk::{self, Gathered, Place};
use crate::frontmatter::{self, Document, Fields};
use crate::report::fault::{Fault, into_diagnostics};
use crate::report::source::Source;
use crate::{LeftOut, Purpose, Reader};

/// All that came of reading one skill.
#[derive(Debug)]
pub struct Reading {
    /// The folder that was read.
    pub directory: PathBuf,
    /// What diagnostics call it.
    pub(crate) label: String,
    /// How SKILL.md is spelt in that folder.
    pub main_file: String,
    /// The skill, unless a diagnostic is an error. It is in an `Arc` already, so that the loader
    /// does not have to move it into one.
    pub skill: Option<Arc<SkillData>>,
    /// Errors, warnings and advice, in reading order.
    pub diagnostics: Vec<Diagnostic>,
    /// What is in the folder but not in the skill, sorted by path.
    pub left_out: Vec<LeftOut>,
    /// The skill's name, if it was refused because another in the set has that name.
    pub duplicate_name: Option<String>,
    /// The first I/O error behind a diagnostic.
    pub cause: Option<io::Error>,
    /// The links that only the whole set can judge.
    pub(crate) links_out: Vec<LinkOut>,
}

impl Reader {
    /// Reads the skill in the folder at `path`, which diagnostics and `skill_source` call `label`.
    pub fn read(&self, tree: &dyn Tree, path: &Path, label: &str) -> Reading {
        let place = Place { tree, path, within_set: "", is_found: false, label };
        let mut readings = match tree.open(path) {
            Ok(folder) => vec![self.read_open(place, &*folder)],
            Err(cause) => self.read_other(place, cause, false),
        };
        self.check_links_between(&mut readings);
        readings.remove(0)
    }

    /// The reading of a folder that has `fault`, and so cannot be read at all.
    pub fn refuse(&self, fault: Fault, path: &Path, label: &str) -> Reading {
        self.conclude(&mut Gathered::refused(fault), path, label)
    }

    pub(crate) fn read_open(&self, place: Place<'_>, folder: &dyn Folder) -> Reading {
        let mut files = walk::gather(self, place, folder);
        let mut links_out = Vec::new();
        let parsed = self.parse_and_check(place, &mut files, &mut links_out);
        let mut reading = self.conclude(&mut files, place.path, place.label);
        reading.links_out = links_out;
        if !reading.diagnostics.iter().any(Diagnostic::is_error) {
            reading.skill = parsed
                .map(|parsed| Arc::new(self.assemble(place, parsed, files, &reading.diagnostics)));
        }
        reading
    }

    /// Adds the faults of SKILL.md and of the checks to `files`. `None` if there is no frontmatter to use.
    fn parse_and_check(
        &self,
        place: Place<'_>,
        files: &mut Gathered,
        links_out: &mut Vec<LinkOut>,
    ) -> Option<(Fields, Instructions)> {
        let Gathered { resources, faults, is_complete, .. } = files;
        let position = path::find(resources, SKILL_MD).ok()?;
        let text =
            frontmatter::text_of(&resources[position]).map_err(|fault| faults.push(fault)).ok()?;
        let source = Source::new(text);
        let Document { fields, frontmatter, body } = frontmatter::read(&source, self, faults)?;

        let subject = Subject {
            place,
            source: &source,
            fields: fields.as_ref(),
            frontmatter,
            body: body.clone(),
            resources,
        };
        faults.extend(checks::rules(&subject));
        if *is_complete && self.gives_advice() {
            faults.extend(checks::advice(&subject, links_out));
        }
        Some((fields?, instructions(text, position, body)))
    }

    /// A reading without a skill, in which the options have given each fault its level.
    fn conclude(&self, files: &mut Gathered, path: &Path, label: &str) -> Reading {
        let main_file = std::mem::take(&mut files.main);
        let faults = std::mem::take(&mut files.faults);
        let (diagnostics, cause) =
            into_diagnostics(faults, &|code| self.level(code), label, &main_file);
        let left_out = std::mem::take(&mut files.left_out);
        Reading {
            directory: path.to_owned(),
            label: label.to_owned(),
            main_file,
            skill: None,
            diagnostics,
            left_out,
            duplicate_name: None,
            cause,
            links_out: Vec::new(),
        }
    }

    fn assemble(
        &self,
        place: Place<'_>,
        (fields, instructions): (Fields, Instructions),
        files: Gathered,
        diagnostics: &[Diagnostic],
    ) -> SkillData {
        let Fields { name, description, license, compatibility, allowed_tools, meta, .. } = fields;
        let warnings = diagnostics.iter().filter(|found| found.kind().class() != Class::Advice);
        let (mut instructions, mut resources) = (instructions, files.resources);
        if self.purpose == Purpose::Check {
            // A check of many skills would otherwise hold all of them in memory.
            let nothing = || Contents::Text("".into());
            instructions = Instructions::Apart(nothing());
            resources.iter_mut().for_each(|file| file.0.contents = nothing());
        }
        resources.shrink_to_fit();
        SkillData {
            name: 0..name.len(),
            description: name.len()..name.len() + description.len(),
            names_and_descriptions: [name, description].concat().into(),
            license: license.map(Into::into),
            compatibility: compatibility.map(Into::into),
            allowed_tools: allowed_tools.into(),
            meta: meta.into(),
            source: place.label.to_owned().into(),
            origin: place.tree.origin(place.path),
            fingerprint: 0,
            instructions,
            resources: resources.into(),
            explicitly_included: files.explicitly_included.into(),
            warnings: warnings.cloned().collect(),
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
