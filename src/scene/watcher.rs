//! Notices when files change on disk.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::files::real_path;
use crate::job::{Waker, drop_in_background, lock};

/// A change counts once the file has been quiet for this long, so that it is not read while it is being written.
const QUIET: Duration = Duration::from_millis(400);

pub(super) struct Watcher {
    paths: Vec<PathBuf>,
    notifier: Option<RecommendedWatcher>,
    /// When each of the paths was last seen to change.
    changes: Arc<Mutex<HashMap<PathBuf, Instant>>>,
    waker: Waker,
}

impl Watcher {
    pub fn new(waker: &Waker) -> Self {
        Self { paths: Vec::new(), notifier: None, changes: Arc::default(), waker: waker.clone() }
    }

    /// Watches these files and folders, and no others.
    pub fn watch(&mut self, paths: Vec<PathBuf>) {
        if paths != self.paths {
            self.paths = paths;
            self.subscribe();
        }
    }

    /// How long until the next change that has been seen can be taken.
    pub fn settles_in(&self) -> Option<Duration> {
        lock(&self.changes).values().map(|at| QUIET.saturating_sub(at.elapsed())).min()
    }

    /// The watched paths that have changed, but not those that are gone.
    pub fn take_changed(&mut self) -> Vec<PathBuf> {
        let mut changed: Vec<_> =
            lock(&self.changes).extract_if(|_, at| at.elapsed() >= QUIET).map(|it| it.0).collect();
        changed.retain(|path| self.paths.contains(path) && path.exists());
        if !changed.is_empty() {
            // A folder may have been made anew, or a link may lead elsewhere now.
            self.subscribe();
        }
        changed
    }

    fn subscribe(&mut self) {
        let places = self.paths.iter().flat_map(|path| places_of(path).map(|place| (place, path.clone())));
        let places: Vec<(PathBuf, PathBuf)> = places.collect();
        // Editors save by replacing a file, which only its folder shows.
        let mut folders: Vec<_> =
            places.iter().flat_map(|(place, _)| place.ancestors().take(2)).map(Path::to_owned).collect();
        folders.sort();
        folders.dedup();
        let (changes, waker) = (self.changes.clone(), self.waker.clone());
        let on_event = move |event: notify::Result<Event>| {
            let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else { return };
            for (place, path) in &places {
                let is_hit = event.need_rescan() || event.paths.iter().any(|changed| changed.starts_with(place));
                if is_hit && lock(&changes).insert(path.clone(), Instant::now()).is_none() {
                    waker.wake();
                }
            }
        };
        let warn = |error: &notify::Error| log::warn!("changes to files may be missed: {error}");
        let mut notifier = notify::recommended_watcher(on_event).inspect_err(warn).ok();
        if let Some(notifier) = &mut notifier {
            for folder in folders.iter().filter(|folder| folder.is_dir()) {
                _ = notifier.watch(folder, RecursiveMode::NonRecursive).inspect_err(warn);
            }
        }
        drop_in_background(std::mem::replace(&mut self.notifier, notifier));
    }
}

/// What events call a path: its name in its real folder, and what it links to.
fn places_of(path: &Path) -> [PathBuf; 2] {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_folder = path.parent().zip(path.file_name()).map(|(folder, name)| real_path(folder).join(name));
    [in_folder.unwrap_or_else(|| real_path(&path)), real_path(&path)]
}
