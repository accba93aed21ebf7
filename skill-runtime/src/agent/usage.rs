//! Counting tokens.

use std::ops::AddAssign;
use std::sync::{Arc, Mutex, PoisonError};

/// Tokens, as the provider counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens in the requests, cached or not.
    pub input_tokens: u64,
    /// Tokens in the answers, reasoning included.
    pub output_tokens: u64,
    /// Of the input tokens, those that were read from the provider's cache.
    pub cache_read_tokens: u64,
    /// Of the input tokens, those that were written to the provider's cache.
    pub cache_write_tokens: u64,
    /// Of the output tokens, those that were spent on reasoning.
    pub reasoning_tokens: u64,
}

impl Usage {
    /// A count, for a [`Model`](crate::Model) to report.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        let Self {
            input_tokens,
            output_tokens,
            cache_read_tokens,
            cache_write_tokens,
            reasoning_tokens,
        } = self;
        for (total, more) in [
            (input_tokens, other.input_tokens),
            (output_tokens, other.output_tokens),
            (cache_read_tokens, other.cache_read_tokens),
            (cache_write_tokens, other.cache_write_tokens),
            (reasoning_tokens, other.reasoning_tokens),
        ] {
            *total = total.saturating_add(more);
        }
    }
}

/// A running count of a call's tokens, including those of agents used as tools. It can still be
/// read after the call fails or is dropped.
///
/// ```
/// # async fn bill(agent: &embed_skill::Agent) {
/// let call = agent.call("Summarise this");
/// let meter = call.meter();
/// let outcome = call.await;
/// println!("{} tokens, answered: {}", meter.usage().output_tokens, outcome.is_ok());
/// # }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<Mutex<Usage>>);

impl Meter {
    /// The sum so far.
    pub fn usage(&self) -> Usage {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, usage: Usage) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) += usage;
    }
}
