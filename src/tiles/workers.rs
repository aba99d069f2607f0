use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::TileId;
use crate::job::lock;

/// Called from a background thread when there is something new to draw.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Threads that work through the tiles most recently asked for. They end, unjoined, after a drop.
pub(super) struct Workers<T>(Arc<Shared<T>>);

struct Shared<T> {
    queue: Mutex<Queue<T>>,
    changed: Condvar,
}

struct Queue<T> {
    wanted: VecDeque<TileId>,
    /// Being loaded, or in `done`.
    taken: HashSet<TileId>,
    done: VecDeque<(TileId, T)>,
    closed: bool,
}

impl<T: Send + 'static> Workers<T> {
    pub fn start(threads: usize, wake: Wake, load: impl Fn(TileId) -> T + Clone + Send + 'static) -> Self {
        let queue = Queue { wanted: VecDeque::new(), taken: HashSet::new(), done: VecDeque::new(), closed: false };
        let shared = Arc::new(Shared { queue: Mutex::new(queue), changed: Condvar::new() });
        for _ in 0..threads {
            let (shared, wake, load) = (shared.clone(), wake.clone(), load.clone());
            std::thread::spawn(move || {
                while let Some(id) = shared.next_job() {
                    let tile = load(id);
                    lock(&shared.queue).done.push_back((id, tile));
                    shared.changed.notify_all();
                    wake();
                }
            });
        }
        Self(shared)
    }
}

impl<T> Workers<T> {
    /// Replaces all that has not been started, so an old view never delays a new one.
    pub fn want(&self, ids: impl Iterator<Item = TileId>) {
        let queue = &mut *lock(&self.0.queue);
        queue.wanted = ids.filter(|id| !queue.taken.contains(id)).collect();
        if !queue.wanted.is_empty() {
            self.0.changed.notify_all();
        }
    }

    pub fn take_done(&self) -> Option<(TileId, T)> {
        let mut queue = lock(&self.0.queue);
        let (id, tile) = queue.done.pop_front()?;
        queue.taken.remove(&id);
        Some((id, tile))
    }

    /// Whether a tile is done, after waiting up to `patience` for one.
    pub fn has_done(&self, patience: Duration) -> bool {
        let waited = self.0.changed.wait_timeout_while(lock(&self.0.queue), patience, |queue| queue.done.is_empty());
        !waited.unwrap_or_else(PoisonError::into_inner).0.done.is_empty()
    }
}

impl<T> Shared<T> {
    fn next_job(&self) -> Option<TileId> {
        let waited = self.changed.wait_while(lock(&self.queue), |queue| queue.wanted.is_empty() && !queue.closed);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        let id = queue.wanted.pop_front().filter(|_| !queue.closed)?;
        queue.taken.insert(id);
        Some(id)
    }
}

impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        lock(&self.0.queue).closed = true;
        self.0.changed.notify_all();
    }
}
