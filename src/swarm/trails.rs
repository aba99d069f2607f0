use bytemuck::Zeroable;
use rayon::prelude::*;

use super::record::{self, Light};
use super::{DRONES_PER_TASK, Position, Swarm, Version};
use crate::Drone;

wgsl_struct! {
    /// One drone at one past moment.
    pub(crate) struct TrailPoint {
        position: Position,
        light: Light,
    }
}

/// Every trail's point at one multiple of the time step.
#[derive(Clone)]
pub(crate) struct Row {
    tick: i64,
    pub version: Version,
    pub points: Vec<TrailPoint>,
}

/// Where drones have just been: a ring of a fixed number of moments, so its cost does not grow with time.
///
/// The moments are multiples of a fixed step, so that playing samples the motion only now and then, and
/// a trail is the same however its time was reached. Make new trails when the motion itself changes.
#[derive(Clone)]
pub struct Trails {
    step_s: f64,
    /// The present, in steps.
    pub(crate) now: f64,
    drone_count: usize,
    pub(crate) rows: [Option<Row>; Self::POINTS],
}

impl Trails {
    /// In a larger swarm only every second, third or further drone has a trail.
    pub const MAX_TRAILS: usize = 20_000;
    pub(crate) const POINTS: usize = 12;

    /// Trails that reach `length_s` into the past.
    pub fn new(length_s: f64) -> Self {
        Self { step_s: length_s.max(0.01) / Self::POINTS as f64, now: 0.0, drone_count: 0, rows: Default::default() }
    }

    /// Brings the trails of `count` drones up to `time_s`. `motion_at(t)` gives the drones at time `t`, by slot;
    /// a live source, which knows no past, may give them as they are now.
    pub fn follow<F: Fn(usize) -> Drone + Sync>(&mut self, time_s: f64, count: usize, motion_at: impl Fn(f64) -> F) {
        if std::mem::replace(&mut self.drone_count, count) != count {
            self.rows = Default::default();
        }
        self.now = time_s / self.step_s;
        let stride = self.stride();
        for tick in (0..Self::POINTS as i64).map(|age| (self.now.floor() as i64).saturating_sub(age)) {
            let row = &mut self.rows[tick.rem_euclid(Self::POINTS as i64) as usize];
            if row.as_ref().is_none_or(|row| row.tick != tick) {
                let drone = motion_at(tick as f64 * self.step_s);
                let mut points = vec![TrailPoint::zeroed(); count.div_ceil(stride)];
                points.par_chunks_mut(DRONES_PER_TASK).enumerate().for_each(|(task, points)| {
                    let slot = |at| (task * DRONES_PER_TASK + at) * stride;
                    let packed = record::pack(
                        points.len(),
                        |at| drone(slot(at)),
                        |within, block| {
                            for (lane, point) in points[within].iter_mut().enumerate() {
                                *point = TrailPoint { position: block.positions[lane], light: block.lights[lane] };
                            }
                        },
                    );
                    // A pose that cannot be drawn only breaks the trails; the swarm's own update reports it.
                    packed.unwrap_or_else(|_| points.fill(TrailPoint { position: Position::NOWHERE, light: 0 }));
                });
                *row = Some(Row { tick, version: Version::fresh(), points });
            }
        }
    }

    /// The number of slots from one trail's drone to the next.
    pub(crate) fn stride(&self) -> usize {
        self.drone_count.div_ceil(Self::MAX_TRAILS).max(1)
    }

    pub(crate) fn count(&self) -> usize {
        self.drone_count.div_ceil(self.stride())
    }

    pub(crate) fn fits(&self, swarm: &Swarm) -> bool {
        self.drone_count == swarm.len()
    }
}
