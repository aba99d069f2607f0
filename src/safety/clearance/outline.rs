//! The sides of some polygons, and the signed distance to them.

use geo::orient::Direction;
use geo::{Orient, Polygon};
use glam::{DVec2, DVec3, IVec2};

use super::envelope::Bounds;
use crate::safety::tree::{Node, Tree, arrange};
use crate::safety::{ZoneRole, plan_bounds};

const PER_LEAF: usize = 8;

type Side = [DVec2; 2];

/// The edge of an area, sorted so that a search looks only at the sides nearby.
pub(super) struct Outline {
    /// Decides what is made of polygons that are not sound.
    role: ZoneRole,
    /// Each with whether it is a hole's.
    sides: Vec<(Side, bool)>,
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
    pub fn of(polygons: &[Polygon], role: ZoneRole) -> Self {
        let mut sides: Vec<(Side, bool)> = Vec::new();
        for polygon in polygons.iter().map(|polygon| polygon.orient(Direction::Default)) {
            for (index, ring) in [polygon.exterior()].into_iter().chain(polygon.interiors()).enumerate() {
                let ends = ring.lines().map(|line| [line.start, line.end].map(|end| DVec2::new(end.x, end.y)));
                sides.extend(ends.map(|side| (side, index > 0)));
            }
        }
        arrange(&mut sides, PER_LEAF, &|([start, end], _)| (start + end).as_vec2().extend(0.0).to_array());
        let around = |sides: &[(Side, bool)]| plan_bounds::around(sides.iter().flat_map(|side| side.0));
        let tree = Tree::new(sides.chunks(PER_LEAF).filter_map(around).collect(), plan_bounds::union);
        Self { role, sides, tree }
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
            true if self.holds(root, centre) => [-most_m, -near.least_m],
            true => [near.least_m, most_m],
            false => [-most_m, most_m],
        }
    }

    fn sides_of(&self, leaf: Node) -> impl Iterator<Item = (Side, bool)> {
        self.sides.iter().skip(leaf.index * PER_LEAF).take(PER_LEAF).copied()
    }

    fn approach(&self, node: Node, near: &mut Nearness) {
        if node.level == 0 {
            return self.sides_of(node).for_each(|(side, _)| near.take(side));
        }
        let centre = near.centre;
        let away_squared = |&[low, high]: &[DVec2; 2]| centre.distance_squared(centre.max(low).min(high));
        for (squared, child) in self.tree.children_by(node, away_squared) {
            if squared < near.nearest.0 || near.may_tighten(squared) {
                self.approach(child, near);
            }
        }
    }

    /// By winding, so that an outline that was traced twice still holds its points.
    fn holds(&self, root: Node, point: DVec2) -> bool {
        let [outlines, holes] = self.windings(root, point).to_array();
        match self.role {
            // What any hole covers is outside.
            ZoneRole::Fence => outlines.abs() > holes.abs(),
            // Holes that overlap each other, or reach out of their polygon, are inside there.
            ZoneRole::KeepOut => outlines + holes != 0,
        }
    }

    /// How often the outlines wind round a point, and how often the holes do.
    fn windings(&self, node: Node, point: DVec2) -> IVec2 {
        let &[low, high] = self.tree.bounds(node);
        let crossing = |([start, end], is_hole): (Side, bool)| {
            let turn = match ((start.y <= point.y, end.y <= point.y), (end - start).perp_dot(point - start)) {
                ((true, false), left) if left > 0.0 => 1,
                ((false, true), left) if left < 0.0 => -1,
                _ => 0,
            };
            turn * if is_hole { IVec2::Y } else { IVec2::X }
        };
        match node.level {
            _ if point.y < low.y || point.y > high.y || point.x > high.x => IVec2::ZERO,
            0 => self.sides_of(node).map(crossing).sum(),
            _ => self.tree.children(node).map(|child| self.windings(child, point)).sum(),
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
