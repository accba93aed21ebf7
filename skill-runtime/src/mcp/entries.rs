//! Skills and their files as the protocol describes them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use embed_skill_format::data::SKILL_MD;
use embed_skill_format::frontmatter_json;
use rmcp::model::{self, DIRECTORY_MIME_TYPE, ResourceContents, SkillResource, SkillResources};

use serde_json::json;

use super::uri;
use crate::{Resource, Skill, SkillSet};

// The limits that the Skills extension requires every host to support. It advises servers to list
// nothing larger.
const MAX_FILES: usize = 512;
pub(super) const MAX_BYTES: usize = 16 << 20;

/// The one argument of each prompt.
pub(super) const ARGUMENTS: &str = "arguments";

/// A skill's entry without its files, if the extension allows the skill.
pub(super) fn outline(skill: &Skill) -> Option<model::Skill> {
    let files = skill.resources();
    if files.len() > MAX_FILES || files.iter().map(Resource::size).sum::<usize>() > MAX_BYTES {
        return None;
    }
    // A host compares the frontmatter with its own parse of SKILL.md, so the skill's trimmed fields
    // cannot be used.
    let frontmatter = frontmatter_json(skill.resource(SKILL_MD).ok()?.text()?)?;
    let mut fields: model::JsonObject = serde_json::from_str(&frontmatter).ok()?;
    // The protocol requires strings for these fields, even where YAML parses a number.
    for (key, text) in [("name", skill.name()), ("description", skill.description())] {
        fields.entry(key).and_modify(|value| {
            if !value.is_string() {
                *value = text.into();
            }
        });
    }
    let frontmatter = serde_json::from_value(fields.into()).ok()?;
    let entry = model::Skill::new(
        uri::format(skill.name(), SKILL_MD),
        frontmatter,
        SkillResources::Dynamic,
    );
    entry.validate().is_ok().then_some(entry)
}

/// A skill's entry, with the digest and size of every file.
pub(super) fn entry(skill: &Skill) -> Option<model::Skill> {
    let mut entry = outline(skill)?;
    let file = |file: &Resource| {
        SkillResource::from_bytes(uri::format(skill.name(), file.path()), file.bytes())
    };
    entry.resources = SkillResources::Files(skill.resources().iter().map(file).collect());
    Some(entry)
}

/// `skill://index.json`, in the Agent Skills Discovery format. Clients offer every skill in it to a
/// model, so skills that are not model-invocable are left out.
pub(super) fn index(skills: &SkillSet) -> ResourceContents {
    let entry = |skill: &Skill| {
        let url = uri::format(skill.name(), SKILL_MD);
        json!({
            "name": skill.name(),
            "type": "skill-md",
            "description": skill.description(),
            "url": url,
        })
    };
    let index = json!({
        "$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
        "skills": Vec::from_iter(skills.offered().map(entry)),
    });
    ResourceContents::text(index.to_string(), uri::INDEX).with_mime_type("application/json")
}

/// A prompt is a user's slash command, and a skill opts out with `user-invocable: false`.
pub(super) fn has_prompt(skill: &Skill) -> bool {
    skill.flag("user-invocable") != Some(false)
}

pub(super) fn prompt(skill: &Skill) -> model::Prompt {
    let hint = skill.meta().get("argument-hint").unwrap_or("What the skill should work on.");
    let argument =
        model::PromptArgument::new(ARGUMENTS).with_description(hint).with_required(false);
    model::Prompt::new(skill.name(), Some(skill.description()), Some(vec![argument]))
}

/// A file in a listing, under `name`.
fn listed(skill: &Skill, file: &Resource, name: &str) -> model::Resource {
    let resource = model::Resource::new(uri::format(skill.name(), file.path()), name);
    resource.with_mime_type(file.media_type()).with_size(file.size() as u64)
}

/// A file in `resources/list`, where SKILL.md stands for its skill.
pub(super) fn resource(skill: &Skill, file: &Resource) -> model::Resource {
    match file.path() {
        SKILL_MD => listed(skill, file, skill.name()).with_description(skill.description()),
        path => listed(skill, file, &format!("{}/{path}", skill.name())),
    }
}

/// The direct children of `folder`, which is `""` for the skill's root. The result is empty only if
/// there is no such folder.
pub(super) fn children(skill: &Skill, folder: &str) -> Vec<model::Resource> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let mut children: Vec<model::Resource> = Vec::new();
    for file in skill.resources() {
        let Some(rest) = file.path().strip_prefix(&prefix) else { continue };
        match rest.split_once('/') {
            None => children.push(listed(skill, file, rest)),
            // The files are sorted, so those of one folder come together.
            Some((name, _)) if children.last().is_some_and(|last| last.name == name) => {}
            Some((name, _)) => {
                let uri = uri::format(skill.name(), &format!("{prefix}{name}"));
                children.push(model::Resource::new(uri, name).with_mime_type(DIRECTORY_MIME_TYPE));
            }
        }
    }
    children
}

pub(super) fn contents(uri: String, file: &Resource) -> ResourceContents {
    match file.text() {
        Some(text) => ResourceContents::text(text, uri).with_mime_type(file.media_type()),
        None => blob_contents(uri, file.bytes(), file.media_type()),
    }
}

pub(super) fn blob_contents(uri: String, bytes: &[u8], media_type: &str) -> ResourceContents {
    ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri).with_mime_type(media_type)
}
