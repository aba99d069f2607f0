//! Zones on the show's map, and the signed distance to them.

use geo::{Contains, Coord, LineString, Polygon};
use glam::{DVec2, DVec3};

use super::Map;
use super::envelope::{Bounds, Obstacle};
use crate::geodesy::Height;
use crate::safety::Zone;
use crate::safety::zone::on_map;

/// A zone to stay out of.
pub(super) struct Prism {
    pub plan: Polygon,
    pub floor_m: f64,
    pub ceiling_m: f64,
}

impl Prism {
    /// Where heights count from uneven ground, a fence takes the tightest reading and any other zone the widest.
    pub fn new(zone: &Zone, map: &Map, flown: &Bounds, is_fence: bool) -> Self {
        let on_show_map = |enu| Coord::from(on_map(map.placement.show_from_enu(enu)).to_array());
        let rings = zone.rings_in_site(map.placement.site());
        let mut rings = rings.into_iter().map(|ring| ring.into_iter().map(on_show_map).collect::<LineString>());
        let plan = Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect());

        let own = Bounds::around(plan.exterior().coords().map(|corner| DVec3::new(corner.x, corner.y, 0.0)));
        let within_own = |point: DVec3| point.max(own.low).min(own.high);
        let near = Bounds { low: within_own(flown.low), high: within_own(flown.high) };
        let steps = if near.low.distance(near.high) > 50.0 { 8 } else { 1 };
        let on_map_m = |height: Height, is_highest: bool| {
            let shares = (0..=steps).flat_map(|x| (0..=steps).map(move |y| DVec2::new(x.into(), y.into())));
            let heights = shares.map(|shares| map.height_m(height, near.at(shares / f64::from(steps))));
            heights.reduce(if is_highest { f64::max } else { f64::min }).unwrap_or(0.0)
        };
        // A floor on the ground is no face that a drone could come near.
        let floor = zone.floor.filter(|floor| !matches!(floor, Height::AboveGround(m) if *m <= 0.0));
        Self {
            floor_m: floor.map_or(f64::NEG_INFINITY, |floor| on_map_m(floor, is_fence)),
            ceiling_m: zone.ceiling.map_or(f64::INFINITY, |ceiling| on_map_m(ceiling, !is_fence)),
            plan,
        }
    }

    /// The least and greatest distance that a point of the hull of `points` can have; inside it is negative.
    pub fn distances_m(&self, points: &[DVec3]) -> [f64; 2] {
        let bounds = Bounds::around(points.iter().copied());
        let (low, high, centre) = (bounds.low.z, bounds.high.z, bounds.at(DVec2::splat(0.5)));
        let half_height_m = 0.5 * (self.ceiling_m - self.floor_m);
        let vertical = [
            (self.floor_m - high).max(low - self.ceiling_m).max(-half_height_m),
            (self.floor_m - low).max(high - self.ceiling_m),
        ];

        let plan = || points.iter().map(|point| point.truncate());
        let radius_m = 0.5 * (bounds.high - bounds.low).truncate().length();
        let (mut least_m, mut nearest) = (f64::INFINITY, (f64::INFINITY, [centre; 2]));
        for side in [self.plan.exterior()].into_iter().chain(self.plan.interiors()).flat_map(LineString::lines) {
            let side = [side.start, side.end].map(|end| DVec2::new(end.x, end.y));
            let foot = nearest_on(side, centre);
            let squared = foot.distance_squared(centre);
            if squared < nearest.0 {
                nearest = (squared, side);
            }
            if least_m > 0.0 && squared < (least_m + radius_m).powi(2) {
                // The whole side lies behind the line through its foot that is square to the centre.
                let away = (centre - foot).normalize_or_zero();
                least_m = plan().map(|point| away.dot(point - foot)).fold(least_m, f64::min);
            }
        }
        let most_m = plan().map(|point| nearest_on(nearest.1, point).distance(point)).fold(0.0, f64::max);
        let across = match least_m > 0.0 {
            true if self.plan.contains(&Coord::from(centre.to_array())) => [-most_m, -least_m],
            true => [least_m, most_m],
            false => [-most_m, most_m],
        };
        [0, 1].map(|end| match DVec2::new(across[end], vertical[end]) {
            apart if apart.min_element() > 0.0 => apart.length(),
            apart => apart.max_element(),
        })
    }
}

impl Obstacle for Prism {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        self.distances_m(points)[0]
    }
}

fn nearest_on([start, end]: [DVec2; 2], point: DVec2) -> DVec2 {
    let side = end - start;
    start + side * ((point - start).dot(side) / side.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}
