//! A stage that plays.

mod clock;
mod details;
#[cfg(feature = "live")]
mod live;
mod steering;

use glam::UVec2;
use rayon::prelude::*;
use web_time::Instant;

pub use clock::Clock;
pub use details::Details;
#[cfg(feature = "live")]
pub(super) use live::Live;
use steering::Steering;

use super::error::Messages;
use super::stage::{Stage, StageUpdate};
use crate::camera::Camera;
use crate::formation::Step;
use crate::job::{Progress, Task, Waker};
use crate::swarm::DroneId;
use crate::tiles::Loading;

/// How long a previewed flight takes to watch.
const PREVIEW_S: f64 = 5.0;
const TERRAIN_RETRY_S: u64 = 5;

/// A [`Stage`] with its clock, its picked drone and its flights to text. None of this is part of the document.
pub struct Player {
    /// Plays, pauses and seeks; the drones follow at the next [`Scene::advance`](super::Scene::advance).
    pub clock: Clock,
    /// Whether the model's own animation runs. It never asks for a frame by itself.
    pub turns_rotors: bool,
    /// Whether a long flight to text is sped up; see [`Player::preview_rate`].
    pub previews_flights: bool,
    pub(super) stage: Stage,
    #[cfg(feature = "live")]
    pub(super) live: Option<Live>,
    steering: Steering,
    picked: Option<DroneId>,
    /// Reads the terrain under the picked drone, and says whether it could.
    terrain_reader: Task<bool>,
    terrain_failed_at: Option<Instant>,
    subject_version: u64,
}

impl Player {
    pub(super) fn new(stage: Stage, waker: &Waker) -> Self {
        Self {
            clock: Clock::until(stage.content.duration_s()),
            turns_rotors: true,
            previews_flights: true,
            stage,
            #[cfg(feature = "live")]
            live: None,
            steering: Steering::new(waker),
            picked: None,
            terrain_reader: Task::new(waker),
            terrain_failed_at: None,
            subject_version: 0,
        }
    }

    /// What is shown now.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// As [`Stage::load_tiles`].
    pub fn load_tiles(&mut self, camera: Camera, size_px: UVec2, loading: &Loading) {
        self.stage.load_tiles(camera, size_px, loading);
    }

    /// A copy of the stage without highlight and zones, for a picture or video that is made on another thread.
    pub fn snapshot(&self) -> Stage {
        let mut stage = self.stage.clone();
        stage.scenery.prisms.clear();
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
        self.clock.seek_cue(self.stage.content.cues(), forwards);
    }

    /// What the drones were last sent to form; `None` if they cruise or fly a show.
    pub fn target(&self) -> Option<&Step> {
        self.steering.target(&self.stage.content)
    }

    /// While a long flight is sped up: the rate that it plays at, and how many seconds it would really take.
    pub fn preview_rate(&self) -> Option<(f64, f64)> {
        let flight = self.stage.content.free_flight()?;
        let flight_s = flight.arrival_s() - flight.departure_s();
        let (rate, is_under_way) = (flight_s / PREVIEW_S, self.clock.time_s() < flight.arrival_s());
        (self.previews_flights && is_under_way && rate > self.clock.rate()).then_some((rate, flight_s))
    }

    /// Highlights a drone, or none, in place of the one before.
    pub fn pick(&mut self, id: Option<DroneId>) {
        let swarm = &mut self.stage.swarm;
        self.picked.map(|old| swarm.set_highlight(old, false));
        self.picked = id.filter(|&id| swarm.set_highlight(id, true).is_ok());
    }

    /// The highlighted drone.
    pub fn picked(&self) -> Option<DroneId> {
        self.picked
    }

    /// What to call a drone.
    pub fn name_of(&self, id: DroneId) -> String {
        self.names()(id)
    }

    /// The drone with this name in any letter case, or else the first whose name contains it.
    pub fn find(&self, name: &str) -> Option<DroneId> {
        let (wanted, name_of) = (Some(name.trim().to_lowercase()).filter(|name| !name.is_empty())?, self.names());
        let names = self.stage.swarm.ids().par_iter().map(|&id| (id, name_of(id).to_lowercase()));
        let matches = names.filter(|(_, name)| name.contains(&wanted));
        matches.map(|(id, name)| (name != wanted, id)).min().map(|(_, id)| id)
    }

    fn names(&self) -> impl Fn(DroneId) -> String + Sync {
        let content = &self.stage.content;
        #[cfg(feature = "live")]
        let fleet = self.live_fleet();
        move |DroneId(id)| {
            #[cfg(feature = "live")]
            if let Some(status) = fleet.and_then(|fleet| fleet.status(id as usize)) {
                return status.name.to_owned();
            }
            content.name_of(id as usize)
        }
    }

    /// All about a drone; `None` while it has no position. Terrain is read only under the picked one.
    pub fn details(&self, id: DroneId) -> Option<Details> {
        let details = Details::of(id, &self.stage)?;
        #[cfg(feature = "live")]
        if let Some(live) = &self.live {
            return live.describe(details);
        }
        Some(details)
    }

    /// The live fleet, with its counters and addresses. A vehicle's index is its drone's id.
    #[cfg(feature = "live")]
    pub fn live_fleet(&self) -> Option<&crate::live::Fleet> {
        self.live.as_ref().map(|live| &live.fleet)
    }

