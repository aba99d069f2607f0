//! The check that runs by itself, in the background, whenever the scene changes.

use std::sync::Arc;

use super::Scene;
use super::checking::Checked;
use super::worker::{Waker, Worker};
use crate::job::Progress;
use crate::safety::Report;

pub(super) struct Checker {
    worker: Worker<Checked>,
    last: Option<Checked>,
    is_due: bool,
}

impl Checker {
    pub fn new(waker: &Waker) -> Self {
        Self { worker: Worker::new(waker), last: None, is_due: true }
    }

    /// A check of the same drones runs to its end, so that results keep coming while the show is dragged round.
    pub fn check_again(&mut self, has_new_drones: bool) {
        self.is_due = true;
        if has_new_drones {
            self.worker.cancel();
            self.worker.discard(self.last.take());
        }
    }
}

impl Scene {
    /// The latest safety check of the show, which runs by itself in the background. It is out of date while there
    /// is [`Scene::check_progress`]. A cruise and a live fleet have none.
    pub fn report(&self) -> Option<&Arc<Report>> {
        self.checker.last.as_ref().map(|checked| &checked.report)
    }

    /// The check that is under way.
    pub fn check_progress(&self) -> Option<&Progress> {
        self.checker.worker.progress()
    }

    pub(super) fn collect_check(&mut self, wait: bool) {
        if let Some(result) = self.checker.worker.take(wait) {
            self.checker.last = self.or_tell(result);
        }
        let Checker { worker, last, is_due } = &mut self.checker;
        if worker.progress().is_none()
            && std::mem::take(is_due)
            && let Some(show) = self.stage.content.show().cloned()
        {
            let (content, last) = (self.stage.content.clone(), last.clone());
            worker.start(move |progress| content.check_after(last, show, progress));
        }
    }
}
