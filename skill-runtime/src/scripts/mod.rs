//! Running a skill's bundled scripts, with approval. This is not a sandbox.

mod error;
mod hints;
mod interpreter;
mod output;
mod process;
mod tool;

use std::ffi::OsString;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use embed_skill_format::data::path::after_placeholder;
pub use error::ScriptError;
pub use output::{ScriptExit, ScriptOutput};
pub use tool::RunScript;

use self::interpreter::Interpreter;
use crate::blocking::unblock;
use crate::disk::inside;
use crate::tools::approval::{self, Policy, Verdict};
use crate::{Skill, ToolContext};

/// The approval policy and the limits for running a skill's scripts. No script runs without a
/// policy. Running one needs a Tokio runtime.
///
/// **This is not a sandbox.** An approved script can do all that the user can: read their files
/// and keys, reach the network, and start processes that outlive it.
///
/// Only a bundled file runs, from the extracted copy, by its `#!` line or a known extension. Its
/// arguments pass through no shell. It sees only a few harmless environment variables, and
/// `SKILL_DIR`. When it ends, times out or is dropped, its whole process group is killed.
///
/// ```
/// use embed_skill::Scripts;
///
/// let scripts = Scripts::new(|request| async move { request.path == "scripts/next-version.sh" })
///     .timeout(std::time::Duration::from_secs(10));
/// ```
#[derive(Clone)]
#[must_use]
pub struct Scripts {
    approve: Policy<ScriptRequest>,
    timeout: Duration,
    max_output_bytes: usize,
    environment: Vec<(OsString, OsString)>,
    current_dir: Option<PathBuf>,
    cache_dir: Option<PathBuf>,
}

/// A script that is about to run, for the policy to judge.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScriptRequest {
    /// The skill that bundles the script.
    pub skill: Skill,
    /// The script's path in the skill, normalised.
    pub path: String,
    /// Its arguments. A model may have chosen them.
    pub args: Vec<String>,
    /// Its standard input. A model may have chosen it.
    pub stdin: String,
    /// The context of the tool call that requests the run. [`Scripts::run`] passes the default.
    pub context: ToolContext,
}

impl ScriptRequest {
    fn new(
        skill: &Skill,
        path: String,
        args: Vec<String>,
        stdin: String,
        context: ToolContext,
    ) -> Self {
        Self { skill: skill.clone(), path, args, stdin, context }
    }

    /// The thread that requests the run, if the request comes from an agent.
    pub fn thread(&self) -> Option<&str> {
        self.context.thread()
    }

    /// The `id` of the tool call that requests the run, if the request comes from an agent.
    pub fn call_id(&self) -> Option<&str> {
        self.context.call_id()
    }
}

impl Scripts {
    /// A policy that asks `approve` before every run. A skill's `allowed-tools` is ignored.
    ///
    /// `approve` returns a `bool`, or a [`Verdict`] that gives the model a reason.
    pub fn new<Answer>(approve: impl Fn(ScriptRequest) -> Answer + Send + Sync + 'static) -> Self
    where
        Answer: Future<Output: Into<Verdict>> + Send + 'static,
    {
        Self {
            approve: approval::policy(approve),
            timeout: Duration::from_secs(60),
            max_output_bytes: 32 << 10,
            environment: Vec::new(),
            current_dir: None,
            cache_dir: None,
        }
    }

    /// A policy that defers to the agent's own `approve`, which sees each `run_skill_script` call.
    ///
    /// If the agent has no such policy, or there is no agent, no script runs.
    pub fn approved_by_agent() -> Self {
        Self::new(|request| async move {
            if request.context.is_approved {
                Verdict::Allow
            } else {
                Verdict::deny("the agent has no `approve` policy")
            }
        })
    }

    /// Limits the time of one run. The default is a minute.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Limits how much standard output and standard error is kept. The default is 32 KiB of each.
    pub fn max_output_bytes(self, max_output_bytes: usize) -> Self {
        Self { max_output_bytes, ..self }
    }

    /// Gives scripts an environment variable.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Sets the scripts' working directory. The default is the program's own.
    pub fn current_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { current_dir: Some(folder.into()), ..self }
    }

    /// Sets where skills are [extracted](Skill::extract_in). The default is the user's cache.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_dir: Some(folder.into()), ..self }
    }

    /// Runs the script at `path` in `skill`, if the policy approves.
    ///
    /// # Errors
    ///
    /// If the script cannot be started. A failure or a timeout is reported in the output instead.
    pub async fn run(
        &self,
        skill: &Skill,
        path: &str,
        args: &[&str],
        stdin: &str,
    ) -> Result<ScriptOutput, ScriptError> {
        let args = args.iter().map(|arg| (*arg).to_owned()).collect();
        self.run_request(ScriptRequest::new(
            skill,
            path.into(),
            args,
            stdin.into(),
            ToolContext::default(),
        ))
        .await
    }

    async fn run_request(&self, mut request: ScriptRequest) -> Result<ScriptOutput, ScriptError> {
        let skill = request.skill.clone();
        let script = skill.resource(&request.path).map_err(ScriptError::Resource)?;
        request.path = script.path().to_owned();
        let mut interpreter =
            Interpreter::of(script).ok_or_else(|| ScriptError::NotAScript(request.path.clone()))?;
        match (self.approve)(request.clone()).await {
            Verdict::Allow => {}
            Verdict::Deny(reason) if reason.is_empty() => {
                return Err(ScriptError::Denied(request.path));
            }
            Verdict::Deny(reason) => {
                return Err(ScriptError::DeniedBecause { path: request.path, reason });
            }
        }

        // Extract and verify the copy only now, since approval by a person can take a long time.
        let (extracted, cache) = (skill.clone(), self.cache_dir.clone());
        let extract =
            move || cache.map_or_else(|| extracted.extract(), |cache| extracted.extract_in(cache));
        let folder = unblock(extract).await?;
        let file = inside(&folder, &request.path)?;
        loop {
            let mut command = process::command(self, &interpreter.program, &folder);
            interpreter.prepare(&mut command, &folder, &file);
            command.args(request.args.iter().map(|arg| with_folder(arg, &folder)));
            match (process::run(self, command, &request.stdin).await, interpreter.fallback.take()) {
                (Ok(output), _) => {
                    return Ok(ScriptOutput {
                        hint: hints::for_failure(&output, script, &interpreter),
                        ..output
                    });
                }
                (Err(cause), Some(next)) if cause.kind() == ErrorKind::NotFound => {
                    interpreter = *next
                }
                (Err(cause), _) => {
                    return Err(ScriptError::Io { program: interpreter.program, cause });
                }
            }
        }
    }
}

/// Expands a skill-folder placeholder at the start of `arg`, or after the `=` of an option.
fn with_folder(arg: &str, folder: &Path) -> OsString {
    let option = arg.find('=').filter(|_| arg.starts_with('-')).map_or(0, |equals| equals + 1);
    match after_placeholder(&arg[option..]) {
        Some(rest) => OsString::from_iter([arg[..option].as_ref(), folder.join(rest).as_os_str()]),
        None => arg.into(),
    }
}

impl fmt::Debug for Scripts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The environment is left out, since it may contain API keys.
        f.debug_struct("Scripts").field("timeout", &self.timeout).finish_non_exhaustive()
    }
}
