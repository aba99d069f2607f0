//! Which way is up, and where the ground is. A show is flat; a log lies on the curved Earth.

use glam::{DMat3, DVec3};

use crate::geodesy::{EQUATORIAL_RADIUS_M, Geodetic, Height, POLAR_RADIUS_M, SiteFrame};
use crate::show::{Basis, Location, Placement, Show};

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
        let Some(survey) = survey_of(show) else { return Self::Flat };
        let (site, enu_from_show_axes) = (survey.site(), DMat3::from_quat(survey.enu_from_show_axes()));
        let shrink = DMat3::from_diagonal(DVec3::new(EQUATORIAL_RADIUS_M, EQUATORIAL_RADIUS_M, POLAR_RADIUS_M).recip());
        Self::Curved {
            axes: shrink * site.ecef_from_enu_axes() * enu_from_show_axes,
            origin: shrink * site.ecef_from_enu(DVec3::ZERO),
            origin_height_m: site.origin().height_m,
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

/// Where the positions of a log were measured on Earth.
pub(super) fn survey_of(show: &Show) -> Option<Placement> {
    let Location { lat_deg, lon_deg, height, bearing_deg, .. } = show.location.filter(|location| location.surveyed)?;
    let site = SiteFrame::new(Geodetic { lat_deg, lon_deg, height_m: height.above_ellipsoid_m(lat_deg, lon_deg, 0.0) });
    Some(Placement::new(site, bearing_deg.unwrap_or(0.0)))
}

/// The height of level ground above the show's origin; `None` where neither the log nor the user says.
pub(super) fn ground_m(show: &Show, given_m: Option<f64>) -> Option<f64> {
    match show.location.map(|location| (location.surveyed, location.height)) {
        _ if show.ground_is_unknown => given_m,
        Some((true, Height::AboveGround(m))) => Some(-m),
        _ => Some(0.0),
    }
}

/// How far under the ground a drone may seem to be: curves overshoot a little, and measured heights drift.
pub(super) fn height_tolerance_m(basis: Basis) -> f64 {
    if basis == Basis::Log { 3.0 } else { 0.1 }
}
