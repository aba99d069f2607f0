//! Background jobs of which only the last counts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::SceneError;
use crate::job::{Progress, lock};
use crate::tiles::Wake;

/// Tells the window that there is news. Clones share their callback, which may be set late.
#[derive(Clone, Default)]
pub(super) struct Waker(Arc<Mutex<Option<Wake>>>);

impl Waker {
    pub fn set(&self, wake: Wake) {
        *lock(&self.0) = Some(wake);
    }

    pub fn wake(&self) {
        let wake = lock(&self.0).clone();
        wake.inspect(|wake| wake());
    }
}

/// Runs one kind of job on threads of its own, which leaves rayon's global pool to the frame.
pub(super) struct Worker<T> {
    waker: Waker,
    pool: Option<ThreadPool>,
    job: Option<(Progress, Receiver<Result<T, SceneError>>)>,
}

impl<T: Send + 'static> Worker<T> {
    pub fn new(waker: &Waker) -> Self {
        Self { waker: waker.clone(), pool: None, job: None }
    }

    /// Starts `work`, and cancels the job before it.
    pub fn start(&mut self, work: impl FnOnce(&Progress) -> Result<T, SceneError> + Send + 'static) {
        self.cancel();
        let (progress, waker, (sender, receiver)) = (Progress::default(), self.waker.clone(), channel());
        self.job = Some((progress.clone(), receiver));
        // Two at least, so that a cancelled job that is slow to notice does not hold up the next.
        let new_pool = || ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().max(2)).build();
        match self.pool.take().map_or_else(new_pool, Ok) {
            Err(error) => _ = sender.send(Err(SceneError::Background(error.to_string()))),
            Ok(pool) => self.pool.insert(pool).spawn(move || {
                let unless_cancelled = || progress.advance(0).map_err(SceneError::from).and_then(|()| work(&progress));
                let result = catch_unwind(AssertUnwindSafe(unless_cancelled));
                if sender.send(result.unwrap_or_else(|_| Err(SceneError::Background("a bug".into())))).is_ok() {
                    waker.wake();
                }
            }),
        }
    }

    /// The last job's result, once. With `wait` it blocks until then.
    pub fn take(&mut self, wait: bool) -> Option<Result<T, SceneError>> {
        let (_, receiver) = self.job.as_ref()?;
        let result = if wait { receiver.recv().ok() } else { receiver.try_recv().ok() }?;
        self.job = None;
        Some(result)
    }

    /// Drops something large, but not on this thread.
    pub fn discard(&self, large: impl Send + 'static) {
        if let Some(pool) = &self.pool {
            pool.spawn(move || drop(large));
        }
    }
}

impl<T> Worker<T> {
    pub fn cancel(&mut self) {
        self.job.take().inspect(|(progress, _)| progress.cancel());
    }

    /// `Some` until the last job's result is taken.
    pub fn progress(&self) -> Option<&Progress> {
        self.job.as_ref().map(|(progress, _)| progress)
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}
