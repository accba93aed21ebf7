//! The pipeline for one skill: files, then frontmatter, then checks, then a skill or its faults.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checks::siblings::LinkOut;
use crate::checks::{self, Subject};
use crate::data::{
    Class, Diagnostic, Handle, Location, Resource, SKILL_MD, SkillData, Span, Tables, path,
};
use crate::files::tree::{Folder, Tree};
use crate::files::walk::{self, Gathered, Place};
use crate::frontmatter::{self, Document, Fields};
use crate::media;
use crate::report::fault::{Fault, into_diagnostics};
use crate::report::source::Source;
use crate::{LeftOut, Purpose, Reader};

/// The result of reading one skill.
#[derive(Debug)]
pub struct Reading {
    /// The folder that was read.
    pub directory: PathBuf,
    /// The folder's name in diagnostics.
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
    /// Links that point outside the skill. They are checked once the whole set has been read.
    pub(crate) links_out: Vec<LinkOut>,
}

impl Reader {
    /// Reads the skill in the folder at `path`, which diagnostics and `skill_source` call `label`.
    pub fn read(&self, tree: &dyn Tree, path: &Path, label: &str) -> Reading {
        let place = Place { tree, path, path_in_set: "", is_from_search: false, label };
        let mut readings = match tree.open(path) {
            Ok(folder) => vec![self.read_open(place, &*folder)],
            Err(cause) => self.read_non_folder(place, cause, false),
        };
        self.check_links_between(&mut readings);
        readings.remove(0)
    }

    /// A failed [`Reading`], for a folder that cannot be read at all because of `fault`.
    pub fn refuse(&self, fault: Fault, path: &Path, label: &str) -> Reading {
        self.take_reading(&mut Gathered::refused(fault), path, label)
    }

    pub(crate) fn read_open(&self, place: Place<'_>, folder: &dyn Folder) -> Reading {
        let mut files = walk::gather(self, place, folder);
        let mut links_out = Vec::new();
        let parsed = self.parse_and_check(place, &mut files, &mut links_out);
        let mut reading = self.take_reading(&mut files, place.path, place.label);
        reading.links_out = links_out;
        if !reading.diagnostics.iter().any(Diagnostic::is_error) {
            reading.skill = parsed
                .map(|parsed| Arc::new(self.assemble(place, parsed, files, &reading.diagnostics)));
        }
        reading
    }

    /// Adds the faults of SKILL.md and of the checks to `files`.
    ///
    /// Returns the fields and the instructions' range, or `None` if the frontmatter is unusable.
    fn parse_and_check(
        &self,
        place: Place<'_>,
        files: &mut Gathered,
        links_out: &mut Vec<LinkOut>,
    ) -> Option<(Fields, Range<usize>)> {
        let Gathered { resources, faults, is_complete, .. } = files;
        let position = path::find(resources, SKILL_MD).ok()?;
        let text =
            frontmatter::text_of(&resources[position]).map_err(|fault| faults.push(fault)).ok()?;
        let source = Source::new(text);
        let Document { fields, frontmatter, body } =
            frontmatter::read(&source, &self.limits, &self.dialect, faults)?;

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
        Some((fields?, body))
    }

    /// Turns the faults in `files` into diagnostics, and returns a [`Reading`] with no skill yet.
    fn take_reading(&self, files: &mut Gathered, path: &Path, label: &str) -> Reading {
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
        (fields, body): (Fields, Range<usize>),
        files: Gathered,
        diagnostics: &[Diagnostic],
    ) -> SkillData {
        let (mut resources, mut warnings) = (files.resources, diagnostics.to_vec());
        warnings.retain(|found| found.kind().class() != Class::Advice);
        let own_files = Span::new(0..resources.len());
        let instructions = if self.purpose == Purpose::Check {
            // Drop the contents, or checking many skills would hold all of them in memory.
            for file in &mut resources {
                *file = media::resource(file.path().to_owned(), Vec::new(), file.is_executable());
            }
            Location::InText(Span::default())
        } else {
            locate_instructions(&mut resources, body)
        };
        resources.shrink_to_fit();

        let mut tables = Tables::new(place.tree.origin(place.path));
        let mut meta = fields.meta.iter().flat_map(|(key, value)| [key.as_str(), value]);
        SkillData {
            name: tables.add_text(&fields.name),
            description: Location::InText(tables.add_text(&fields.description)),
            license: tables.add_text(&fields.license),
            compatibility: tables.add_text(&fields.compatibility),
            source: tables.add_text(place.label),
            allowed_tools: tables.add_list(&mut fields.allowed_tools.iter().map(String::as_str)),
            meta: tables.add_list(&mut meta),
            instructions,
            resources: own_files,
            warnings: Span::new(0..warnings.len()),
            fingerprint: 0,
            tables: Handle::Shared(Arc::new(Tables {
                resources: resources.into(),
                warnings: warnings.into(),
                ..tables
            })),
        }
    }
}

/// The instructions are the `body` of SKILL.md. If the body has CRLF line endings, a copy with LF
/// is appended to `resources` and used instead.
fn locate_instructions(resources: &mut Vec<Resource>, body: Range<usize>) -> Location {
    let main = path::find(resources, SKILL_MD).expect("the frontmatter came from SKILL.md");
    let written = &resources[main].text().unwrap_or_default()[body.clone()];
    if memchr::memchr(b'\r', written.as_bytes()).is_none() {
        return Location::InResource(main as u32, Span::new(body));
    }
    let text = written.replace("\r\n", "\n");
    let location = Location::InResource(resources.len() as u32, Span::new(0..text.len()));
    resources.push(media::text_resource(text));
    location
}
