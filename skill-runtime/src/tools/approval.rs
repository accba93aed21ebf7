//! Approval policies, which decide whether a tool or a script may run.

use std::pin::Pin;
use std::sync::Arc;

/// A policy's answer. A `bool` converts to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The tool or script may run.
    Allow,
    /// The tool or script may not run. The model is told the reason, which may be empty.
    Deny(String),
}

impl Verdict {
    /// A denial, with a reason for the model.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::Deny(reason.into())
    }
}

impl From<bool> for Verdict {
    fn from(is_allowed: bool) -> Self {
        if is_allowed { Self::Allow } else { Self::Deny(String::new()) }
    }
}

/// An async function that judges requests of type `R`.
pub(crate) type Policy<R> =
    Arc<dyn Fn(R) -> Pin<Box<dyn Future<Output = Verdict> + Send>> + Send + Sync>;

pub(crate) fn policy<R, Answer>(judge: impl Fn(R) -> Answer + Send + Sync + 'static) -> Policy<R>
where
    Answer: Future<Output: Into<Verdict>> + Send + 'static,
{
    Arc::new(move |request| {
        let answer = judge(request);
        Box::pin(async move { answer.await.into() })
    })
}

/// What the model is told when running `what` is denied.
pub(crate) fn denial(what: &str, reason: &str) -> String {
    let colon = if reason.is_empty() { "" } else { ": " };
    format!("running {what:?} was not approved{colon}{reason}")
}
