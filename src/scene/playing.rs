//! The [`Scene`], and what it does in each frame.

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;

use super::checker::Checker;
use super::editing::Editor;
use super::live::Live;
use super::steering::Steering;
use super::worker::Waker;
use super::{Clock, Content, Document, Motion, SceneError, Stage};
use crate::camera::Camera;
use crate::job::{Loaded, Progress};
use crate::render::{Loading, Shot};
use crate::swarm::{DroneId, Swarm};

/// Something that the user should be told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// One line.
    pub text: String,
    /// Whether a request failed. If not, this is a warning.
    pub is_error: bool,
}

/// A [`Stage`] that plays and is edited. Slow work runs in the background: the last request wins, and one that
/// fails leaves the scene as it was, with a [`Message`]. Call [`Scene::advance`] once a frame.
pub struct Scene {
    /// Plays, pauses and seeks; the drones follow at the next [`Scene::advance`].
    pub clock: Clock,
    /// Whether the model's own animation runs. It never asks for a frame by itself.
    pub turns_rotors: bool,
    /// Whether a long flight to text is sped up; see [`Scene::preview_rate`].
    pub previews_flights: bool,
    pub(super) stage: Stage,
    pub(super) editor: Editor,
    pub(super) steering: Steering,
    pub(super) checker: Checker,
    pub(super) live: Option<Live>,
    pub(super) waker: Waker,
    pub(super) messages: Vec<Message>,
    pub(super) picked: Option<DroneId>,
    pub(super) subject_version: u64,
    /// The drones are not where the stage's time says, as after a turn of the show.
    pub(super) must_move: bool,
}

impl Scene {
    /// Loads a document on this thread, and starts to play it.
    pub fn load(document: Document, progress: &Progress) -> Result<Self, SceneError> {
        Self::on(Stage::load(&document, progress)?)
    }

    pub(super) fn on(Loaded { value: stage, warnings }: Loaded<Stage>) -> Result<Self, SceneError> {
        let waker = Waker::default();
        let mut scene = Self {
            clock: Clock::until(stage.content.duration_s()),
            turns_rotors: true,
            previews_flights: true,
            editor: Editor::new(stage.content.document.clone(), &waker)?,
            steering: Steering::new(&waker),
            checker: Checker::new(&waker),
            stage,
            live: None,
            waker,
            messages: Vec::new(),
            picked: None,
            subject_version: 0,
            must_move: false,
        };
        scene.warn(warnings);
        scene.warn_of_blocked_servers();
        scene.watch_files();
        Ok(scene)
    }

    /// Sets what is called, on any thread, when [`Scene::advance`] has news: finished work, a changed file, a tile.
    /// From then on, frames do not wait for their tiles.
    pub fn set_wake(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        let wake = Arc::new(wake);
        self.waker.set(wake.clone());
        self.stage.scenery.loading = Loading::InBackground(wake);
    }

    /// Collects finished work, runs the clocks by `real_s` seconds and moves the drones if they have changed.
    /// Returns how soon the next frame is needed: at once while anything moves, and `None` if only news can tell.
    pub fn advance(&mut self, real_s: f64) -> Option<Duration> {
        const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
        let real_s = if real_s.is_finite() { real_s.max(0.0) } else { 0.0 };
        self.reload_changed_files();
        self.collect_work(false);
        if self.turns_rotors {
            self.stage.model_time_s += real_s;
        }
        self.clock.run(self.flown_s(real_s));
        self.move_drones();
        let is_moving = self.clock.is_playing() && !self.is_still(self.clock.time_s());
        let waits = [
            is_moving.then_some(Duration::ZERO),
            self.poll_live(),
            self.progress().or(self.check_progress()).map(|_| PROGRESS_INTERVAL),
        ];
        waits.into_iter().flatten().min()
    }

    /// Blocks until all background work is done and shown.
    pub fn finish_work(&mut self) {
        self.collect_work(true);
        while self.progress().or(self.check_progress()).is_some() {
            self.collect_work(true);
        }
        self.move_drones();
    }

    /// The loading or planning that is under way.
    pub fn progress(&self) -> Option<&Progress> {
        self.editor.loader.progress().or(self.steering.progress())
    }

    /// Gives up the loading or planning that is under way.
    pub fn cancel_work(&mut self) {
        self.give_up_loading();
        self.stop_steering();
    }

    /// What the user has not been told yet.
    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    /// What is shown now: views, nearest drones, scenery.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// What is loaded now: the show and its cues, the placement. It lags [`Scene::document`] while work is under way.
    pub fn content(&self) -> &Content {
        &self.stage.content
    }

    /// The drones as of the last [`Scene::advance`].
    pub fn swarm(&self) -> &Swarm {
        &self.stage.swarm
    }

    /// The present frame, for a renderer.
    pub fn shot(&self, camera: Camera, size_px: UVec2) -> Shot<'_> {
        self.stage.shot(camera, size_px)
    }

    /// A copy of the stage without highlight and zones, for a picture or video that is made on another thread.
    pub fn snapshot(&self) -> Stage {
        let mut stage = self.stage.clone();
        stage.scenery.prisms.clear();
        stage.wait_for_tiles(&Progress::default());
        self.picked.map(|id| stage.swarm.set_highlight(id, false));
        stage
    }

    /// Counts up whenever there is something else to look at: other drones, another site, a flight to new text.
    /// A camera that the user has not moved should then go to [`View::Opening`](super::View::Opening).
    pub fn subject_version(&self) -> u64 {
        self.subject_version
    }

    /// Goes to the next cue, or to the one before. Past the last or first it goes to the end or start.
    pub fn seek_cue(&mut self, forwards: bool) {
        let Some((show, end_s)) = self.content().show().zip(self.clock.end_s()) else { return };
        // Without some slack, going back while playing would always find the cue just passed.
        let (now_s, slack_s) = (self.clock.time_s(), if self.clock.is_playing() { 0.5 } else { 0.0 });
        let mut times_s = show.cues.iter().map(|cue| cue.time_s);
        let time_s = match forwards {
            true => times_s.find(|&time_s| time_s > now_s).unwrap_or(end_s),
            false => times_s.rfind(|&time_s| time_s < now_s - slack_s).unwrap_or(0.0),
        };
        self.clock.seek(time_s);
    }

    fn collect_work(&mut self, wait: bool) {
        self.collect_load(wait);
        self.collect_flight(wait);
        self.collect_check(wait);
    }

    fn move_drones(&mut self) {
        let (from_s, to_s) = (self.stage.time_s, self.clock.time_s());
        if std::mem::take(&mut self.must_move) || (from_s != to_s && !self.is_still(from_s)) {
            let moved = self.stage.move_drones(to_s);
            if self.or_tell(moved).is_none() {
                self.clock.set_playing(false);
            }
        }
        self.stage.time_s = to_s;
    }

    fn is_still(&self, time_s: f64) -> bool {
        match &self.stage.content.motion {
            Motion::Flight(flight) => flight.is_still(time_s - self.document().trails_s),
            Motion::Show(_) => false,
            Motion::Live => true,
        }
    }

    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        self.messages.extend(warnings.into_iter().map(|text| Message { text, is_error: false }));
    }

    /// The value, or else a message for the user.
    pub(super) fn or_tell<T>(&mut self, result: Result<T, SceneError>) -> Option<T> {
        result.map_err(|error| self.messages.push(Message { text: error.to_string(), is_error: true })).ok()
    }
}
