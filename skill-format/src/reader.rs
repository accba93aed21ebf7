//! The pipeline for one skill: files, then frontmatter, then checks, then a skill or its faults.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assemble::Parts;
use crate::checks::folder_name::folder_name;
use crate::checks::siblings::Unresolved;
use crate::checks::{self, Subject};
use crate::data::{Class, Code, Diagnostic, SKILL_MD, SkillData, fingerprint, path};
use crate::files::repository::rules_above;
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
    /// Links and paths that lead to no file of the skill. They are checked once the whole set has been read.
    pub(crate) unresolved: Vec<Unresolved>,
}

impl Reading {
    /// The skill's name. A skill that failed to load goes by its folder's name.
    pub(crate) fn name(&self) -> Cow<'_, str> {
        match &self.skill {
            Some(skill) => skill.name().into(),
            None => self.directory.file_name().unwrap_or_default().to_string_lossy(),
        }
    }
}

impl Reader {
    /// Reads the skill in the folder at `path`, which diagnostics and `skill_source` call `label`.
    pub fn read(&self, tree: &dyn Tree, path: &Path, label: &str) -> Reading {
        let place =
            Place { tree, path, path_in_set: "", is_from_search: false, label, ignores: None };
        let mut readings = match tree.open(path) {
            Ok(folder) => vec![match rules_above(tree, path, self.limits.max_skill_md_bytes) {
                Ok(rules) => self.read_open(Place { ignores: rules.as_ref(), ..place }, &*folder),
                Err(fault) => self.refuse(fault, path, label),
            }],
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
        let mut unresolved = Vec::new();
        let parsed = self.parse_and_check(place, &mut files, &mut unresolved);
        let mut reading = self.take_reading(&mut files, place.path, place.label);
        reading.unresolved = unresolved;
        if !reading.diagnostics.iter().any(Diagnostic::is_error) {
            reading.skill =
                parsed.map(|parsed| Arc::new(self.assemble(place, parsed, files, &reading)));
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
        unresolved: &mut Vec<Unresolved>,
    ) -> Option<(Fields, Range<usize>)> {
        let Gathered { resources, left_out, faults, is_complete, .. } = files;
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
            left_out,
            filter: &self.filter,
        };
        faults.extend(checks::rules(&subject));
        if *is_complete && self.gives_advice() {
            faults.extend(checks::advice(&subject, unresolved));
        } else if self.checks_tokens {
            faults.extend(checks::possible_secret::check(&subject));
        }
        Some((fields?, body))
    }

    /// Turns the faults in `files` into diagnostics, and returns a [`Reading`] with no skill yet.
    fn take_reading(&self, files: &mut Gathered, path: &Path, label: &str) -> Reading {
        let main_file = std::mem::take(&mut files.main);
        let faults = std::mem::take(&mut files.faults);
        let (diagnostics, cause) =
            into_diagnostics(faults, &|fault| self.level(fault), label, &main_file);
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
            unresolved: Vec::new(),
        }
    }

    fn assemble(
        &self,
        place: Place<'_>,
        (fields, mut body): (Fields, Range<usize>),
        Gathered { mut resources, receipt, .. }: Gathered,
        reading: &Reading,
    ) -> SkillData {
        let mut warnings = reading.diagnostics.clone();
        warnings.retain(|found| {
            found.kind().class() != Class::Advice
                || (self.checks_tokens && found.kind() == Code::PossibleSecret)
        });
        let mut fingerprint = 0;
        if self.purpose == Purpose::Check {
            fingerprint = fingerprint::of_files(&resources);
            // Drop the contents, or checking many skills would hold all of them in memory.
            for file in &mut resources {
                *file = media::resource(file.path().to_owned(), Vec::new(), file.is_executable());
            }
            body = 0..0;
        }
        let has_own_name =
            || folder_name(place.tree, place.path).is_some_and(|name| name == fields.name);
        let mut installed = Vec::new();
        if let Some(receipt) = receipt.as_deref().filter(|_| has_own_name()) {
            installed.push(receipt);
            installed.extend(reading.left_out.iter().map(|entry| &*entry.path));
        }
        let parts = Parts {
            origin: place.tree.origin(place.path),
            source: place.label,
            installed,
            fields,
            body,
            resources,
            warnings,
        };
        SkillData { fingerprint, ..parts.assemble() }
    }
}
