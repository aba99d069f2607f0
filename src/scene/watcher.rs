//! Notices when files change on disk.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use super::worker::Waker;
use crate::job::lock;

const LOOKS_EVERY: Duration = Duration::from_millis(300);

/// The latest change and the size of a file, or of all in a folder.
type Stamp = Option<(SystemTime, u64)>;

struct Watched {
    known: Stamp,
    last_seen: Stamp,
}

#[derive(Default)]
struct State {
    files: HashMap<PathBuf, Watched>,
    changed: Vec<PathBuf>,
}

/// Its thread ends when it is dropped.
pub(super) struct Watcher(Arc<Mutex<State>>);

impl Watcher {
    pub fn start(waker: Waker) -> std::io::Result<Self> {
        let state = Arc::default();
        let weak = Arc::downgrade(&state);
        std::thread::Builder::new().name("file-watcher".into()).spawn(move || {
            while let Some(has_news) = weak.upgrade().map(|state: Arc<_>| look(&state)) {
                if has_news {
                    waker.wake();
                }
                std::thread::sleep(LOOKS_EVERY);
            }
        })?;
        Ok(Self(state))
    }

    /// Watches these files and no others. Those that are new count as they are now.
    pub fn watch(&self, paths: Vec<PathBuf>) {
        let files = &mut lock(&self.0).files;
        let mut old = std::mem::take(files);
        for path in paths {
            files.entry(path).or_insert_with_key(|path| {
                old.remove(path).unwrap_or_else(|| {
                    let known = stamp(path);
                    Watched { known, last_seen: known }
                })
            });
        }
    }

    /// Stops watching a file, so that it counts as new when it is watched again.
    pub fn forget(&self, path: &Path) {
        lock(&self.0).files.remove(path);
    }

    pub fn take_changed(&self) -> Vec<PathBuf> {
        std::mem::take(&mut lock(&self.0).changed)
    }
}

/// A change counts once it is seen twice, so that a file is not read while it is being written.
fn look(state: &Mutex<State>) -> bool {
    // The disk is not asked under the lock, which every frame takes.
    let paths: Vec<_> = lock(state).files.keys().cloned().collect();
    let stamps: Vec<_> = paths.iter().map(|path| stamp(path)).collect();
    let State { files, changed } = &mut *lock(state);
    for (path, now) in paths.into_iter().zip(stamps) {
        let Some(file) = files.get_mut(&path) else { continue };
        if std::mem::replace(&mut file.last_seen, now) == now && now.is_some() && now != file.known {
            file.known = now;
            changed.push(path);
        }
    }
    !changed.is_empty()
}

fn stamp(path: &Path) -> Stamp {
    let of = |metadata: Metadata| Some((metadata.modified().ok()?, metadata.len()));
    let inside = path.read_dir().into_iter().flatten().filter_map(|entry| of(entry.ok()?.metadata().ok()?));
    Some(inside.fold(of(path.metadata().ok()?)?, |all, one| (all.0.max(one.0), all.1.wrapping_add(one.1))))
}
