//! `list` and `show`, which print the skills from the program itself.

use std::io::IsTerminal;

use embed_skill_format::data::{SKILL_MD, quote};

use super::output::Outcome;
use crate::bundle::Error;
use crate::{Resource, Skill, SkillSet, json, printable, printable_line};

pub(super) fn list(skills: &SkillSet, is_json: bool) -> Outcome {
    if is_json {
        let entry = |skill: &Skill| {
            json::object(&[
                ("name", quote(skill.name())),
                ("description", quote(skill.description())),
                (
                    "files",
                    json::array(&mut skill.resources().iter().map(|file| quote(file.path()))),
                ),
            ])
        };
        let skills = json::array(&mut skills.iter().map(entry));
        return Outcome::json(&json::object(&[("version", 1.to_string()), ("skills", skills)]));
    }
    let mut lines = String::new();
    for skill in skills {
        lines += &printable_line(&format!(
            "{}: {}",
            skill.name(),
            skill.description().replace('\n', " ")
        ));
        lines.push('\n');
    }
    Outcome::text(lines)
}

#[derive(Clone, Debug)]
pub(super) struct Show {
    pub(super) name: Option<String>,
    pub(super) path: Option<String>,
    pub(super) is_full: bool,
    pub(super) is_json: bool,
}

impl Show {
    pub(super) fn run(&self, skills: &SkillSet) -> Result<Outcome, String> {
        let (skill, path) = self.choose(skills)?;
        let file = skill.resource(path.unwrap_or(SKILL_MD)).map_err(|error| error.to_string())?;
        let is_full = self.is_full && path.is_none();
        let others = || skill.resources().iter().filter(|file| is_full && file.path() != SKILL_MD);
        if self.is_json {
            let mut members = vec![("version", 1.to_string()), ("name", quote(skill.name()))];
            members.extend(describe(file));
            if is_full {
                members.push((
                    "files",
                    json::array(&mut others().map(|file| json::object(&describe(file)))),
                ));
            }
            return Ok(Outcome::json(&json::object(&members)));
        }
        let mut output = file.bytes().to_vec();
        for file in others() {
            let path = printable_line(file.path());
            let section = match file.text() {
                Some(text) => format!("\n==> {path} <==\n{text}"),
                None => {
                    format!("\n==> {path} <==\n({} bytes of {})\n", file.size(), file.media_type())
                }
            };
            output.extend(section.as_bytes());
        }
        match file.is_text() {
            _ if !std::io::stdout().is_terminal() => Ok(Outcome::text(output)),
            true => Ok(Outcome::text(&*printable(
                &String::from_utf8_lossy(&output).replace("\r\n", "\n"),
            ))),
            false => Err(format!("{:?} is not text: send the output to a file", file.path())),
        }
    }

    /// The skill, and the path in it. If there is only one skill, its name may be left out.
    fn choose<'a>(&'a self, skills: &'a SkillSet) -> Result<(&'a Skill, Option<&'a str>), String> {
        let (name, path) = (self.name.as_deref(), self.path.as_deref());
        match (name.and_then(|name| skills.get(name)), skills.iter().as_slice(), name) {
            (Some(skill), ..) => Ok((skill, path)),
            (_, [only], None) => Ok((only, None)),
            (_, [only], Some(file))
                if path.is_none() && (only.has_resource(file) || file.contains(['/', '.'])) =>
            {
                Ok((only, name))
            }
            (.., Some(name)) => {
                Err(Error::unknown_skill(name, &mut skills.iter().map(Skill::name)).to_string())
            }
            (.., None) => Err(format!(
                "there are {} skills: give the name of one, as `list` prints it",
                skills.len()
            )),
        }
    }
}

fn describe(file: &Resource) -> [(&'static str, String); 4] {
    [
        ("path", quote(file.path())),
        ("media_type", quote(file.media_type())),
        ("size", file.size().to_string()),
        ("text", json::string_or_null(file.text())),
    ]
}
