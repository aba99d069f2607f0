//! Notices when files change on disk. It polls, because network drives send no events.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::{PollWatcher, RecursiveMode, Watcher as _};

use crate::job::{Waker, lock};

const POLL_EVERY: Duration = Duration::from_millis(200);
/// A change counts once the file has been quiet for this long, so that no file is read while it is being written.
const QUIET: Duration = Duration::from_millis(300);

pub(super) struct Watcher {
    /// `None` if the system refused its thread.
    poller: Option<PollWatcher>,
    watched: HashSet<PathBuf>,
    /// When each file was last seen to change.
    changes: Arc<Mutex<HashMap<PathBuf, Instant>>>,
}

impl Watcher {
    pub fn new(waker: &Waker) -> Self {
        let changes = Arc::<Mutex<HashMap<_, _>>>::default();
        let (seen, waker) = (changes.clone(), waker.clone());
        let on_event = move |event: notify::Result<notify::Event>| {
            for path in event.into_iter().flat_map(|event| event.paths) {
                lock(&seen).insert(path, Instant::now());
                waker.wake();
            }
        };
        let poller = PollWatcher::new(on_event, notify::Config::default().with_poll_interval(POLL_EVERY));
        let poller = poller.inspect_err(|error| log::warn!("files are not watched: {error}")).ok();
        Self { poller, watched: HashSet::new(), changes }
    }

    /// Watches these files and folders, and no others. Those that are new count as they are now.
    pub fn watch(&mut self, mut paths: HashSet<PathBuf>) {
        let Some(poller) = &mut self.poller else { return };
        self.watched.difference(&paths).for_each(|old| _ = poller.unwatch(old));
        paths.retain(|path| self.watched.contains(path) || poller.watch(path, RecursiveMode::NonRecursive).is_ok());
        self.watched = paths;
    }

    /// Makes a file count as it is now when it is next watched.
    pub fn forget(&mut self, path: &Path) {
        self.watch(self.watched.iter().filter(|other| *other != path).cloned().collect());
        lock(&self.changes).remove(path);
    }

    /// How long until the next change that has been seen can be taken.
    pub fn settles_in(&self) -> Option<Duration> {
        lock(&self.changes).values().map(|at| QUIET.saturating_sub(at.elapsed())).min()
    }

    /// The watched paths that have changed, but not those that are gone.
    pub fn take_changed(&self) -> Vec<PathBuf> {
        let changes = &mut *lock(&self.changes);
        let quiet: Vec<_> = changes.extract_if(|_, at| at.elapsed() >= QUIET).map(|(path, _)| path).collect();
        // A folder waits for the last of its files.
        let is_ready = |path: &Path| self.watched.contains(path) && !changes.keys().any(|busy| busy.starts_with(path));
        let paths: HashSet<_> = quiet.iter().flat_map(|path| path.ancestors().take(2)).collect();
        paths.into_iter().filter(|path| is_ready(path) && path.exists()).map(Path::to_owned).collect()
    }
}
