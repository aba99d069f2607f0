//! Showing a live fleet.

use std::time::Duration;

use web_time::Instant;

use super::details::Details;
use crate::live::{ClosePair, Fleet, Status};
use crate::scene::error::Messages;
use crate::scene::stage::Stage;
use crate::swarm::DroneId;

const PAIRS_EVERY: Duration = Duration::from_millis(100);
const STALE_LIGHT: [u8; 3] = [24, 24, 24];
const TOO_CLOSE_LIGHT: [u8; 3] = [255, 0, 0];

pub(in crate::scene) struct Live {
    pub fleet: Fleet,
    pub close_pairs: Vec<ClosePair>,
    paired_at: Instant,
}

impl Live {
    pub fn new(fleet: Fleet) -> Self {
        Self { fleet, close_pairs: Vec::new(), paired_at: Instant::now() }
    }

    /// Moves the stage's drones. Returns how soon to poll again if no news comes.
    pub fn poll(&mut self, stage: &mut Stage, limit_m: f64, messages: &mut Messages) -> Option<Duration> {
        let (Self { fleet, close_pairs, paired_at }, swarm) = (self, &mut stage.swarm);
        fleet.poll(swarm.site());
        let next_poll = fleet.poll_again_in();
        if paired_at.elapsed() >= PAIRS_EVERY || next_poll != Some(Duration::ZERO) {
            (*close_pairs, *paired_at) = (fleet.close_pairs(limit_m), Instant::now());
        }
        let mut drones = fleet.drones().to_vec();
        fleet.stale().for_each(|index| drones[index].light = STALE_LIGHT);
        close_pairs.iter().flat_map(|close| close.pair).for_each(|index| drones[index].light = TOO_CLOSE_LIGHT);
        let known = swarm.len();
        messages.warn(fleet.take_warnings());
        messages.ok(swarm.add_many(&drones[known..]).and_then(|_| swarm.update_all(|index| drones[index])));
        if let Some(trails) = &mut stage.trails {
            trails.follow(stage.time_s, drones.len(), |_| |index| drones[index]);
        }
        next_poll
    }

    /// Adds what only the vehicle itself can tell.
    pub fn describe(&self, details: Details) -> Option<Details> {
        let DroneId(index) = details.id;
        let Status { name, speed, battery, age, stale, .. } = self.fleet.status(index as usize)?;
        Some(Details {
            name: name.into(),
            speed: speed.map(f64::from),
            battery,
            age: Some(age),
            is_stale: stale,
            ..details
        })
    }
}
