//! Choosing a call's toolkit: a fixed one, or one built from the current state of a live set.

use std::sync::Arc;

use super::BuildError;
use super::toolkit::{Toolkit, ToolkitOptions};
#[cfg(feature = "watch")]
use crate::load::{Derived, LiveSkills};
use crate::tools::Target;

/// Where an agent's skills come from.
pub(super) enum Source {
    Fixed(Option<Target>),
    #[cfg(feature = "watch")]
    Live(LiveSkills),
}

pub(super) enum Toolkits {
    Fixed(Arc<Toolkit>),
    #[cfg(feature = "watch")]
    Live(Box<ToolkitOptions>, Derived<Toolkit>),
}

impl Toolkits {
    /// Builds the first toolkit now, so that a mistake in `options` is reported by `build`.
    pub(super) fn new(options: ToolkitOptions, source: Source) -> Result<Self, BuildError> {
        let toolkits = match source {
            Source::Fixed(target) => Self::Fixed(Toolkit::new(&options, target.as_ref())?.into()),
            #[cfg(feature = "watch")]
            Source::Live(skills) => Self::Live(options.into(), Derived::new(skills)),
        };
        toolkits.current()?;
        Ok(toolkits)
    }

    pub(super) fn current(&self) -> Result<Arc<Toolkit>, BuildError> {
        match self {
            Self::Fixed(toolkit) => Ok(Arc::clone(toolkit)),
            #[cfg(feature = "watch")]
            Self::Live(options, toolkit) => {
                toolkit.get(|skills| Toolkit::new(options, Some(&Target::Set(skills.clone()))))
            }
        }
    }
}
