//! What long work shares with whoever waits for it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::lock;

/// The work was stopped through [`Progress::cancel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// A handle through which work reports how far it is, and learns that it is no longer wanted.
/// Clones share their state. Pass `&Progress::default()` when nobody is watching.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    stage: Mutex<&'static str>,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Starts a stage of `total` steps, named for the user, such as "Reading".
    pub fn begin(&self, stage: &'static str, total: u64) {
        log::debug!("{stage}: {total} steps");
        *lock(&self.0.stage) = stage;
        self.0.done.store(0, Relaxed);
        self.0.total.store(total, Relaxed);
    }

    /// Counts finished steps, and fails once the work should stop.
    pub fn advance(&self, steps: u64) -> Result<(), Cancelled> {
        self.0.done.fetch_add(steps, Relaxed);
        if self.0.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Asks the work to stop at its next step.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// The present stage's name, empty before the first.
    pub fn stage(&self) -> &'static str {
        *lock(&self.0.stage)
    }

    /// How much of the present stage is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        (self.0.done.load(Relaxed) as f32 / self.0.total.load(Relaxed).max(1) as f32).min(1.0)
    }
}
