//! The ground under a show.

use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;

use super::Map;
use super::envelope::{Bounds, Obstacle, mapped};
use crate::safety::vertical::Level;
use crate::show::Show;

/// Around its first and last position a drone is meant to be near the ground.
pub(super) const PAD_RADIUS_M: f64 = 5.0;
/// A pad reaches this high, and a position that is farther from the ground is no pad.
pub(super) const PAD_HEIGHT_M: f64 = 10.0;

const MAX_CELLS: f64 = 200.0;
const MIN_CELL_M: f64 = 2.0;

pub(super) struct Terrain<'a> {
    map: &'a Map<'a>,
    corner: DVec2,
    pub cell_m: f64,
    /// Grids of ground heights with their sizes; each node of the next is the highest of four.
    grids: Vec<(UVec2, Vec<f64>)>,
    /// By drone.
    pads: Vec<[Option<DVec3>; 2]>,
}

impl<'a> Terrain<'a> {
    pub fn new(show: &Show, level: &Level, map: &'a Map, flown: &Bounds) -> Self {
        let (corner, extent) = (flown.low.truncate(), (flown.high - flown.low).truncate());
        let cell_m = (extent.max_element() / MAX_CELLS).max(MIN_CELL_M);
        let size = (extent / cell_m).as_uvec2() + 2;
        let node_at = |size: UVec2, index| UVec2::new(index % size.x, index / size.x);
        let ground = |index| map.ground_m(corner + node_at(size, index).as_dvec2() * cell_m);
        let finest =
            (0..size.element_product()).into_par_iter().map(|index| ground(index).unwrap_or(f64::MIN)).collect();
        let coarser = |finer: &(UVec2, Vec<f64>)| {
            let size = (finer.0 + 1) / 2;
            let nodes = (0..size.element_product()).map(|index| 2 * node_at(size, index));
            (size != finer.0).then(|| (size, nodes.map(|node| highest(finer, node, node + 1)).collect()))
        };
        let pads = show.tracks.par_iter().map(|track| {
            [track.path.start_s(), track.path.end_s()].map(|time_s| {
                let point = mapped(level, track.path.position_at(time_s)?);
                ((point.z - map.ground_m(point.truncate())?).abs() < PAD_HEIGHT_M).then_some(point)
            })
        });
        Self {
            map,
            corner,
            cell_m,
            grids: std::iter::successors(Some((size, finest)), coarser).collect(),
            pads: pads.collect(),
        }
    }

    /// Whether part of the ground under the show is unknown.
    pub fn has_holes(&self) -> bool {
        self.grids[0].1.contains(&f64::MIN)
    }
}

impl Obstacle for Terrain<'_> {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        if let [point] = points {
            return self.map.ground_m(point.truncate()).map_or(f64::MAX, |ground_m| point.z - ground_m);
        }
        let Bounds { low, high } = Bounds::around(points.iter().copied());
        let node_before = |point: DVec3| ((point.truncate() - self.corner) / self.cell_m).as_uvec2();
        let (first, last) = (node_before(low), node_before(high).saturating_add(UVec2::ONE));
        let level = ((last.saturating_sub(first).max_element() / 2).max(1).ilog2()).min(self.grids.len() as u32 - 1);
        low.z - highest(&self.grids[level as usize], first >> level, last >> level)
    }

    fn detail_m(&self) -> f64 {
        0.25 * self.cell_m
    }

    fn excuses(&self, id: usize, points: &[DVec3]) -> bool {
        let holds = |pad: &DVec3, point: &DVec3| {
            (point - pad).truncate().length() <= PAD_RADIUS_M && (point.z - pad.z).abs() <= PAD_HEIGHT_M
        };
        self.pads[id].iter().flatten().any(|pad| points.iter().all(|point| holds(pad, point)))
    }
}

fn highest((size, heights): &(UVec2, Vec<f64>), first: UVec2, last: UVec2) -> f64 {
    let last = last.min(size - 1);
    let nodes = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| y * size.x + x));
    nodes.map(|node| heights[node as usize]).fold(f64::MIN, f64::max)
}
