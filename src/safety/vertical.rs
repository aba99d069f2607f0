//! Which way is up, and where the ground is. A show is flat; a log lies on the curved Earth.

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::geodesy::{EQUATORIAL_RADIUS_M, Geodetic, Height, POLAR_RADIUS_M, SiteFrame};
use crate::show::{Path, Placement, Show};

/// The surface that heights are measured from: the plane or the ellipsoid through the show's origin.
#[derive(Clone, Copy, Debug)]
pub(super) enum Level {
    Flat,
    /// The show's axes, mapped to a space in which the ellipsoid is the unit sphere.
    Curved {
        axes: DMat3,
        origin: DVec3,
        origin_height_m: f64,
    },
}

impl Level {
    pub fn of(show: &Show) -> Self {
        let Some(location) = show.location.filter(|location| location.surveyed) else { return Self::Flat };
        let (lat_deg, lon_deg) = (location.lat_deg, location.lon_deg);
        let height_m = location.height.above_ellipsoid_m(lat_deg, lon_deg, 0.0);
        let site = SiteFrame::new(Geodetic { lat_deg, lon_deg, height_m });
        let site_from_show =
            DMat3::from_quat(Placement::new(site, location.bearing_deg.unwrap_or(0.0)).site_from_show());
        let shrink = DMat3::from_diagonal(DVec3::new(EQUATORIAL_RADIUS_M, EQUATORIAL_RADIUS_M, POLAR_RADIUS_M).recip());
        Self::Curved {
            axes: shrink * site.ecef_from_enu_axes() * site_from_show,
            origin: shrink * site.ecef_from_enu(DVec3::ZERO),
            origin_height_m: height_m,
        }
    }

    /// A point's height, and its up. One step along the gradient is right to a millimetre 10 km up, and is
    /// ten times as fast as finding the latitude.
    #[inline]
    pub fn height_and_up(&self, point: DVec3) -> (f64, DVec3) {
        let Self::Curved { axes, origin, origin_height_m } = *self else { return (point.z, DVec3::Z) };
        let (direction, radius) = (axes * point + origin).normalize_and_length();
        let (up, slope) = (axes.transpose() * direction).normalize_and_length();
        ((radius - 1.0) / slope - origin_height_m, up)
    }

    #[inline]
    pub fn height_m(&self, point: DVec3) -> f64 {
        self.height_and_up(point).0
    }
}

/// Heights above the ground, for each drone.
pub(super) struct Vertical {
    pub level: Level,
    nav_altitude_m: f64,
    /// For a log: the height at which each vehicle was seen to take off or land, or else the log's own ground.
    grounds_m: Option<Vec<Option<f64>>>,
}

impl Vertical {
    pub fn of(show: &Show, nav_altitude_m: f64) -> Self {
        let level = Level::of(show);
        let stated_ground_m = show.limits.min_nav_altitude_m.is_none_or(|m| m >= 0.0).then_some(0.0);
        let grounds_m = show.location.filter(|location| location.surveyed).map(|location| {
            let ground = |path| match location.height {
                Height::AboveGround(m) => Some(-m),
                _ => seen_ground_m(path, &level, nav_altitude_m).or(stated_ground_m),
            };
            show.tracks.par_iter().map(|track| ground(&track.path)).collect()
        });
        Self { level, nav_altitude_m, grounds_m }
    }

    /// The height from which a drone's altitude counts.
    pub fn ground_m(&self, id: usize) -> f64 {
        self.grounds_m.as_ref().and_then(|grounds| grounds[id]).unwrap_or(0.0)
    }

    /// The height from which a drone is airborne. One whose ground is unknown always is.
    pub fn airborne_from_m(&self, id: usize) -> f64 {
        const ROUNDING_M: f64 = 1e-4;
        let ground_m = self.grounds_m.as_ref().map_or(Some(0.0), |grounds| grounds[id]);
        ground_m.map_or(f64::NEG_INFINITY, |ground_m| ground_m + self.nav_altitude_m - ROUNDING_M)
    }

    /// How many vehicles of a log have no known ground; `None` for a show.
    pub fn unknown_grounds(&self) -> Option<usize> {
        self.grounds_m.as_ref().map(|grounds| grounds.iter().filter(|ground| ground.is_none()).count())
    }
}

/// A vehicle was on the ground if its log starts or ends standing at its lowest, and it also flew higher.
fn seen_ground_m(path: &Path, level: &Level, nav_altitude_m: f64) -> Option<f64> {
    const STANDING_M_PER_S: f64 = 0.5;
    let heights = path.hull().map(|point| level.height_m(point));
    let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), m| (low.min(m), high.max(m)));
    [(path.start_s(), 1.0), (path.end_s(), -1.0)].into_iter().find_map(|(time_s, second)| {
        let point = path.position_at(time_s)?;
        let (height_m, up) = level.height_and_up(point);
        let stands = (path.position_at(time_s + second)? - point).reject_from(up).length() < STANDING_M_PER_S;
        (stands && height_m < low + nav_altitude_m && high > height_m + nav_altitude_m).then_some(height_m)
    })
}
