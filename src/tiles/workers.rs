use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::TileId;
use crate::job::{Waker, lock, spawn};

/// How many requests a server gets at once.
pub(super) const CONNECTIONS: usize = 2;

/// Background work on the tiles most recently asked for. A worker ends when none is left.
pub(super) struct Workers<T>(Arc<Shared<T>>);

struct Shared<T> {
    queue: Mutex<Queue<T>>,
    finished: Condvar,
    load: Box<dyn Fn(TileId) -> T + Send + Sync>,
    waker: Waker,
}

struct Queue<T> {
    wanted: VecDeque<TileId>,
    /// Being loaded, or in `done`.
    taken: HashSet<TileId>,
    done: VecDeque<(TileId, T)>,
    spare_workers: usize,
}

impl<T: Send + 'static> Workers<T> {
    pub fn new(count: usize, waker: &Waker, load: impl Fn(TileId) -> T + Send + Sync + 'static) -> Self {
        let (wanted, taken, done) = Default::default();
        let queue = Mutex::new(Queue { wanted, taken, done, spare_workers: count });
        Self(Arc::new(Shared { queue, finished: Condvar::new(), load: Box::new(load), waker: waker.clone() }))
    }

    /// Replaces all that has not been started, so an old view never delays a new one.
    pub fn want(&self, ids: impl Iterator<Item = TileId>) {
        let mut queue = lock(&self.0.queue);
        queue.wanted = ids.filter(|id| !queue.taken.contains(id)).collect();
        let new_workers = queue.spare_workers.min(queue.wanted.len());
        queue.spare_workers -= new_workers;
        drop(queue);
        std::iter::repeat_n(self.0.clone(), new_workers).for_each(|shared| spawn(move || shared.work()));
    }

    pub fn take_done(&self) -> Option<(TileId, T)> {
        let mut queue = lock(&self.0.queue);
        let (id, tile) = queue.done.pop_front()?;
        queue.taken.remove(&id);
        Some((id, tile))
    }

    pub fn has_done(&self) -> bool {
        !lock(&self.0.queue).done.is_empty()
    }

    /// Blocks until a tile is done, for at most `patience`.
    pub fn wait(&self, patience: Duration) {
        drop(self.0.finished.wait_timeout_while(lock(&self.0.queue), patience, |queue| queue.done.is_empty()));
    }
}

impl<T> Shared<T> {
    fn work(&self) {
        while let Some(id) = self.next_tile() {
            let tile = (self.load)(id);
            lock(&self.queue).done.push_back((id, tile));
            self.finished.notify_all();
            self.waker.wake();
        }
    }

    fn next_tile(&self) -> Option<TileId> {
        let queue = &mut *lock(&self.queue);
        if queue.wanted.is_empty() {
            queue.spare_workers += 1;
        }
        let id = queue.wanted.pop_front()?;
        queue.taken.insert(id);
        Some(id)
    }
}

impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        lock(&self.0.queue).wanted.clear();
    }
}
