//! The ground under a show.

use std::cell::Cell;

use glam::DVec3;
use rayon::prelude::*;

use super::envelope::{Bounds, Obstacle, mapped};
use super::map::Map;
use crate::safety::vertical::{Level, height_tolerance_m};
use crate::show::{Doubt, Show};

/// Around its first and last position a drone is meant to be near the ground.
pub(super) const PAD_RADIUS_M: f64 = 5.0;
/// A pad reaches this high, and a position that is farther from the ground is no pad.
pub(super) const PAD_HEIGHT_M: f64 = 10.0;
/// Terrain data is rarely better, so a pad may seem to lie this deep.
const DATA_ERROR_M: f64 = 1.0;

/// How exactly a clearance over terrain is found. Whether it is kept is still decided to the millimetre.
pub(super) fn accuracy_m(clearance_m: f64) -> f64 {
    (0.01 * clearance_m).max(0.05)
}

pub(super) struct Terrain<'a> {
    map: &'a Map<'a>,
    tolerance_m: f64,
    /// By drone: each pad, and its height above the terrain.
    pads: Vec<[Option<(DVec3, f64)>; 2]>,
}

impl<'a> Terrain<'a> {
    pub fn new(show: &Show, level: &Level, map: &'a Map) -> Self {
        let pad = |point: DVec3| {
            let point = mapped(level, point);
            let above_m = point.z - map.terrain_under(&[point]).high_m;
            (above_m.abs() < PAD_HEIGHT_M).then_some((point, above_m))
        };
        let pads = show.tracks.par_iter().map(|track| track.path.ends().map_or([None; 2], |ends| ends.map(pad)));
        Self { map, tolerance_m: height_tolerance_m(show.basis), pads: pads.collect() }
    }

    /// A pad under the terrain means that the pad, the site's height or the terrain is wrong.
    pub fn buried_pad(&self, show: &Show) -> Option<Doubt> {
        let pads =
            self.pads.iter().enumerate().flat_map(|(id, pads)| pads.iter().flatten().map(move |pad| (id, -pad.1)));
        let (id, depth_m) =
            pads.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|pad| pad.1 > DATA_ERROR_M.max(self.tolerance_m))?;
        let cause = format!("{} starts or ends {depth_m:.1} m under the terrain.", show.name_of(id));
        Some(Doubt::new(cause, "Give the site's true height, or finer terrain."))
    }
}

impl Obstacle for Terrain<'_> {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        Bounds::around(points.iter().copied()).low.z - self.map.terrain_under(points).high_m
    }

    fn accuracy_m(&self, clearance_m: f64) -> f64 {
        accuracy_m(clearance_m)
    }

    /// Above its pad a drone may be as deep in the terrain as the pad is, but no deeper.
    fn excuses(&self, id: usize, points: &[DVec3]) -> bool {
        self.pads[id].iter().flatten().any(|&(pad, above_m)| {
            let is_above = |point: &DVec3| {
                (point - pad).truncate().length() <= PAD_RADIUS_M
                    && (-self.tolerance_m..=PAD_HEIGHT_M).contains(&(point.z - pad.z))
            };
            points.iter().all(is_above)
                && self.least_clearance_m(points) >= above_m.min(0.0) - self.tolerance_m.max(0.5 * DATA_ERROR_M)
        })
    }
}

/// Where the terrain has no data, as something to keep clear of. A search of it visits all the data under a show.
pub(super) struct Holes<'a> {
    pub map: &'a Map<'a>,
    /// The coarsest so far.
    pub resolution_m: Cell<f64>,
}

impl Obstacle for Holes<'_> {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        let range = self.map.terrain_under(points);
        self.resolution_m.update(|m| m.max(range.resolution_m));
        if range.has_holes { -1.0 } else { 1.0 }
    }
}
