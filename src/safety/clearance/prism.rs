//! Zones on the show's map, and the signed distance to them.

use geo::{BoundingRect, Polygon};
use glam::{DVec2, DVec3};

use super::envelope::{Bounds, Obstacle};
use super::map::{Map, Surface, UnknownHeight};
use super::outline::Outline;
use super::terrain;
use crate::geodesy::Height;
use crate::safety::limits::ON_LIMIT_M;
use crate::safety::wording::GIVE_GROUND;
use crate::safety::{Zone, ZoneRole};
use crate::show::Doubt;

/// A drawn top that is lower above the ground only marks the outline.
const MIN_DRAWN_TOP_M: f64 = 3.0;
/// How far under the ground a receiver may put an outline that was walked.
const TRACE_ERROR_M: f64 = 10.0;

pub(super) const OPEN: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The heights that a prism fills: within both of these floors and ceilings.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct HeightSpan {
    pub level_m: [f64; 2],
    /// Above the terrain.
    pub draped_m: [f64; 2],
}

/// A zone on the map.
pub(super) struct Part {
    pub plan: Polygon,
    /// A height that cannot be put on the map is left open.
    pub span: HeightSpan,
    /// Why the span may be too wide.
    pub doubt: Option<Doubt>,
}

impl Part {
    pub fn new(zone: &Zone, map: &Map, flown: &Bounds, is_fence: bool) -> Self {
        let plan = map.plan(zone);
        let near = plan.bounding_rect().map_or(flown.centre(), |own| {
            flown.centre().max(DVec2::from(own.min().x_y())).min(DVec2::from(own.max().x_y()))
        });
        // A floor on the ground is no face that a drone could come near.
        let floor = zone.floor.filter(|floor| !matches!(floor, Height::AboveGround(m) if *m <= 0.0));
        // A ceiling of 0 says that nothing may fly there, and not that there is nothing to keep out of.
        let top = zone.ceiling.filter(|&ceiling| ceiling != Height::AboveGround(0.0));
        let ceiling = if is_fence { zone.drawn_top.or(zone.ceiling) } else { top };
        let is_traced = |top: Surface| {
            let highest = zone.ceiling.and_then(|ceiling| map.surface(ceiling, near).ok()).unwrap_or(top);
            let corners = plan.exterior().coords().step_by(plan.exterior().0.len() / 64 + 1);
            let tallest_m =
                corners.filter_map(|corner| map.above_ground_m(highest, corner.x_y().into())).reduce(f64::max);
            // A top deep underground is a mistake, which must neither open a fence nor empty a zone.
            let lowest_m = if is_fence { -TRACE_ERROR_M } else { f64::NEG_INFINITY };
            tallest_m.is_some_and(|m| (lowest_m..MIN_DRAWN_TOP_M).contains(&m))
        };

        let name = &zone.name;
        let mut doubt = zone.height_doubt.as_ref().map(|why| {
            let remedy = "State its outline and its heights plainly in the file.";
            Doubt::new(format!("The extent of {name} is not certain: {why}."), remedy)
        });
        let mut span = HeightSpan { level_m: OPEN, draped_m: OPEN };
        for (end, height) in [floor, ceiling].into_iter().enumerate().filter_map(|(end, height)| Some((end, height?))) {
            match map.surface(height, near) {
                Ok(top) if end == 1 && zone.drawn_top.is_some() && is_traced(top) => {}
                Ok(Surface::Level(m)) => span.level_m[end] = m,
                Ok(Surface::Draped(m)) => span.draped_m[end] = m,
                Err(lacking) => {
                    let lacking = match lacking {
                        UnknownHeight::Site => "the site's height is unknown",
                        UnknownHeight::Ground => "the ground's height is unknown",
                    };
                    doubt = Some(Doubt::new(format!("{name} has a limit at {height}, but {lacking}."), GIVE_GROUND));
                }
            }
        }
        Self { plan, span, doubt }
    }
}

/// An upright prism to stay out of.
pub(super) struct Prism<'a> {
    outline: Outline,
    span: HeightSpan,
    map: &'a Map<'a>,
}

impl<'a> Prism<'a> {
    pub fn new(plans: &[Polygon], span: HeightSpan, role: ZoneRole, map: &'a Map) -> Self {
        Self { outline: Outline::of(plans, role), span, map }
    }

    /// The least and greatest distance that a point of the hull of `points` can have; inside it is negative.
    pub fn distances_m(&self, points: &[DVec3]) -> [f64; 2] {
        let outside_m = |[floor_m, ceiling_m]: [f64; 2], low_m: f64, high_m: f64| {
            let least_m = (floor_m - high_m).max(low_m - ceiling_m).max(0.5 * (floor_m - ceiling_m));
            DVec2::new(least_m, (floor_m - low_m).max(high_m - ceiling_m))
        };
        let Bounds { low, high } = Bounds::around(points.iter().copied());
        let mut vertical = outside_m(self.span.level_m, low.z, high.z);
        if self.span.draped_m != OPEN {
            // Over a hole in the terrain, which is a doubt of its own, the range is empty and breaks nothing.
            let ground = self.map.terrain_under(points);
            let draped = outside_m(self.span.draped_m, low.z - ground.high_m, high.z - ground.low_m);
            vertical = DVec2::new(vertical.x.max(draped.x), vertical.y.max(draped.y));
        }
        let across = self.outline.distances_m(points);
        [0, 1].map(|end| match DVec2::new(across[end], vertical[end]) {
            apart if apart.min_element() > 0.0 => apart.length(),
            apart => apart.max_element(),
        })
    }
}

impl Obstacle for Prism<'_> {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        self.distances_m(points)[0]
    }

    fn accuracy_m(&self, clearance_m: f64) -> f64 {
        if self.span.draped_m == OPEN { ON_LIMIT_M } else { terrain::accuracy_m(clearance_m) }
    }
}
