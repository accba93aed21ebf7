//! Which toolkit a call gets: the one that was built, or the one for a live set as it is now.

use std::sync::Arc;

use super::AgentError;
use super::toolkit::Toolkit;

pub(super) enum Toolkits {
    Fixed(Arc<Toolkit>),
    #[cfg(feature = "watch")]
    Live(Box<live::Live>),
}

impl Toolkits {
    pub(super) fn current(&self) -> Result<Arc<Toolkit>, AgentError> {
        match self {
            Self::Fixed(toolkit) => Ok(Arc::clone(toolkit)),
            #[cfg(feature = "watch")]
            Self::Live(live) => live.current().map_err(|error| match error {
                super::BuildError::UnknownSkill(name) => AgentError::UnknownSkill(name),
                other => AgentError::Rebuild(other),
            }),
        }
    }
}

#[cfg(feature = "watch")]
pub(super) mod live {
    use std::sync::Arc;

    use crate::agent::toolkit::{Recipe, Toolkit};
    use crate::load::Derived;
    use crate::tools::Target;
    use crate::{Agent, AgentBuilder, BuildError, LiveSkills, Model};

    pub(crate) struct Live {
        pub(crate) recipe: Recipe,
        pub(crate) toolkit: Derived<Toolkit>,
    }

    impl Live {
        pub(super) fn current(&self) -> Result<Arc<Toolkit>, BuildError> {
            self.toolkit
                .get(|skills| Toolkit::new(&self.recipe, Some(&Target::Set(skills.clone()))))
        }
    }

    impl Agent {
        /// [`from_skills`](Self::from_skills) for a set that changes while the program runs.
        ///
        /// Each call has the set as it was when the call started, and threads follow it.
        pub fn from_live_skills(skills: &LiveSkills, model: impl Model + 'static) -> AgentBuilder {
            let mut builder = Self::from_skills(&skills.current(), model);
            builder.live = Some(skills.clone());
            builder
        }
    }
}
