//! Waiting for folders to change.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant, SystemTime};

use notify::{Config, PollWatcher, RecursiveMode, Watcher};

/// How often a watched path is looked up again. No event tells that a link on the way to it has
/// been swapped, or that it has come to exist.
const LOOKUP_INTERVAL: Duration = Duration::from_millis(200);
/// One save is several events. It is taken to be over after this long without any.
const QUIET: Duration = Duration::from_millis(50);
/// A folder that never falls quiet is reported this often.
const MAX_SETTLING: Duration = Duration::from_secs(1);
/// How often files are compared where the system has no events to give.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Waits for anything under some paths to change. They need not exist, and may be links.
///
/// [`Loader::watch`](crate::Loader::watch) is built on it.
///
/// ```no_run
/// use embed_skill::{FolderWatcher, Loader};
///
/// let mut watcher = FolderWatcher::new(["skills"]);
/// loop {
///     println!("{} skills checked", Loader::new().check("skills")?.len());
///     watcher.wait();
/// }
/// # Ok::<(), embed_skill::LoadError>(())
/// ```
pub struct FolderWatcher {
    paths: Vec<PathBuf>,
    targets: Vec<Option<Target>>,
    watchers: Vec<Box<dyn Watcher + Send>>,
    events: (SyncSender<()>, Receiver<()>),
}

/// What a path leads to, and when that was last changed.
type Target = (PathBuf, Option<SystemTime>);

impl FolderWatcher {
    /// Starts to watch. No change from here on is missed.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let paths = paths.into_iter().map(|path| absolute(path.as_ref())).collect();
        let mut watcher =
            Self { paths, targets: Vec::new(), watchers: Vec::new(), events: sync_channel(1) };
        watcher.restart();
        watcher
    }

    /// Blocks until something has changed since the last call, and the change has settled.
    pub fn wait(&mut self) {
        while !self.wait_briefly() {}
    }

    /// Like [`wait`](Self::wait), but returns false after a moment with no change.
    pub(super) fn wait_briefly(&mut self) -> bool {
        if self.events.1.recv_timeout(LOOKUP_INTERVAL).is_err() && self.look_up() == self.targets {
            return false;
        }
        let start = Instant::now();
        while self.events.1.recv_timeout(QUIET).is_ok() && start.elapsed() < MAX_SETTLING {}
        self.restart();
        true
    }

    fn look_up(&self) -> Vec<Option<Target>> {
        let target = |path: &PathBuf| {
            Some((
                path.canonicalize().ok()?,
                path.metadata().and_then(|found| found.modified()).ok(),
            ))
        };
        self.paths.iter().map(target).collect()
    }

    /// Watches what the paths lead to now, with the links inside as they are now.
    fn restart(&mut self) {
        self.targets = self.look_up();
        let start = |(path, _): &Target| {
            let sender = self.events.0.clone();
            let on_event = move |event: notify::Result<notify::Event>| {
                // Reading the skills is an event too.
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    // If the channel is full, a change is waiting already.
                    let _ = sender.try_send(());
                }
            };
            let watch = |mut watcher: Box<dyn Watcher + Send>| {
                watcher.watch(path, RecursiveMode::Recursive).map(|()| watcher)
            };
            let polling = Config::default().with_poll_interval(POLL_INTERVAL);
            notify::recommended_watcher(on_event.clone())
                .and_then(|watcher| watch(Box::new(watcher)))
                .or_else(|_| watch(Box::new(PollWatcher::new(on_event, polling)?)))
                .ok()
        };
        self.watchers = self.targets.iter().flatten().filter_map(start).collect();
    }
}

impl std::fmt::Debug for FolderWatcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FolderWatcher").field("paths", &self.paths).finish_non_exhaustive()
    }
}
