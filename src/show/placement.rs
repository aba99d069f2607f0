use glam::{DQuat, DVec3};

use crate::geodesy::{Height, SiteFrame};

/// The place on Earth that a file gives for its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    /// Degrees north.
    pub lat_deg: f64,
    /// Degrees east.
    pub lon_deg: f64,
    /// The origin's height.
    pub height: Height,
    /// The compass bearing of the show's +X axis, unless the file does not say.
    pub bearing_deg: Option<f64>,
    /// True where positions were measured on Earth, so that moving or turning them would falsify them.
    pub surveyed: bool,
}

/// Where a show's axes stand on Earth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    site: SiteFrame,
    bearing_deg: f64,
    enu_from_show_axes: DQuat,
    show_origin_in_enu: DVec3,
}

impl Placement {
    /// Puts the show's origin at the site, with +X towards `bearing_deg` clockwise from north.
    pub fn new(site: SiteFrame, bearing_deg: f64) -> Self {
        let enu_from_show_axes = DQuat::from_rotation_z((90.0 - bearing_deg).to_radians());
        Self { site, bearing_deg, enu_from_show_axes, show_origin_in_enu: DVec3::ZERO }
    }

    /// The same show at the same place on Earth, in the frame of another site.
    /// This is how a [surveyed](Location::surveyed) show follows the user's choice of site.
    pub fn seen_from(&self, site: SiteFrame) -> Self {
        let new_from_old = site.ecef_from_enu_axes().transpose() * self.site.ecef_from_enu_axes();
        Self {
            site,
            bearing_deg: self.bearing_deg,
            enu_from_show_axes: DQuat::from_mat3(&new_from_old) * self.enu_from_show_axes,
            show_origin_in_enu: site.enu_from_ecef(self.site.ecef_from_enu(self.show_origin_in_enu)),
        }
    }

    /// Where the show's origin is, which for a surveyed show need not be the site.
    pub fn location(&self) -> Location {
        let origin = self.site.geodetic_from_enu(self.show_origin_in_enu).unwrap_or(self.site.origin());
        let (height, bearing_deg) = (Height::AboveEllipsoid(origin.height_m), Some(self.bearing_deg));
        Location { lat_deg: origin.lat_deg, lon_deg: origin.lon_deg, height, bearing_deg, surveyed: false }
    }

    /// The site's frame.
    pub fn site(&self) -> &SiteFrame {
        &self.site
    }

    /// The compass bearing of the show's +X axis, at the show's origin.
    pub fn bearing_deg(&self) -> f64 {
        self.bearing_deg
    }

    /// Turns the show's axes into east, north and up.
    pub fn enu_from_show_axes(&self) -> DQuat {
        self.enu_from_show_axes
    }

    /// A point of the show in the site's frame. For a direction, use [`Placement::enu_from_show_axes`].
    pub fn enu_from_show(&self, point: DVec3) -> DVec3 {
        self.enu_from_show_axes * point + self.show_origin_in_enu
    }

    /// A point of the site's frame in the show's axes.
    pub fn show_from_enu(&self, enu: DVec3) -> DVec3 {
        self.enu_from_show_axes.inverse() * (enu - self.show_origin_in_enu)
    }
}
