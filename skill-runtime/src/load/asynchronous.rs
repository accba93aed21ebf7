//! Loading from async code, without blocking the executor.

use std::path::Path;

use crate::blocking::unblock;
use crate::{Discovery, LoadError, Loader, Skill};

impl Skill {
    /// Runs [`from_directory`](Self::from_directory) on a blocking thread. It needs a Tokio
    /// runtime.
    ///
    /// # Errors
    ///
    /// If the folder is not a valid skill. The error lists every problem.
    pub async fn from_directory_async(directory: impl AsRef<Path>) -> Result<Skill, LoadError> {
        Loader::new().load_async(directory).await
    }
}

impl Loader {
    /// Runs [`load`](Self::load) on a blocking thread. It needs a Tokio runtime.
    ///
    /// # Errors
    ///
    /// If the folder is not a valid skill. The error lists every problem.
    pub async fn load_async(&self, directory: impl AsRef<Path>) -> Result<Skill, LoadError> {
        let (loader, directory) = (self.clone(), directory.as_ref().to_owned());
        unblock(move || loader.load(directory)).await
    }

    /// Runs [`discover`](Self::discover) on a blocking thread. It needs a Tokio runtime.
    ///
    /// # Errors
    ///
    /// Only if `root` itself cannot be searched.
    pub async fn discover_async(&self, root: impl AsRef<Path>) -> Result<Discovery, LoadError> {
        let (loader, root) = (self.clone(), root.as_ref().to_owned());
        unblock(move || loader.discover(root)).await
    }
}