    /// The live vehicles that are closer than the least distance, closest first.
    #[cfg(feature = "live")]
    pub fn close_pairs(&self) -> &[crate::live::ClosePair] {
        self.live.as_ref().map_or(&[], |live| &live.close_pairs)
    }

    /// Closes a live fleet's ports and finishes its recording. Dropping does the same, but cannot report a failure.
    #[cfg(feature = "live")]
    pub fn stop_live(&mut self) -> Result<(), crate::live::LiveError> {
        self.live.as_mut().map_or(Ok(()), |live| live.fleet.stop())
    }

    /// Returns how soon to poll again if no news comes.
    #[cfg(feature = "live")]
    pub(super) fn poll_live(&mut self, limit_m: f64, messages: &mut Messages) -> Option<std::time::Duration> {
        let known = self.stage.swarm.len();
        let next_poll = self.live.as_mut()?.poll(&mut self.stage, limit_m, messages);
        // The view follows a fleet that is coming in, but not each latecomer.
        self.subject_version += u64::from(self.stage.swarm.len().checked_ilog2() != known.checked_ilog2());
        next_poll
    }

    pub(super) fn fly_to(&mut self, step: Step) {
        self.steering.fly_to(step, &self.stage.content);
    }

    pub(super) fn cruise(&mut self) {
        self.steering.cruise(&mut self.stage, self.clock.time_s());
    }

    /// Plays the storyboard from where the drones leave for this step.
    pub(super) fn play_flight_to(&mut self, index: usize) {
        let mut steps = self.stage.content.steps().iter().zip(self.stage.content.cues());
        if let Some(((before, cue), _)) = steps.nth(index - 1).zip(steps.next()) {
            self.clock.seek(cue.time_s + before.hold_s);
            self.clock.set_playing(true);
        }
    }

    pub(super) fn progress(&self) -> Option<&Progress> {
        self.steering.progress()
    }

    pub(super) fn cancel_work(&mut self) {
        self.steering.cancel();
    }

    /// Forgets text that was waiting for a fleet, which will not come now.
    pub(super) fn note_failed_load(&mut self) {
        if self.stage.content.free_flight().is_none() {
            self.steering.cancel();
        }
    }

    pub(super) fn wait(&self) {
        self.steering.wait();
        self.terrain_reader.wait();
    }

    /// Shows what has been loaded. In the same show or storyboard, the time and the pick stay.
    pub(super) fn update(&mut self, update: StageUpdate, is_other_scene: bool) {
        let Stage { content, swarm, .. } = &self.stage;
        let (old_files, old_site, old_count) = (content.document.files.clone(), *swarm.site(), swarm.len());
        let (has_new_drones, request) = (update.has_new_drones(), self.steering.request(content));
        self.stage.update(update);

        let Stage { content, swarm, .. } = &self.stage;
        let is_same_show = !is_other_scene && old_files == content.document.files && self.clock.end_s().is_some();
        let is_reread = is_same_show && !old_files.is_empty();
        self.subject_version +=
            u64::from(is_other_scene || (has_new_drones && !is_reread) || old_site != *swarm.site());
        if has_new_drones || content.free_flight().is_none() {
            // A new fleet forms what the old one was asked to.
            self.steering.cancel();
            if let (Some(step), Some(_)) = (request, content.free_flight()) {
                self.steering.fly_to(step, content);
            }
        }
        if has_new_drones {
            match content.duration_s() {
                end_s @ Some(_) if is_same_show => self.clock.set_end(end_s),
                end_s => self.clock.restart(end_s),
            }
            let picked = self.picked.take();
            self.pick(if is_same_show && swarm.len() == old_count { picked } else { None });
        }
    }

    /// Takes finished work, runs the clocks by `real_s` and moves the drones. Returns whether they keep moving.
    pub(super) fn advance(&mut self, real_s: f64, messages: &mut Messages) -> bool {
        if messages.ok(self.steering.poll(&mut self.stage, self.clock.time_s())) == Some(true) {
            self.clock.set_playing(true);
            self.subject_version += 1;
        }
        if self.turns_rotors {
            self.stage.model_time_s += real_s;
        }
        // A preview ends on arrival.
        let preview = self.preview_rate().zip(self.stage.content.free_flight());
        let preview_s =
            preview.map(|((rate, _), flight)| (real_s * rate).min(flight.arrival_s() - self.clock.time_s()));
        self.clock.run((real_s * self.clock.rate()).max(preview_s.unwrap_or(0.0)));
        if messages.ok(self.stage.move_drones(self.clock.time_s())).is_none() {
            self.clock.set_playing(false);
        }
        self.read_terrain_under_pick();
        self.clock.is_playing() && !self.stage.is_still(self.clock.time_s())
    }

    fn read_terrain_under_pick(&mut self) {
        if self.terrain_reader.take().is_some_and(|was_read| was_read != Ok(true)) {
            self.terrain_failed_at = Some(Instant::now());
        }
        if let (Some(terrain), None) = (&self.stage.content.terrain, self.terrain_reader.progress())
            && self.terrain_failed_at.is_none_or(|at| at.elapsed().as_secs() >= TERRAIN_RETRY_S)
            && let Some(Details { place, .. }) = self.picked.and_then(|id| Details::of(id, &self.stage))
            && terrain.height_if_read(place).is_none()
        {
            let terrain = terrain.clone();
            self.terrain_reader.start(move |_| terrain.height_above_sea_m(place.lat_deg, place.lon_deg).is_ok());
        }
    }
}
