//! The check that runs by itself, in the background, whenever the scene changes.

use std::sync::Arc;

use super::content::{CheckCache, Content};
use super::error::SceneError;
use crate::job::{Progress, Task, Waker, drop_in_background};
use crate::safety::Report;

/// Keeps the safety check of a storyboard, show or log up to date. A cruise and a live fleet have none.
pub struct Checker {
    task: Task<Result<Checked, SceneError>>,
    /// What to check once the task is free.
    next: Option<Content>,
    last: Option<Checked>,
    /// Whether the user has asked for a check of these drones.
    is_asked_for: bool,
}

type Checked = (Arc<Report>, CheckCache);

impl Checker {
    /// A larger show is checked only [on request](super::Scene::check_now): that can take gigabytes.
    pub const MAX_UNASKED_DRONES: usize = 100_000;

    pub(super) fn new(waker: &Waker) -> Self {
        Self { task: Task::new(waker), next: None, last: None, is_asked_for: false }
    }

    /// The latest result. It is out of date while there is [progress](Checker::progress).
    pub fn report(&self) -> Option<&Arc<Report>> {
        self.last.as_ref().map(|(report, _)| report)
    }

    /// The check that is under way.
    pub fn progress(&self) -> Option<&Progress> {
        self.task.progress()
    }

    /// Whether `content` is a show that is too large to be checked unasked, and nobody has asked.
    pub(crate) fn awaits_request(&self, content: &Content) -> bool {
        content.duration_s().is_some() && content.drone_count() > Self::MAX_UNASKED_DRONES && !self.is_asked_for
    }

    /// A check that is under way runs to its end, so that results keep coming while the show is dragged round.
    pub(super) fn request(&mut self, content: &Content) {
        self.next = (content.duration_s().is_some() && !self.awaits_request(content)).then(|| content.clone());
    }

    /// Checks these drones from now on, however many they are.
    pub(super) fn insist(&mut self, content: &Content) {
        self.is_asked_for = true;
        self.request(content);
    }

    /// Drops all that is known of the drones that were checked so far.
    pub(super) fn forget(&mut self) {
        self.task.cancel();
        self.is_asked_for = false;
        if let Some(last) = self.last.take() {
            drop_in_background(last);
        }
    }

    pub(super) fn wait(&self) {
        self.task.wait();
    }

    /// Takes a finished check, and starts the next.
    pub(super) fn poll(&mut self) -> Result<(), SceneError> {
        let finished = self.task.take().map_or(Ok(()), |result| {
            // A check that fails must not leave the old verdict standing.
            self.last = None;
            self.last = Some(result??);
            Ok(())
        });
        if let Some(content) = self.next.take_if(|_| self.task.progress().is_none()) {
            let cache = self.last.as_ref().map(|(_, cache)| cache.clone());
            self.task.start(move |progress| {
                let mut cache = cache.map_or_else(|| content.to_show(progress).map(CheckCache::new), Ok)?;
                Ok((Arc::new(content.rules().check(&mut cache, progress)?), cache))
            });
        }
        finished
    }
}
