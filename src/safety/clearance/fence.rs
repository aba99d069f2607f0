//! Zones that together are the space to stay in.

use geo::algorithm::buffer::{BufferStyle, LineJoin};
use geo::{Buffer, CoordsIter, unary_union};
use glam::DVec3;

use super::envelope::Obstacle;
use super::prism::Prism;

/// Parts that are no farther apart than this touch: degrees to six places are about so coarse.
const SEAM_M: f64 = 0.1;
/// The parts of a fence with more corners are not joined, as the work can grow with the square of their number.
const MAX_JOINED_CORNERS: usize = 5000;
/// Parts are joined over at most this many different ranges of height.
const MAX_JOINED_RANGES: usize = 32;

/// Prisms that all lie within the fence, so that a drone is at least as deep in it as in any of them.
pub(super) struct Fence(Vec<Prism>);

impl Fence {
    /// Adds prisms that reach across the seams between `parts`.
    pub fn of(mut parts: Vec<Prism>) -> Self {
        parts.dedup_by(|layer, stack| {
            let gap_m = (layer.floor_m - stack.ceiling_m).max(stack.floor_m - layer.ceiling_m);
            let is_stacked = gap_m <= SEAM_M && layer.plan == stack.plan;
            if is_stacked {
                (stack.floor_m, stack.ceiling_m) =
                    (stack.floor_m.min(layer.floor_m), stack.ceiling_m.max(layer.ceiling_m));
            }
            is_stacked
        });
        if parts.len() > 1 && parts.iter().map(|part| part.plan.coords_count()).sum::<usize>() <= MAX_JOINED_CORNERS {
            parts.extend(joined(&parts));
        }
        Self(parts)
    }
}

/// For each range of height that two parts share, the plans of all the parts that fill it, as one.
fn joined(parts: &[Prism]) -> Vec<Prism> {
    let mut ranges = Vec::new();
    for (a, b) in parts.iter().enumerate().flat_map(|(index, a)| parts[..index].iter().map(move |b| (a, b))) {
        let range = (a.floor_m.max(b.floor_m), a.ceiling_m.min(b.ceiling_m));
        if range.0 < range.1 && ranges.len() < MAX_JOINED_RANGES && !ranges.contains(&range) {
            ranges.push(range);
        }
    }
    // Growing and shrinking again closes the slivers that rounding leaves, and keeps corners sharp.
    let by = |distance_m| BufferStyle::new(distance_m).line_join(LineJoin::Miter(0.1));
    let grown: Vec<_> = parts.iter().map(|part| part.plan.buffer_with_style(by(0.5 * SEAM_M))).collect();
    let prisms_of = |(floor_m, ceiling_m): (f64, f64)| {
        let filling =
            parts.iter().zip(&grown).filter(|(part, _)| part.floor_m <= floor_m && part.ceiling_m >= ceiling_m);
        let plans = unary_union(filling.map(|(_, plan)| plan)).buffer_with_style(by(-0.5 * SEAM_M));
        plans.into_iter().map(move |plan| Prism { plan, floor_m, ceiling_m })
    };
    ranges.into_iter().flat_map(prisms_of).collect()
}

impl Obstacle for Fence {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        self.0.iter().map(|part| -part.distances_m(points)[1]).fold(f64::MIN, f64::max)
    }
}
