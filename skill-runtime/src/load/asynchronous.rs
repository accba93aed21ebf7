//! Loading from async code, without blocking the executor.

use std::path::Path;

use crate::blocking::unblock;
use crate::{Discovery, LoadError, Loader, Skill};

impl Skill {
    /// [`from_directory`](Self::from_directory) on a thread of its own. It needs a Tokio runtime.
    ///
    /// # Errors
    ///
    /// With every fault, if the folder is not a valid skill.
    pub async fn from_directory_async(directory: impl AsRef<Path>) -> Result<Skill, LoadError> {
        Loader::new().load_async(directory).await
    }
}

impl Loader {
    /// [`load`](Self::load) on a thread of its own. It needs a Tokio runtime.
    ///
    /// # Errors
    ///
    /// With every fault, if the folder is not a valid skill.
    pub async fn load_async(&self, directory: impl AsRef<Path>) -> Result<Skill, LoadError> {
        let (loader, directory) = (self.clone(), directory.as_ref().to_owned());
        unblock(move || loader.load(directory)).await
    }

    /// [`discover`](Self::discover) on a thread of its own. It needs a Tokio runtime.
    ///
    /// # Errors
    ///
    /// Only if `root` itself cannot be searched.
    pub async fn discover_async(&self, root: impl AsRef<Path>) -> Result<Discovery, LoadError> {
        let (loader, root) = (self.clone(), root.as_ref().to_owned());
        unblock(move || loader.discover(root)).await
    }
}
