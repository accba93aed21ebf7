//! What can go wrong in building an agent, in a call, and in a model.

use std::error::Error;
use std::fmt;

use crate::BoxError;

/// Why [`AgentBuilder::build`](crate::AgentBuilder::build) failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum BuildError {
    /// Two tools have this name.
    DuplicateTool(String),
    /// Providers would refuse this name for a tool.
    InvalidToolName(String),
    /// The arguments of this tool are not an object.
    InvalidToolSchema(String),
    /// The set has no skill with this name to activate.
    UnknownSkill(String),
    /// Scripts were turned on for an agent that has no skill to take them from.
    ScriptsWithoutSkill,
    /// The model lacks its key, or cannot give the output.
    Model(ModelError),
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DuplicateTool(name) => write!(f, "two tools are named {name:?}: rename yours"),
            Self::InvalidToolName(name) => {
                write!(f, "{name:?} cannot name a tool: use 1 to 64 letters, digits, `_` or `-`")
            }
            Self::InvalidToolSchema(name) => {
                write!(
                    f,
                    "the arguments of the tool {name:?} must be an object: use a struct with named fields"
                )
            }
            Self::UnknownSkill(name) => unknown_skill(name, f),
            Self::ScriptsWithoutSkill => f.write_str(
                "`scripts` needs an agent with skills: start from `from_skill` or `from_skills`, or add `script_tool` as a tool",
            ),
            Self::Model(error) => error.fmt(f),
        }
    }
}

impl Error for BuildError {}

/// Why a call gave no answer. If a tool had run, the thread keeps the call up to its last whole step.
#[derive(Debug)]
#[non_exhaustive]
pub enum AgentError {
    /// The model failed.
    Model(ModelError),
    /// The [`Memory`](crate::Memory) failed.
    Memory(BoxError),
    /// The model still wanted tools after this many steps.
    StepLimit(usize),
    /// The token limit cut the answer short.
    #[non_exhaustive]
    Truncated {
        /// The text up to the cut.
        partial: String,
    },
    /// The model, or its provider's filter, declined to answer.
    Refused,
    /// The answer does not have the form that was asked for.
    #[non_exhaustive]
    InvalidOutput {
        /// What is wrong with it.
        reason: String,
        /// Its text.
        text: String,
    },
    /// The set has no skill with this name to activate.
    UnknownSkill(String),
    /// The live skills changed, and the agent cannot be built on them as they are now.
    Rebuild(BuildError),
}

impl fmt::Display for AgentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(error) => error.fmt(f),
            Self::Rebuild(error) => error.fmt(f),
            Self::Memory(_) => f.write_str("the agent's memory failed"),
            Self::StepLimit(steps) => {
                write!(f, "the model gave no answer in {steps} steps: raise `max_steps`")
            }
            Self::Truncated { .. } => {
                f.write_str("the answer was cut short by the token limit: raise `max_tokens`")
            }
            Self::Refused => f.write_str("the model, or its provider's filter, declined to answer"),
            Self::InvalidOutput { reason, .. } => {
                write!(f, "the answer is not in the form asked for: {reason}")
            }
            Self::UnknownSkill(name) => unknown_skill(name, f),
        }
    }
}

impl Error for AgentError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Memory(cause) => Some(&**cause),
            _ => None,
        }
    }
}

impl From<ModelError> for AgentError {
    fn from(error: ModelError) -> Self {
        Self::Model(error)
    }
}

fn unknown_skill(name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, "there is no skill {name:?} to activate")
}

/// Why a [`Model`](crate::Model) could not answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelError {
    kind: ModelErrorKind,
    message: String,
}

/// The kinds of [`ModelError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// The model's name, its address or its key is missing or malformed.
    Config,
    /// The model cannot give the output that was asked for.
    Unsupported,
    /// The provider answered with this HTTP status.
    Status(u16),
    /// The provider could not be reached.
    Connection,
    /// The provider took too long.
    Timeout,
    /// The answer stopped before its end.
    Interrupted,
    /// The answer is larger than any real one.
    TooLarge,
    /// The request does not fit in the model's context.
    ContextOverflow,
    /// Anything else.
    Other,
}

impl ModelError {
    /// An error with a message for people. It must not hold a key.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> ModelErrorKind {
        self.kind
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for ModelError {}
