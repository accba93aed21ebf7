//! A skill set that is reloaded when its folder changes.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::watch;

use super::{Discovery, FolderWatcher, LoadError, Loader};
use crate::{Skill, SkillSet};

/// How many times a folder that keeps changing is read again before the last result is accepted.
const MAX_REREADS: usize = 5;

/// Built-in skills, overlaid with the skills of a folder that is reloaded whenever it changes.
///
/// If an edit breaks a skill, its last good version stays in use and the error is listed in
/// [`failures`](Self::failures). Deleting an override brings the built-in skill back. Cloning is
/// cheap, and watching stops when the last clone is dropped.
///
/// ```
/// use embed_skill::{Loader, SkillSet, embed_skills};
///
/// static BUILT_IN: SkillSet = embed_skills!("doc-skills");
///
/// let live = Loader::new().lenient().watch("overrides", &BUILT_IN)?;
/// assert_eq!(live.current(), BUILT_IN);
/// # Ok::<(), embed_skill::LoadError>(())
/// ```
#[derive(Clone)]
pub struct LiveSkills(watch::Receiver<State>);

#[derive(Clone, Default)]
struct State {
    /// Incremented whenever `skills` changes.
    version: u64,
    skills: SkillSet,
    /// The last good version of each skill in the folder.
    loaded: SkillSet,
    failures: Arc<[LoadError]>,
}

impl Loader {
    /// Overlays `built_in` with the skills under `root`, and reloads them on a background thread
    /// whenever they change.
    ///
    /// `root` need not exist yet, and may be a symlink that is later pointed elsewhere.
    ///
    /// # Errors
    ///
    /// As for [`discover`](Self::discover), on the first load.
    pub fn watch(
        &self,
        root: impl AsRef<Path>,
        built_in: &SkillSet,
    ) -> Result<LiveSkills, LoadError> {
        // The program may change its working directory later.
        let root = std::path::absolute(&root).unwrap_or_else(|_| root.as_ref().to_owned());
        let watcher = FolderWatcher::new([&root]);
        let first = self.discover(&root)?;
        let reloader = Reloader { loader: self.clone(), root, built_in: built_in.clone(), watcher };
        let (sender, receiver) = watch::channel(reloader.next(&State::default(), first));
        std::thread::spawn(move || reloader.run(&sender));
        Ok(LiveSkills(receiver))
    }
}

impl LiveSkills {
    /// A snapshot of the current set. Later reloads do not alter it.
    pub fn current(&self) -> SkillSet {
        self.versioned().1
    }

    /// The errors from the latest load of the folder.
    pub fn failures(&self) -> Arc<[LoadError]> {
        Arc::clone(&self.0.borrow().failures)
    }

    /// Waits until the skills or the failures have changed since this method last returned. It
    /// works with any async runtime.
    pub async fn changed(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending().await
        }
    }

    pub(crate) fn versioned(&self) -> (u64, SkillSet) {
        let state = self.0.borrow();
        (state.version, state.skills.clone())
    }
}

impl fmt::Debug for LiveSkills {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LiveSkills").field(&self.current()).finish()
    }
}

struct Reloader {
    loader: Loader,
    root: PathBuf,
    built_in: SkillSet,
    watcher: FolderWatcher,
}

impl Reloader {
    fn run(mut self, sender: &watch::Sender<State>) {
        while !sender.is_closed() {
            if !self.watcher.wait_briefly() {
                continue;
            }
            let old = sender.borrow().clone();
            let new = self.read_settled(&old);
            let messages =
                |state: &State| Vec::from_iter(state.failures.iter().map(ToString::to_string));
            let should_notify = new.version != old.version || messages(&new) != messages(&old);
            sender.send_if_modified(|state| {
                *state = new;
                should_notify
            });
        }
    }

    /// Reads the folder again if it changed during the read, so that a set never mixes versions.
    fn read_settled(&mut self, old: &State) -> State {
        let mut new = self.read(old);
        for _ in 0..MAX_REREADS {
            // Some editors delete a file before writing it again, so wait longer if a skill is
            // gone.
            let has_lost_one =
                old.loaded.iter().any(|skill| new.loaded.get(skill.name()).is_none());
            let waits =
                if has_lost_one { 3 } else { usize::from(self.watcher.has_pending_change()) };
            if !(0..waits).any(|_| self.watcher.wait_briefly()) {
                break;
            }
            new = self.read(old);
        }
        new
    }

    fn read(&self, old: &State) -> State {
        let unread = |error| Discovery { failures: vec![error], ..Discovery::default() };
        self.next(old, self.loader.discover(&self.root).unwrap_or_else(unread))
    }

    fn next(&self, old: &State, found: Discovery) -> State {
        let broken: HashSet<&Path> = found.failures.iter().map(LoadError::directory).collect();
        let is_broken = |skill: &&Skill| {
            Path::new(skill.0.source()).ancestors().any(|path| broken.contains(path))
        };
        let loaded: SkillSet =
            old.loaded.iter().filter(is_broken).chain(&found.skills).cloned().collect();
        let skills = self.built_in.overlay(&loaded);
        let is_same = |(a, b): (&Skill, &Skill)| a.origin() == b.origin();
        let has_changed = skills != old.skills || !skills.iter().zip(&old.skills).all(is_same);
        let version = old.version + u64::from(has_changed);
        State { version, skills, loaded, failures: found.failures.into() }
    }
}
