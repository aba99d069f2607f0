//! Zones on the show's map, and the signed distance to them.

use geo::{BoundingRect, Polygon};
use glam::{DVec2, DVec3};

use super::envelope::{Bounds, Obstacle};
use super::map::{Lacking, Map, Surface};
use super::outline::Outline;
use super::terrain::TERRAIN_ACCURACY_M;
use crate::geodesy::Height;
use crate::safety::Zone;
use crate::safety::doubts::GIVE_GROUND;
use crate::safety::limits::ON_LIMIT_M;
use crate::show::Doubt;

/// A drawn top that is lower above the ground only marks the outline.
const MIN_DRAWN_TOP_M: f64 = 3.0;

pub(super) const OPEN: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The heights that a prism fills: within both of these floors and ceilings.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Span {
    pub level_m: [f64; 2],
    /// Above the terrain.
    pub draped_m: [f64; 2],
}

/// A zone on the map.
pub(super) struct Part {
    pub plan: Polygon,
    /// A height that cannot be put on the map is left open.
    pub span: Span,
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
            let corner = plan.exterior().0.first().map_or(near, |corner| corner.x_y().into());
            let highest = zone.ceiling.and_then(|ceiling| map.surface(ceiling, near).ok()).unwrap_or(top);
            zone.drawn_top.is_some() && map.above_ground_m(highest, corner).is_some_and(|m| m < MIN_DRAWN_TOP_M)
        };

        let name = &zone.name;
        let mut doubt = zone.height_doubt.as_ref().map(|why| {
            let remedy = "State its heights in the file, in metres or feet, above the ground or sea level.";
            Doubt::new(format!("The heights of {name} are not certain: {why}."), remedy)
        });
        let mut span = Span { level_m: OPEN, draped_m: OPEN };
        for (end, height) in [floor, ceiling].into_iter().enumerate().filter_map(|(end, height)| Some((end, height?))) {
            match map.surface(height, near) {
                Ok(top) if end == 1 && is_traced(top) => {}
                Ok(Surface::Level(m)) => span.level_m[end] = m,
                Ok(Surface::Draped(m)) => span.draped_m[end] = m,
                Err(lacking) => {
                    let lacking = match lacking {
                        Lacking::SiteHeight => "the site's height is unknown",
                        Lacking::Ground => "the ground's height is unknown",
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
    span: Span,
    map: &'a Map<'a>,
}

impl<'a> Prism<'a> {
    pub fn new(plans: &[Polygon], span: Span, map: &'a Map) -> Self {
        Self { outline: Outline::of(plans), span, map }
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

    fn accuracy_m(&self) -> f64 {
        if self.span.draped_m == OPEN { ON_LIMIT_M } else { TERRAIN_ACCURACY_M }
    }
}
