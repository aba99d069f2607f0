//! Zones that together are the space to stay in.

use geo::algorithm::buffer::{BufferStyle, LineJoin};
use geo::{BooleanOps, BoundingRect, Buffer, MultiPolygon, unary_union};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::envelope::Obstacle;
use super::map::Map;
use super::prism::{HeightSpan, OPEN, Part, Prism};
use crate::safety::limits::ON_LIMIT_M;
use crate::safety::tree::{Node, Tree, arrange};
use crate::safety::{ZoneRole, plan_bounds};

/// Parts that are no farther apart than this touch: degrees to six places are about so coarse.
const SEAM_M: f64 = 0.1;
/// Parts are joined at no more than this many different floor and ceiling heights.
const MAX_HEIGHTS: usize = 12;

/// Prisms that all lie within the fence, so that a drone is at least as deep in it as in any of them.
pub(super) struct Fence<'a> {
    prisms: Vec<Prism<'a>>,
    /// The low and high corners around their plans.
    tree: Tree<[DVec2; 2]>,
    /// One whose heights follow the terrain, if any does.
    draped: Option<usize>,
}

impl<'a> Fence<'a> {
    /// The parts, and prisms that reach across their seams, so that a seam is no edge.
    pub fn of(parts: &[Part], map: &'a Map) -> Self {
        let own = parts.iter().map(|part| (MultiPolygon(vec![part.plan.clone()]), part.span));
        let all = own.chain(if parts.len() > 1 { joined(parts) } else { Vec::new() });
        let with_bounds = |(plans, span): (MultiPolygon, HeightSpan)| {
            let bounds = plans.bounding_rect()?;
            Some(([bounds.min(), bounds.max()].map(|corner| DVec2::from(corner.x_y())), plans, span))
        };
        let mut all: Vec<_> = all.filter_map(with_bounds).collect();
        arrange(&mut all, 1, &|([low, high], ..)| (low + high).as_vec2().extend(0.0).to_array());
        let prisms = all.par_iter().map(|(_, plans, span)| Prism::new(&plans.0, *span, ZoneRole::Fence, map));
        Self {
            tree: Tree::new(all.iter().map(|prism| prism.0).collect(), plan_bounds::union),
            draped: all.iter().position(|(.., span)| span.draped_m != OPEN),
            prisms: prisms.collect(),
        }
    }

    /// Raises `best_m` to the greatest clearance that a prism under `node` gives.
    fn deepen(&self, node: Node, points: &[DVec3], best_m: &mut f64) {
        if node.level == 0 {
            return *best_m = best_m.max(-self.prisms[node.index].distances_m(points)[1]);
        }
        // No prism holds a point deeper than its box does.
        let point = points[0].truncate();
        let outside_m = |&[low, high]: &[DVec2; 2]| (low - point).max(point - high).max_element();
        for (outside_m, child) in self.tree.children_by(node, outside_m) {
            if -outside_m > *best_m {
                self.deepen(child, points, best_m);
            }
        }
    }
}

fn joined(parts: &[Part]) -> Vec<(MultiPolygon, HeightSpan)> {
    // Growing and shrinking again closes the slivers that rounding leaves, and keeps corners sharp.
    let by = |distance_m| BufferStyle::new(distance_m).line_join(LineJoin::Miter(0.1));
    let grown: Vec<_> = parts.par_iter().map(|part| part.plan.buffer_with_style(by(0.5 * SEAM_M))).collect();

    // A level height cannot be compared with one that follows the terrain, so each sort is joined by itself.
    let spans = || parts.iter().map(|part| part.span).zip(&grown);
    let level: Vec<_> = spans().filter(|(span, _)| span.draped_m == OPEN).map(|(s, plan)| (s.level_m, plan)).collect();
    let draped: Vec<_> = spans().filter(|(span, _)| span.level_m == OPEN).map(|(s, plan)| (s.draped_m, plan)).collect();
    let mut joined: Vec<_> =
        layers(&level).map(|(plans, level_m)| (plans, HeightSpan { level_m, draped_m: OPEN })).collect();
    if draped.iter().any(|part| part.0 != OPEN) {
        joined.extend(layers(&draped).map(|(plans, draped_m)| (plans, HeightSpan { level_m: OPEN, draped_m })));
    }
    joined.into_par_iter().map(|(plans, span)| (plans.buffer_with_style(by(-0.5 * SEAM_M)), span)).collect()
}

/// For each floor and each ceiling above it, the area that the parts fill all the way between the two.
fn layers(parts: &[([f64; 2], &MultiPolygon)]) -> impl Iterator<Item = (MultiPolygon, [f64; 2])> + use<> {
    let mut heights_m: Vec<_> = parts.iter().flat_map(|part| part.0).collect();
    heights_m.sort_by(f64::total_cmp);
    heights_m.dedup_by(|next, kept| next == kept || *next - *kept <= SEAM_M);
    if let last @ MAX_HEIGHTS.. = heights_m.len().saturating_sub(1) {
        let inner = (0..MAX_HEIGHTS - 2).map(|index| 1 + index * (last - 2) / (MAX_HEIGHTS - 3));
        heights_m = [0].into_iter().chain(inner).chain([last]).map(|index| heights_m[index]).collect();
    }
    let fills = |[floor_m, ceiling_m]: [f64; 2], slab: usize| {
        heights_m.get(slab..slab + 2).is_some_and(|slab_m| floor_m <= slab_m[0] + SEAM_M && ceiling_m >= slab_m[1])
    };
    // Where no part starts or ends, a layer would lie inside a taller one.
    let has_floor = |slab: usize| slab == 0 || parts.iter().any(|part| fills(part.0, slab) && !fills(part.0, slab - 1));
    let has_ceiling = |slab: usize| parts.iter().any(|part| fills(part.0, slab) && !fills(part.0, slab + 1));
    let area_of = |slab| unary_union(parts.iter().filter(|part| fills(part.0, slab)).map(|part| part.1));
    let areas: Vec<_> = (0..heights_m.len().saturating_sub(1)).into_par_iter().map(area_of).collect();

    let mut layers = Vec::new();
    for first in (0..areas.len()).filter(|&slab| has_floor(slab)) {
        let (mut area, mut has_grown) = (areas[first].clone(), false);
        for last in first..areas.len() {
            // Until another part starts, each slab lies within the one below it.
            has_grown |= last > first && has_floor(last);
            area = if has_grown { area.intersection(&areas[last]) } else { areas[last].clone() };
            if has_ceiling(last) && !area.0.is_empty() {
                layers.push((area.clone(), [heights_m[first], heights_m[last + 1]]));
            }
        }
    }
    layers.into_iter()
}

impl Obstacle for Fence<'_> {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        let mut best_m = -super::FAR_M;
        if let Some(root) = self.tree.root() {
            self.deepen(root, points, &mut best_m);
        }
        best_m
    }

    fn accuracy_m(&self, clearance_m: f64) -> f64 {
        self.draped.map_or(ON_LIMIT_M, |index| self.prisms[index].accuracy_m(clearance_m))
    }
}
