//! What can go wrong in building an agent, in a call, and in a model.

use crate::BoxError;

/// Why [`AgentBuilder::build`](crate::AgentBuilder::build) failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// Two tools have this name.
    #[error("two tools are named {0:?}: rename yours")]
    DuplicateTool(String),
    /// Providers would refuse this name for a tool.
    #[error("{0:?} cannot name a tool: use 1 to 64 letters, digits, `_` or `-`")]
    InvalidToolName(String),
    /// The arguments of this tool are not an object.
    #[error("the arguments of the tool {0:?} must be an object: use a struct with named fields")]
    InvalidToolSchema(String),
    /// The set has no skill with this name to activate.
    #[error("there is no skill {0:?} to activate")]
    UnknownSkill(String),
    /// Scripts were turned on for an agent that has no skill to take them from.
    #[error("`scripts` needs an agent with skills: start from `from_skill` or `from_skills`")]
    ScriptsWithoutSkill,
    /// The model lacks its API key, or does not support the output format.
    #[error("{0}")]
    Model(ModelError),
}

/// Why a call gave no answer. If a tool had run, the thread keeps the turn up to its last complete
/// step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// The model failed.
    #[error("{0}")]
    Model(ModelError),
    /// The [`Memory`](crate::Memory) failed.
    #[error("the agent's memory failed")]
    Memory(#[source] BoxError),
    /// The model was still calling tools after this many steps.
    #[error("the model gave no answer in {0} steps: raise `max_steps`")]
    StepLimit(usize),
    /// The token limit cut the answer short.
    #[non_exhaustive]
    #[error("the answer was cut short by the token limit: raise `max_tokens`")]
    Truncated {
        /// The text that arrived before the limit.
        partial: String,
    },
    /// The model, or its provider's filter, declined to answer.
    #[error("the model, or its provider's filter, declined to answer")]
    Refused,
    /// The answer is not in the requested output format.
    #[non_exhaustive]
    #[error("the answer is not in the form asked for: {reason}")]
    InvalidOutput {
        /// What is wrong with the answer.
        reason: String,
        /// The text of the answer.
        text: String,
    },
    /// The set has no skill with this name to activate.
    #[error("there is no skill {0:?} to activate")]
    UnknownSkill(String),
    /// The live skills changed, and rebuilding the agent from the new set failed.
    #[error("{0}")]
    Rebuild(BuildError),
}

impl From<ModelError> for AgentError {
    fn from(error: ModelError) -> Self {
        Self::Model(error)
    }
}

/// Why a [`Model`](crate::Model) could not answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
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
    /// The model does not support the requested output format.
    Unsupported,
    /// The provider answered with this HTTP status.
    Status(u16),
    /// The provider could not be reached.
    Connection,
    /// The provider took too long.
    Timeout,
    /// The answer stopped before its end.
    Interrupted,
    /// The response is over the size limit.
    TooLarge,
    /// The request does not fit in the model's context.
    ContextOverflow,
    /// Anything else.
    Other,
}

impl ModelError {
    /// An error with a human-readable message, which must not contain an API key.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> ModelErrorKind {
        self.kind
    }
}
