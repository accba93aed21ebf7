//! Storing a validated skill's fields and files as a [`SkillData`].

use std::ops::Range;
use std::sync::Arc;

use crate::data::{
    Diagnostic, Handle, Location, Origin, Resource, SKILL_MD, SkillData, Span, Tables, path,
};
use crate::frontmatter::Fields;
use crate::media;

/// Everything that a skill is made of.
pub(crate) struct Parts<'a> {
    pub(crate) origin: Origin,
    /// The value of `skill_source`.
    pub(crate) source: &'a str,
    /// See [`SkillData::installed`].
    pub(crate) installed: Vec<&'a str>,
    pub(crate) fields: Fields,
    /// Where the instructions are in SKILL.md.
    pub(crate) body: Range<usize>,
    /// Sorted by path.
    pub(crate) resources: Vec<Resource>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Parts<'_> {
    #[inline]
    pub(crate) fn assemble(self) -> SkillData {
        let Self { origin, source, installed, fields, body, mut resources, warnings } = self;
        let own_files = Span::new(0..resources.len());
        let instructions = locate_instructions(&mut resources, body);
        resources.shrink_to_fit();

        let mut tables = Tables::new(origin);
        let mut meta = fields.meta.iter().flat_map(|(key, value)| [key.as_str(), value]);
        SkillData {
            name: tables.add_text(&fields.name),
            description: Location::InText(tables.add_text(&fields.description)),
            license: tables.add_text(&fields.license),
            compatibility: tables.add_text(&fields.compatibility),
            source: tables.add_text(source),
            allowed_tools: tables.add_list(&mut fields.allowed_tools.iter().map(String::as_str)),
            meta: tables.add_list(&mut meta),
            installed: tables.add_list(&mut installed.into_iter()),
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
#[inline]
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
