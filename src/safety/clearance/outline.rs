//! The sides of some polygons, and the signed distance to them.

use geo::orient::Direction;
use geo::{LineString, Orient, Polygon};
use glam::{DVec2, DVec3};

use super::envelope::Bounds;
use crate::safety::tree::{Node, Tree, arrange};

const PER_LEAF: usize = 8;

type Side = [DVec2; 2];

/// The edge of an area, sorted so that a search looks only at the sides nearby.
pub(super) struct Outline {
    sides: Vec<Side>,
    /// The low and high corners around the sides.
    tree: Tree<[DVec2; 2]>,
}

/// What is known so far of the distance from some points to the sides.
struct Nearness<'a> {
    points: &'a [DVec3],
    centre: DVec2,
    radius_m: f64,
    /// No point of their hull is nearer to any side.
    least_m: f64,
    /// The side that is nearest to the centre, and its squared distance.
    nearest: (f64, Side),
}

impl Outline {
    /// The polygons must not overlap.
    pub fn of(polygons: &[Polygon]) -> Self {
        let mut sides: Vec<Side> = Vec::new();
        for polygon in polygons.iter().map(|polygon| polygon.orient(Direction::Default)) {
            let lines = [polygon.exterior()].into_iter().chain(polygon.interiors()).flat_map(LineString::lines);
            sides.extend(lines.map(|line| [line.start, line.end].map(|end| DVec2::new(end.x, end.y))));
        }
        arrange(&mut sides, PER_LEAF, &|[start, end]| (start + end).as_vec2().extend(0.0).to_array());
        let union = |a: [DVec2; 2], b: [DVec2; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let around = |sides: &[Side]| sides.iter().map(|&[a, b]| [a.min(b), a.max(b)]).reduce(union);
        Self { tree: Tree::new(sides.chunks(PER_LEAF).filter_map(around).collect(), union), sides }
    }

    /// The least and greatest distance in plan that a point of the hull of `points` can have; inside it is negative.
    pub fn distances_m(&self, points: &[DVec3]) -> [f64; 2] {
        let Some(root) = self.tree.root() else { return [super::FAR_M; 2] };
        let bounds = Bounds::around(points.iter().copied());
        let (centre, radius_m) = (bounds.centre(), 0.5 * (bounds.high - bounds.low).truncate().length());
        let mut near =
            Nearness { points, centre, radius_m, least_m: f64::INFINITY, nearest: (f64::INFINITY, [centre; 2]) };
        self.approach(root, &mut near);
        let to_nearest_m = |point: &DVec3| nearest_on(near.nearest.1, point.truncate()).distance(point.truncate());
        let most_m = points.iter().map(to_nearest_m).fold(0.0, f64::max);
        match near.least_m > 0.0 {
            true if self.winding(root, centre) != 0 => [-most_m, -near.least_m],
            true => [near.least_m, most_m],
            false => [-most_m, most_m],
        }
    }

    fn sides_of(&self, leaf: Node) -> impl Iterator<Item = Side> {
        self.sides.iter().skip(leaf.index * PER_LEAF).take(PER_LEAF).copied()
    }

    fn approach(&self, node: Node, near: &mut Nearness) {
        if node.level == 0 {
            return self.sides_of(node).for_each(|side| near.take(side));
        }
        let centre = near.centre;
        let away_squared = |&[low, high]: &[DVec2; 2]| centre.distance_squared(centre.max(low).min(high));
        for (squared, child) in self.tree.children_by(node, away_squared) {
            if squared < near.nearest.0 || near.may_tighten(squared) {
                self.approach(child, near);
            }
        }
    }

    /// How often the sides wind round a point. An outline that was traced twice still holds it.
    fn winding(&self, node: Node, point: DVec2) -> i32 {
        let &[low, high] = self.tree.bounds(node);
        let crossing = |[start, end]: Side| match (
            (start.y <= point.y, end.y <= point.y),
            (end - start).perp_dot(point - start),
        ) {
            ((true, false), left) if left > 0.0 => 1,
            ((false, true), left) if left < 0.0 => -1,
            _ => 0,
        };
        match node.level {
            _ if point.y < low.y || point.y > high.y || point.x > high.x => 0,
            0 => self.sides_of(node).map(crossing).sum(),
            _ => self.tree.children(node).map(|child| self.winding(child, point)).sum(),
        }
    }
}

impl Nearness<'_> {
    /// Whether a side at this squared distance from the centre could lower `least_m`.
    fn may_tighten(&self, squared: f64) -> bool {
        self.least_m > 0.0 && squared < (self.least_m + self.radius_m).powi(2)
    }

    fn take(&mut self, side: Side) {
        let foot = nearest_on(side, self.centre);
        let squared = foot.distance_squared(self.centre);
        if squared < self.nearest.0 {
            self.nearest = (squared, side);
        }
        if self.may_tighten(squared) {
            // The whole side lies behind the line through its foot that is square to the centre.
            let away = (self.centre - foot).normalize_or_zero();
            self.least_m =
                self.points.iter().map(|point| away.dot(point.truncate() - foot)).fold(self.least_m, f64::min);
        }
    }
}

pub(in crate::safety) fn nearest_on([start, end]: Side, point: DVec2) -> DVec2 {
    let side = end - start;
    start + side * ((point - start).dot(side) / side.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}
