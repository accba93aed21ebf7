//! The `run_skill_script` tool.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::interpreter::looks_like_script;
use super::{ScriptExit, ScriptRequest, Scripts};
use crate::skill::catalog::MAX_LISTED_FILES;
use crate::tools::{Target, parse_arguments};
use crate::{BoxError, Resource, Skill, SkillSet, Tool, ToolContext, ToolOutput};

/// The `run_skill_script(path, args, stdin)` tool. For a set, it also takes the `skill`.
#[derive(Clone, Debug)]
pub struct RunScript {
    target: Target,
    scripts: Scripts,
}

impl Skill {
    /// The tool with which a model runs this skill's scripts, under the policy `scripts`.
    pub fn script_tool(&self, scripts: Scripts) -> RunScript {
        RunScript { target: Target::One(self.clone()), scripts }
    }

    fn scripts(&self) -> impl Iterator<Item = &str> {
        self.resources().iter().filter(|file| looks_like_script(file)).map(Resource::path)
    }
}

impl SkillSet {
    /// The tool with which a model runs the scripts of these skills, under the policy `scripts`.
    pub fn script_tool(&self, scripts: Scripts) -> RunScript {
        RunScript { target: Target::Set(self.clone()), scripts }
    }
}

#[cfg(feature = "agent")]
impl crate::AgentBuilder {
    /// Adds `run_skill_script` under the policy `scripts`, if the agent's skills bundle any.
    ///
    /// For an agent from [`from_instructions`](crate::Agent::from_instructions), which has no
    /// skills, this makes `build` fail.
    pub fn scripts(mut self, scripts: Scripts) -> Self {
        self.toolkit_options.scripts = Some(scripts);
        self
    }
}

#[cfg(feature = "agent")]
impl RunScript {
    /// The tool for `target`, or `None` if `target` has no scripts.
    pub(crate) fn if_needed(target: &Target, scripts: &Scripts) -> Option<Self> {
        let has_scripts = |skill: &Skill| skill.scripts().next().is_some();
        let is_needed = match target {
            Target::One(skill) => has_scripts(skill),
            Target::Set(skills) => skills.iter().any(has_scripts),
        };
        is_needed.then(|| Self { target: target.clone(), scripts: scripts.clone() })
    }
}

#[derive(Deserialize)]
struct Arguments {
    skill: Option<String>,
    path: String,
    args: Option<Vec<String>>,
    stdin: Option<String>,
}

#[async_trait]
impl Tool for RunScript {
    fn name(&self) -> &str {
        "run_skill_script"
    }

    fn description(&self) -> &str {
        "Runs one of a skill's scripts, and gives its exit code and output. \
         Call it when the instructions say to run one."
    }

    fn schema(&self) -> Value {
        let mut path =
            json!({ "type": "string", "description": "The script's path in the skill." });
        if let Target::One(skill) = &self.target
            && (1..=MAX_LISTED_FILES).contains(&skill.scripts().count())
        {
            path["enum"] = skill.scripts().collect();
        }
        let properties = json!({
            "path": path,
            "args": {
                "type": "array",
                "items": { "type": "string" },
                "description": "Its arguments. No shell reads them.",
            },
            "stdin": { "type": "string", "description": "Its standard input." },
        });
        self.target.schema(properties, "path")
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<ToolOutput, BoxError> {
        let Arguments { skill, path, args, stdin } = parse_arguments(arguments)?;
        let skill = self.target.resolve(skill.as_deref(), &context)?;
        let mut path = self.target.path_in(skill, &path, &context)?;
        // The instructions may say `python -m scripts.x`.
        let as_module = path.replace('.', "/") + ".py";
        if !skill.has_resource(&path) && skill.has_resource(&as_module) {
            path = as_module;
        }
        let (args, stdin) = (args.unwrap_or_default(), stdin.unwrap_or_default());
        let output =
            self.scripts.run_request(ScriptRequest::new(skill, path, args, stdin, context)).await?;
        if output.exit == ScriptExit::Code(0) {
            Ok(output.to_string().into())
        } else {
            Err(output.to_string().into())
        }
    }
}
