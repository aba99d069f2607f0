//! Showing a live fleet.

use std::time::{Duration, Instant};

use super::{Document, Scene, SceneError, Stage};
use crate::job::Progress;
use crate::live::{ClosePair, Fleet, LiveOptions};

const PAIRS_EVERY: Duration = Duration::from_millis(100);
const STALE_LIGHT: [u8; 3] = [24, 24, 24];
const TOO_CLOSE_LIGHT: [u8; 3] = [255, 0, 0];

pub(super) struct Live {
    pub fleet: Fleet,
    close_pairs: Vec<ClosePair>,
    paired_at: Instant,
    has_had_fix: bool,
}

impl Scene {
    /// A scene whose drones are a live fleet's. Without a site in `document`, the first fix gives one.
    /// Stale vehicles shine dim grey, and those that are too close red. `options.wake` is the scene's to set.
    pub fn live(document: Document, options: LiveOptions, progress: &Progress) -> Result<Self, SceneError> {
        let mut scene = Self::on(Stage::load_first(&document, true, progress)?)?;
        let waker = scene.waker.clone();
        let options = LiveOptions { wake: Some(Box::new(move || waker.wake())), ..options };
        let fleet = Fleet::start(options, scene.swarm().site())?;
        scene.live = Some(Live { fleet, close_pairs: Vec::new(), paired_at: Instant::now(), has_had_fix: false });
        Ok(scene)
    }

    /// The live fleet, with its counters and addresses. A vehicle's index is its drone's id.
    pub fn live_fleet(&self) -> Option<&Fleet> {
        self.live.as_ref().map(|live| &live.fleet)
    }

    /// The live vehicles that are closer than the least distance, closest first.
    pub fn close_pairs(&self) -> &[ClosePair] {
        self.live.as_ref().map_or(&[], |live| &live.close_pairs)
    }

    /// Closes a live fleet's ports and finishes its recording. Dropping does the same, but cannot report a failure.
    pub fn stop_live(&mut self) -> Result<(), SceneError> {
        Ok(self.live.as_mut().map_or(Ok(()), |live| live.fleet.stop())?)
    }

    /// Returns how soon to poll again if no news comes.
    pub(super) fn poll_live(&mut self) -> Option<Duration> {
        let (Live { fleet, close_pairs, paired_at, has_had_fix }, swarm) = (self.live.as_mut()?, &mut self.stage.swarm);
        let document = &self.editor.history.wanted.document;
        fleet.poll(swarm.site());
        let next_poll = fleet.poll_again_in();
        if paired_at.elapsed() >= PAIRS_EVERY || next_poll != Some(Duration::ZERO) {
            let limit_m = document.limits.or(Default::default()).min_distance_m;
            (*close_pairs, *paired_at) = (fleet.close_pairs(limit_m), Instant::now());
        }
        let mut drones = fleet.drones().to_vec();
        fleet.stale().for_each(|index| drones[index].light = STALE_LIGHT);
        close_pairs.iter().flat_map(|close| close.pair).for_each(|index| drones[index].light = TOO_CLOSE_LIGHT);
        let known = swarm.len();
        let moved = swarm.add_many(&drones[known..]).and_then(|_| swarm.update_all(|index| drones[index]));
        if let Some(trails) = &mut self.stage.trails {
            trails.follow(self.stage.time_s, drones.len(), |_| |index| drones[index]);
        }

        let first_fix = fleet.suggested_site().filter(|_| !std::mem::replace(has_had_fix, true));
        let warnings = fleet.take_warnings();
        // The view follows a fleet that is coming in, but not each latecomer.
        self.subject_version += u64::from(drones.len().checked_ilog2() != known.checked_ilog2());
        self.warn(warnings);
        self.or_tell(moved.map_err(SceneError::from));
        if let Some(location) = first_fix {
            self.place_where_unplaced(location);
        }
        next_poll
    }
}
