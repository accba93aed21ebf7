//! Caching a value that is computed from a live set, until the set changes.

use std::sync::{Arc, Mutex, PoisonError};

use super::LiveSkills;
use crate::SkillSet;

/// A value that is computed from a live set, and computed again only after the set has changed.
pub(crate) struct Derived<T> {
    pub(crate) live: LiveSkills,
    /// The value, with the version of the set that it is for.
    latest: Mutex<Option<(u64, Arc<T>)>>,
}

impl<T> Derived<T> {
    pub(crate) fn new(live: LiveSkills) -> Self {
        Self { live, latest: Mutex::new(None) }
    }

    /// The value for the set as it is now.
    pub(crate) fn get<E>(
        &self,
        derive: impl FnOnce(&SkillSet) -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let (version, skills) = self.live.versioned();
        match &*latest {
            Some((known, value)) if *known == version => Ok(Arc::clone(value)),
            _ => Ok(Arc::clone(&latest.insert((version, derive(&skills)?.into())).1)),
        }
    }
}
