//! The `read_resource` tool.

use async_trait::async_trait;
use embed_skill_format::data::SKILL_MD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::target::{Target, relabel};
use super::tool::parse_arguments;
use super::{BoxError, Tool, ToolContext, ToolOutput, pages};
use crate::{ResourceError, Skill, SkillSet};

/// The `read_resource(path, page)` tool. For a set, it also takes the `skill`.
///
/// Text comes back as text, split into numbered pages if it is longer than about 24 kB. Any other
/// file comes back as a [`Blob`](crate::Blob).
///
/// ```
/// use embed_skill::serde_json::json;
/// use embed_skill::{Skill, Tool, ToolContext};
///
/// async fn read_words(skill: &Skill) -> Result<String, embed_skill::BoxError> {
///     let tool = skill.resources_tool().with_name("read_skill_file");
///     let arguments = json!({ "path": "references/words.md" });
///     Ok(tool.call(arguments, ToolContext::default()).await?.text())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct ReadResource {
    target: Target,
    name: String,
    description: String,
}

impl Skill {
    /// The tool with which a model reads this skill's files.
    pub fn resources_tool(&self) -> ReadResource {
        ReadResource::new(Target::One(self.clone()))
    }
}

impl SkillSet {
    /// The tool with which a model reads the files of these skills.
    pub fn resources_tool(&self) -> ReadResource {
        ReadResource::new(Target::Set(self.clone()))
    }
}

impl ReadResource {
    fn new(target: Target) -> Self {
        let description = match target {
            Target::One(_) => {
                "Reads one of a skill's files. Call it when the instructions refer to a file."
            }
            Target::Set(_) => {
                "Reads a file that activate_skill has listed. Call activate_skill first."
            }
        };
        Self { target, name: "read_resource".into(), description: description.into() }
    }

    relabel!();

    fn page(&self, text: &str, number: usize) -> Result<String, BoxError> {
        let count = pages::count(text);
        let page =
            pages::get(text, number).ok_or_else(|| format!("this file has pages 1 to {count}"))?;
        let ending = if number < count {
            format!("For the rest, call {} again with \"page\": {}.", self.name, number + 1)
        } else {
            "This is the last.".to_owned()
        };
        Ok(if count == 1 {
            page.to_owned()
        } else {
            format!("{page}\n[Page {number} of {count}. {ending}]")
        })
    }
}

#[derive(Deserialize)]
struct Arguments {
    skill: Option<String>,
    path: String,
    page: Option<usize>,
}

#[async_trait]
impl Tool for ReadResource {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn schema(&self) -> Value {
        let mut path = json!({ "type": "string", "description": "The file's path in the skill." });
        if let Target::One(skill) = &self.target {
            // Small models pick the right file from an enum, and invent one without it. They also
            // pick SKILL.md if it is offered, though they have its instructions already.
            match skill.listed_files() {
                (paths, _) if paths.is_empty() => path["enum"] = json!([SKILL_MD]),
                (paths, 0) => path["enum"] = json!(paths),
                _ => {
                    path["description"] =
                        format!("The file's path in the skill. {}", listing(skill)).into()
                }
            }
        }
        let page = json!({
            "type": "integer",
            "minimum": 1,
            "description": "For a long file. The default is 1.",
        });
        self.target.schema(json!({ "path": path, "page": page }), "path")
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        self.read(arguments, &context)
    }
}

impl ReadResource {
    pub(crate) fn read(
        &self,
        arguments: Value,
        context: &ToolContext,
    ) -> Result<ToolOutput, BoxError> {
        let Arguments { skill, path, page } = parse_arguments(arguments)?;
        let skill = self.target.resolve(skill.as_deref(), context)?;
        let path = self.target.path_in(skill, &path, context)?;
        let resource = skill.resource(&path).map_err(|error| match &error {
            ResourceError::Missing { nearest, .. } if !nearest.is_empty() => error.to_string(),
            _ => format!("{error}. {}", listing(skill)),
        })?;
        match resource.text() {
            Some(text) => Ok(self.page(text, page.unwrap_or(1))?.into()),
            None => Ok(skill.blob(&path)?.into()),
        }
    }
}

fn listing(skill: &Skill) -> String {
    match skill.listed_files() {
        (paths, 0) => format!("Besides SKILL.md, the files are {}.", json!(paths)),
        (paths, more) => {
            format!("Besides SKILL.md, the files are {} and {more} more.", json!(paths))
        }
    }
}
