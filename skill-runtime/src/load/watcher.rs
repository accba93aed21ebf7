//! Waiting for folders to change.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Config, Event, EventKind, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::WalkDir;

/// How often each watched path, and each symlink under it, is resolved again. No event is sent when
/// a target is created or replaced.
const RESOLVE_INTERVAL: Duration = Duration::from_millis(200);
/// One save causes several events, so a change is reported after this long without any.
const DEBOUNCE: Duration = Duration::from_millis(50);
/// A folder that never stops changing is still reported this often.
const MAX_DEBOUNCE: Duration = Duration::from_secs(3);
/// How often files are polled where the system provides no file events.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Waits for anything under the given paths, or a `.gitignore` above them, to change. The paths need
/// not exist, and may be symlinks.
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
    /// The paths, the symlinks under them and the `.gitignore` files above them, each with the target that is being watched.
    targets: Vec<(PathBuf, Option<Target>)>,
    watcher: Option<Box<dyn Watcher + Send>>,
    events: (SyncSender<()>, Receiver<()>),
    /// The files that have been written to and not yet closed. Only Linux reports this.
    being_written: Arc<Mutex<HashSet<PathBuf>>>,
}

/// What tells a file or folder from its replacement: its two times, and on Unix its inode.
type Target = (Option<SystemTime>, Option<SystemTime>, u64);

impl FolderWatcher {
    /// Starts watching. No change after this call is missed.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let paths = paths.into_iter().map(|path| absolute(path.as_ref())).collect();
        let mut watcher = Self {
            paths,
            targets: Vec::new(),
            watcher: None,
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
        if self.events.1.recv_timeout(RESOLVE_INTERVAL).is_err() && !self.has_new_target() {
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
            || self.has_new_target()
    }

    fn has_new_target(&self) -> bool {
        self.targets.iter().any(|(path, target)| target_of(path) != *target)
    }

    /// Resolves the paths, and the symlinks under them, again and watches their current targets.
    fn restart(&mut self) {
        let paths = self.paths.iter().flat_map(|path| links_under(path).chain([path.clone()]));
        let above = self.paths.iter().flat_map(|path| path.ancestors().skip(1));
        let paths = paths.chain(above.map(|folder| folder.join(".gitignore")));
        self.targets = paths.map(|path| (path.clone(), target_of(&path))).collect();
        let (sender, being_written) = (self.events.0.clone(), Arc::clone(&self.being_written));
        let on_event = move |event: notify::Result<Event>| {
            if event.map_or(true, |event| is_change(event, &being_written)) {
                // If the channel is full, a change is waiting already.
                let _ = sender.try_send(());
            }
        };
        let watch = |mut watcher: Box<dyn Watcher + Send>| {
            let targets = self.targets.iter().filter_map(|(path, _)| path.canonicalize().ok());
            for target in BTreeSet::from_iter(targets) {
                watcher.watch(&target, RecursiveMode::Recursive)?;
            }
            Ok(watcher)
        };
        let config = Config::default().with_follow_symlinks(false);
        let polling = config.clone().with_poll_interval(POLL_INTERVAL);
        self.watcher = RecommendedWatcher::new(on_event.clone(), config)
            .and_then(|watcher| watch(Box::new(watcher)))
            .or_else(|_| watch(Box::new(PollWatcher::new(on_event, polling)?)))
            .ok();
    }
}

fn target_of(path: &Path) -> Option<Target> {
    let found = path.metadata().ok()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&found);
    #[cfg(not(unix))]
    let inode = 0;
    Some((found.modified().ok(), found.created().ok(), inode))
}

/// The symlinks under `root`, dangling ones too. Those in `node_modules` are many, and never read.
fn links_under(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    entries.filter_entry(|entry| entry.file_name() != "node_modules").filter_map(|entry| {
        match entry {
            Ok(entry) => entry.path_is_symlink().then(|| entry.into_path()),
            // A link back to an ancestor adds nothing to watch.
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => error.path().filter(|path| path.is_symlink()).map(Path::to_owned),
        }
    })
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
