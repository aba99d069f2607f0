use std::sync::Arc;

use glam::{DVec2, DVec3};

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
    /// The rings in the site's frame at the site's height, each ending on its first point.
    /// Long sides get points in between, as they follow latitude and longitude rather than a straight line.
    pub fn rings_in_site(&self, site: &SiteFrame) -> Vec<Vec<DVec3>> {
        let height_m = site.origin().height_m;
        let in_site = |point: DVec2| site.enu_from_geodetic(Geodetic { lat_deg: point.y, lon_deg: point.x, height_m });
        let ring_in_site = |ring: &Vec<DVec2>| {
            let points = sides(ring).flat_map(|(from, side, steps)| {
                (0..steps).map(move |step| from + side * (f64::from(step) / f64::from(steps)))
            });
            points.chain(ring.first().copied()).map(in_site).collect()
        };
        self.rings.iter().map(ring_in_site).collect()
    }

    /// About how many points [`Zone::rings_in_site`] gives.
    pub(crate) fn outline_points(&self) -> usize {
        self.rings.iter().flat_map(|ring| sides(ring)).map(|(.., steps)| steps as usize).sum()
    }
}

/// Each side's start, the way to its end, and how many straight steps follow it closely enough.
fn sides(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2, u32)> {
    const STEP_DEG: f64 = 0.004;
    const MAX_STEPS: f64 = 64.0;
    ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(from, to)| from != to).map(|(&from, &to)| {
        let side = DVec2::new((to.x - from.x + 180.0).rem_euclid(360.0) - 180.0, to.y - from.y);
        (from, side, (side.length() / STEP_DEG).ceil().clamp(1.0, MAX_STEPS) as u32)
    })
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
