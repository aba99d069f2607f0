use glam::{DMat3, DVec3};

use super::Geodetic;

/// The east-north-up frame of a site: metres on the plane that touches the ellipsoid there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SiteFrame {
    origin: Geodetic,
    origin_in_ecef: DVec3,
    ecef_from_enu_axes: DMat3,
}

impl SiteFrame {
    /// The frame whose zero is `origin`.
    pub fn new(origin: Geodetic) -> Self {
        Self { origin, origin_in_ecef: origin.to_ecef(), ecef_from_enu_axes: origin.ecef_from_enu_axes() }
    }

    /// Where the frame's zero is.
    pub fn origin(&self) -> Geodetic {
        self.origin
    }

    /// Turns directions of this frame into Earth-centred ones.
    pub fn ecef_from_enu_axes(&self) -> DMat3 {
        self.ecef_from_enu_axes
    }

    /// A point of this frame in Earth-centred metres.
    pub fn ecef_from_enu(&self, enu: DVec3) -> DVec3 {
        self.origin_in_ecef + self.ecef_from_enu_axes * enu
    }

    /// An Earth-centred point in this frame.
    #[inline]
    pub fn enu_from_ecef(&self, ecef: DVec3) -> DVec3 {
        self.ecef_from_enu_axes.transpose() * (ecef - self.origin_in_ecef)
    }

    /// A place in this frame.
    pub fn enu_from_geodetic(&self, place: Geodetic) -> DVec3 {
        self.enu_from_ecef(place.to_ecef())
    }

    /// The place of a point of this frame; `None` near Earth's centre.
    pub fn geodetic_from_enu(&self, enu: DVec3) -> Option<Geodetic> {
        Geodetic::from_ecef(self.ecef_from_enu(enu))
    }

    /// East, north and up at a point of this frame, as columns. They turn by a degree every 111 km.
    pub fn local_axes_at(&self, enu: DVec3) -> DMat3 {
        self.geodetic_from_enu(enu)
            .map_or(DMat3::IDENTITY, |place| self.ecef_from_enu_axes.transpose() * place.ecef_from_enu_axes())
    }
}
