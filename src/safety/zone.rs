use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::plan_bounds;
use crate::geodesy::{EQUATORIAL_RADIUS_M, Geodetic, Height, SiteFrame};

/// An upright prism on Earth: part of a fence, a keep-out zone or a building.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zone {
    /// What reports call it.
    pub name: String,
    /// The outline, then any holes. A point is longitude (x) and latitude (y) in degrees; a ring closes by itself.
    pub rings: Vec<Vec<DVec2>>,
    /// Where it starts; `None` is from the ground.
    pub floor: Option<Height>,
    /// Where it ends; `None` is without end.
    pub ceiling: Option<Height>,
    /// Where the top is only that of a drawn shape: its lowest corner. A fence ends there, and a keep-out zone at
    /// `ceiling`. Either counts as no top if it lies on the ground, as a traced outline does.
    pub drawn_top: Option<Height>,
    /// Why its heights are not certain, as a clause. `floor` and `ceiling` are then the widest that they may be,
    /// and a check that depends on them cannot tell.
    pub height_doubt: Option<String>,
    /// The name of the file that it came from.
    pub file: Arc<str>,
    /// What it is for, where its file says so.
    pub stated_role: Option<ZoneRole>,
}

/// What a zone is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZoneRole {
    /// Drones stay inside it.
    Fence,
    /// Drones stay out of it.
    KeepOut,
}

impl Zone {
    /// The [`Zone::rings`] of a polygon in longitude and latitude.
    pub(crate) fn rings_of(polygon: &geo::Polygon) -> Vec<Vec<DVec2>> {
        let ring = |ring: &geo::LineString| ring.coords().map(|corner| DVec2::new(corner.x, corner.y)).collect();
        [polygon.exterior()].into_iter().chain(polygon.interiors()).map(ring).collect()
    }

    /// The rings in the site's frame at the site's height, each ending on its first point.
    /// Long sides get points in between, as they follow latitude and longitude rather than a straight line.
    pub fn rings_in_enu(&self, site: &SiteFrame) -> Vec<Vec<DVec3>> {
        let Geodetic { lat_deg, lon_deg, height_m } = site.origin();
        let centre = DVec2::new(lon_deg, lat_deg);
        let in_enu = |point: DVec2| site.enu_from_geodetic(Geodetic { lat_deg: point.y, lon_deg: point.x, height_m });
        let ring_in_enu = |ring: &Vec<DVec2>| {
            let mut points = Vec::new();
            for (from, side, steps) in sides(ring) {
                let step = side / f64::from(steps);
                (0..steps).for_each(|done| follow(from + step * f64::from(done), step, centre, &mut points));
            }
            points.extend(points.first().copied());
            // A ring round the far side of the Earth would turn inside out on the site's map.
            if is_worldwide(ring) {
                let (low, high) = (DVec2::new(lon_deg - 90.0, -89.0), DVec2::new(lon_deg + 90.0, 89.0));
                points.iter_mut().for_each(|point| *point = point.clamp(low, high));
            }
            points.into_iter().map(in_enu).collect()
        };
        self.rings.iter().map(ring_in_enu).collect()
    }

    /// About how many points [`Zone::rings_in_enu`] gives.
    pub(crate) fn outline_points(&self) -> usize {
        self.rings.iter().flat_map(|ring| sides(ring)).map(|(.., steps)| steps as usize).sum()
    }
}

/// A straight step of this length strays under a centimetre from a parallel.
const STEP_DEG: f64 = 0.004;

/// Whether a ring is a mask over much of the world, whose sides do not take the short way round.
fn is_worldwide(ring: &[DVec2]) -> bool {
    let extent = plan_bounds::around(ring.iter().copied());
    let spans_all_longitudes = ring.windows(2).any(|side| (side[1].x - side[0].x).abs() >= 360.0);
    spans_all_longitudes || extent.is_some_and(|[low, high]| high.y - low.y > 90.0)
}

/// Each side's start, the way to its end, and how many straight steps follow it closely enough from afar.
fn sides(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2, u32)> {
    const MAX_STEPS: f64 = 64.0;
    let wraps = !is_worldwide(ring);
    ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(from, to)| from != to).map(move |(&from, &to)| {
        let side = if wraps { short_way(to - from) } else { to - from };
        (from, side, (side.length() / STEP_DEG).ceil().clamp(1.0, MAX_STEPS) as u32)
    })
}

fn short_way(way_deg: DVec2) -> DVec2 {
    way_deg.with_x((way_deg.x + 180.0).rem_euclid(360.0) - 180.0)
}

/// Adds the start of a step, and more points along it the nearer it passes to `centre`.
fn follow(from: DVec2, step: DVec2, centre: DVec2, points: &mut Vec<DVec2>) {
    let (half, middle) = (0.5 * step, from + 0.5 * step);
    if step.length() <= STEP_DEG.max(0.25 * short_way(middle - centre).length()) * 1.001 {
        return points.push(from);
    }
    follow(from, half, centre, points);
    follow(middle, half, centre, points);
}

/// Unrolls a point at the site's height onto a map that keeps its distance and direction from the site, so that
/// the far side of the Earth does not fold back onto the show.
pub(super) fn on_map(point: DVec3) -> DVec2 {
    let (direction, out_m) = point.truncate().normalize_and_length();
    direction * out_m.atan2(EQUATORIAL_RADIUS_M + point.z) * EQUATORIAL_RADIUS_M
}

/// The inverse of [`on_map`].
pub(super) fn off_map(point: DVec2) -> DVec3 {
    let (direction, along_m) = point.normalize_and_length();
    let (sin, cos) = (along_m / EQUATORIAL_RADIUS_M).sin_cos();
    (direction * sin).extend(cos - 1.0) * EQUATORIAL_RADIUS_M
}
