//! Drones that follow a motion, whose poses are worked out only when someone asks for them.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::record::{self, Position};
use super::{DRONES_PER_TASK, Version};
use crate::motion::{DronesAt, MotionSource};

#[derive(Clone)]
pub(crate) struct Playing {
    pub source: Arc<dyn MotionSource>,
    /// Of the source, whatever the time.
    pub version: Version,
    pub time_s: f64,
    pub(super) drones: DronesAt,
    positions: OnceLock<Vec<Position>>,
}

impl Playing {
    pub(super) fn new(source: Arc<dyn MotionSource>, version: Version, time_s: f64) -> Self {
        Self { drones: source.drones_at(time_s), source, version, time_s, positions: OnceLock::new() }
    }

    pub(super) fn positions(&self, count: usize) -> &[Position] {
        // Made outside the lock: meanwhile rayon may hand this very thread another job that asks for them.
        self.positions.get().unwrap_or_else(|| {
            let mut positions = vec![Position::NOWHERE; count];
            positions.par_chunks_mut(DRONES_PER_TASK).enumerate().for_each(|(task, positions)| {
                _ = record::pack(
                    positions.len(),
                    |at| (self.drones)(task * DRONES_PER_TASK + at),
                    |within, block| positions[within.clone()].copy_from_slice(&block.positions[..within.len()]),
                );
            });
            self.positions.get_or_init(|| positions)
        })
    }
}
