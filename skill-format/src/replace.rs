//! Replacing text in the files of a validated skill, and validating the result.
//!
//! Few programs call this, and the YAML parser takes seconds to optimise. So the functions that
//! only this module and the reader need are `#[inline]`, and are compiled in a crate that calls them.

use std::ops::Range;

use crate::assemble::Parts;
use crate::data::{Class, Code, Diagnostic, Level, Resource, SKILL_MD, SkillData, path};
use crate::frontmatter::{self, Dialect, Document, Fields};
use crate::{Fault, Limits, Source, media};

/// `skill` with each `(from, to)` of `replacements` applied, in order, to its text files.
///
/// # Errors
///
/// If SKILL.md then has a fault that it did not have before, or another name.
#[inline]
pub fn replace_text(
    skill: &SkillData,
    replacements: &[(String, String)],
) -> Result<SkillData, Vec<Diagnostic>> {
    let resources = Vec::from_iter(skill.resources().iter().map(|file| apply(file, replacements)));
    // The skill's options are not known here. The faults that it has now are those they accept.
    let (mut accepted, mut faults) = (Vec::new(), Vec::new());
    parse(skill.resources(), &mut accepted);
    let parsed = parse(&resources, &mut faults);
    faults.retain(|fault| {
        let is_same =
            |old: &Fault| old.code() == fault.code() && old.code().class() != Class::Fatal;
        accepted.iter().position(is_same).map(|at| accepted.remove(at)).is_none()
    });
    if let Some((fields, _)) = parsed.as_ref().filter(|(fields, _)| fields.name != skill.name()) {
        let message = format!("the name `{}` would become `{}`", skill.name(), fields.name);
        let help = "replace a placeholder that is not part of the name";
        faults.push(Fault::new(Code::NameMismatch, message, help).in_file(SKILL_MD));
    }
    let Some((fields, body)) = parsed.filter(|_| faults.is_empty()) else {
        let diagnose = |fault: Fault| fault.into_diagnostic(Level::Error, skill.folder_label());
        return Err(faults.into_iter().map(diagnose).collect());
    };
    let (origin, warnings) = (skill.tables.origin.clone(), skill.warnings().to_vec());
    Ok(Parts {
        origin,
        source: skill.source(),
        installed: Vec::new(),
        fields,
        body,
        resources,
        warnings,
    }
    .assemble())
}

#[inline]
fn apply(file: &Resource, replacements: &[(String, String)]) -> Resource {
    let mut replaced = None::<String>;
    for (from, to) in replacements {
        let text = replaced.as_deref().or(file.text()).unwrap_or_default();
        if !from.is_empty() && text.contains(from) {
            replaced = Some(text.replace(from, to));
        }
    }
    match replaced {
        Some(text) => media::resource(file.path().to_owned(), text.into(), file.is_executable()),
        None => file.clone(),
    }
}

/// The fields of the SKILL.md among `resources`, and where its instructions are.
#[inline]
fn parse(resources: &[Resource], faults: &mut Vec<Fault>) -> Option<(Fields, Range<usize>)> {
    let main = &resources[path::find(resources, SKILL_MD).ok()?];
    let text = frontmatter::text_of(main).map_err(|fault| faults.push(fault)).ok()?;
    let Document { fields, body, .. } =
        frontmatter::read(&Source::new(text), &Limits::highest(), &Dialect::default(), faults)?;
    Some((fields?, body))
}
