//! Long work: its progress, its warnings, and running it in the background.

mod progress;
mod task;
mod warning;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use progress::{Cancelled, Progress};
pub use task::{Panicked, Waker, Work, set_spawner};
pub(crate) use task::{Task, drop_in_background, spawn};
pub use warning::{Loaded, Setting, Warning, WarningKind};

/// What our locks guard is valid between any two statements, so a panic elsewhere spoils nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
