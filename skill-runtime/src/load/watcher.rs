//! Waiting for folders to change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Config, Event, EventKind, PollWatcher, RecursiveMode, Watcher};

/// How often each watched path is resolved again. No event is sent when the path is created, or
/// when a symlink leading to it is replaced.
const RESOLVE_INTERVAL: Duration = Duration::from_millis(200);
/// One save causes several events, so a change is reported after this long without any.
const DEBOUNCE: Duration = Duration::from_millis(50);
/// A folder that never stops changing is still reported this often.
const MAX_DEBOUNCE: Duration = Duration::from_secs(3);
/// How often files are polled where the system provides no file events.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Waits for anything under the given paths to change. The paths need not exist, and may be
/// symlinks.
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
    /// The files that have been written to and not yet closed. Only Linux reports this.
    being_written: Arc<Mutex<HashSet<PathBuf>>>,
}

/// A watched path's canonical path and modification time.
type Target = (PathBuf, Option<SystemTime>);

impl FolderWatcher {
    /// Starts watching. No change after this call is missed.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let paths = paths.into_iter().map(|path| absolute(path.as_ref())).collect();
        let mut watcher = Self {
            paths,
            targets: Vec::new(),
            watchers: Vec::new(),
            events: sync_channel(1),
            being_written: Arc::default(),
        };
        watcher.restart();
        watcher
    }

    /// Blocks until something has changed since the last call. A burst of events is debounced into
    /// one change.
    pub fn wait(&mut self) {
        while !self.wait_briefly() {}
    }

    /// Like [`wait`](Self::wait), but returns false after a moment with no change.
    pub(super) fn wait_briefly(&mut self) -> bool {
        if self.events.1.recv_timeout(RESOLVE_INTERVAL).is_err()
            && self.resolve_targets() == self.targets
        {
            return false;
        }
        let start = Instant::now();
        let writing = || self.being_written.lock().unwrap_or_else(PoisonError::into_inner);
        while (self.events.1.recv_timeout(DEBOUNCE).is_ok() || !writing().is_empty())
            && start.elapsed() < MAX_DEBOUNCE
        {}
        writing().clear();
        self.restart();
        true
    }

    /// Whether a change has happened that no wait has reported yet.
    pub(super) fn has_pending_change(&self) -> bool {
        self.events.1.try_recv().is_ok() && self.events.0.try_send(()).is_ok()
            || self.resolve_targets() != self.targets
    }

    fn resolve_targets(&self) -> Vec<Option<Target>> {
        let target = |path: &PathBuf| {
            Some((
                path.canonicalize().ok()?,
                path.metadata().and_then(|found| found.modified()).ok(),
            ))
        };
        self.paths.iter().map(target).collect()
    }

    /// Resolves the paths, and the symlinks under them, again and watches their current targets.
    fn restart(&mut self) {
        self.targets = self.resolve_targets();
        let start = |(path, _): &Target| {
            let (sender, being_written) = (self.events.0.clone(), Arc::clone(&self.being_written));
            let on_event = move |event: notify::Result<Event>| {
                if event.map_or(true, |event| is_change(event, &being_written)) {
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

/// Whether `event` is a change rather than a read, such as the loader's own. It also keeps
/// `being_written` up to date.
fn is_change(event: Event, being_written: &Mutex<HashSet<PathBuf>>) -> bool {
    let mut being_written = being_written.lock().unwrap_or_else(PoisonError::into_inner);
    match event.kind {
        EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
            being_written.extend(event.paths)
        }
        EventKind::Access(AccessKind::Close(AccessMode::Write))
        | EventKind::Remove(_)
        | EventKind::Modify(ModifyKind::Name(_)) => {
            for path in &event.paths {
                being_written.remove(path);
            }
        }
        EventKind::Access(_) => return false,
        _ => {}
    }
    true
}

impl std::fmt::Debug for FolderWatcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FolderWatcher").field("paths", &self.paths).finish_non_exhaustive()
    }
}
