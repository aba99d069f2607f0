//! Notices when files change on disk. It polls, because the system's events follow a folder rather than its path,
//! and so end when it is made anew; and network drives send none.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::{PollWatcher, RecursiveMode, Watcher as _};

use crate::job::{Waker, lock};

const POLL_EVERY: Duration = Duration::from_millis(300);
/// A change counts once no other has followed for this long, so that a file is not read while it is being written.
const QUIET: Duration = Duration::from_millis(400);

pub(super) struct Watcher {
    /// `None` if the system refused its thread.
    poller: Option<PollWatcher>,
    paths: HashSet<PathBuf>,
    /// Those of the paths that the poller has refused so far, as it does any that is not there.
    missing: HashSet<PathBuf>,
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
        Self { poller, paths: HashSet::new(), missing: HashSet::new(), changes }
    }

    /// Watches these files and folders, and no others. A new one reports changes from now on.
    pub fn watch(&mut self, paths: HashSet<PathBuf>) {
        let Some(poller) = &mut self.poller else { return };
        self.paths.difference(&paths).for_each(|old| _ = poller.unwatch(old));
        self.missing.retain(|path| paths.contains(path));
        self.missing.extend(paths.difference(&self.paths).filter(|new| !subscribe(poller, new)).cloned());
        self.paths = paths;
    }

    /// How soon [`Watcher::take_changed`] may have news that no waker tells of.
    pub fn next_look(&self) -> Option<Duration> {
        let settled = lock(&self.changes).values().map(|at| QUIET.saturating_sub(at.elapsed())).min();
        settled.or((!self.missing.is_empty()).then_some(POLL_EVERY))
    }

    /// The watched paths that have changed or appeared, but not those that are gone.
    pub fn take_changed(&mut self) -> Vec<PathBuf> {
        let Some(poller) = &mut self.poller else { return Vec::new() };
        let appeared: Vec<_> = self.missing.extract_if(|path| path.exists() && subscribe(poller, path)).collect();
        let changes = &mut *lock(&self.changes);
        changes.extend(appeared.into_iter().map(|path| (path, Instant::now())));
        let quiet: Vec<_> = changes.extract_if(|_, at| at.elapsed() >= QUIET).map(|(path, _)| path).collect();
        // A folder waits for the last of its files.
        let busy: HashSet<_> = changes.keys().flat_map(|path| path.ancestors().take(2)).collect();
        let paths: HashSet<_> = quiet.iter().flat_map(|path| path.ancestors().take(2)).collect();
        let ready = paths.difference(&busy).filter(|&&path| self.paths.contains(path) && path.exists());
        ready.map(|path| path.to_path_buf()).collect()
    }
}

fn subscribe(poller: &mut PollWatcher, path: &Path) -> bool {
    poller.watch(path, RecursiveMode::NonRecursive).is_ok()
}
