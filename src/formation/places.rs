use std::sync::Arc;

use glam::DVec3;

use super::{Bounds, bounds};

/// A place and a light for every drone of a fleet, in the show's axes. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Formation {
    pub(super) positions: Arc<Vec<DVec3>>,
    pub(super) lights: Arc<Vec<[u8; 3]>>,
}

impl Formation {
    pub(super) fn new(points: impl IntoIterator<Item = (DVec3, [u8; 3])>) -> Self {
        let (positions, lights) = points.into_iter().unzip();
        Self { positions: Arc::new(positions), lights: Arc::new(lights) }
    }

    /// The places: the shape's own, then those of the drones that it has no use for.
    pub fn positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// The light at each place, in linear RGB.
    pub fn lights(&self) -> &[[u8; 3]] {
        &self.lights
    }

    pub(super) fn moved(&self, place: impl Fn(DVec3) -> DVec3) -> Self {
        Self { positions: Arc::new(self.positions.iter().copied().map(place).collect()), lights: self.lights.clone() }
    }

    pub(super) fn reordered(&self, order: &[usize]) -> Self {
        Self::new(order.iter().map(|&index| (self.positions[index], self.lights[index])))
    }

    pub(super) fn bounds(&self) -> Bounds {
        bounds(self.positions.iter().copied())
    }
}
