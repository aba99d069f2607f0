use glam::DVec3;

use super::{EQUATORIAL_RADIUS_M, POLAR_RADIUS_M};

/// A half-line in Earth-centred metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EcefRay {
    /// Where it starts.
    pub origin: DVec3,
    /// A unit vector along it.
    pub direction: DVec3,
}

impl EcefRay {
    /// The point `distance_m` along the ray.
    pub fn at(self, distance_m: f64) -> DVec3 {
        self.origin + self.direction * distance_m
    }

    /// The distances between which the ray is inside the ellipsoid whose axes are `height_m` longer
    /// than WGS84's. The first is 0 if it starts inside.
    pub fn span_in_ellipsoid(self, height_m: f64) -> Option<(f64, f64)> {
        let radii = DVec3::new(EQUATORIAL_RADIUS_M, EQUATORIAL_RADIUS_M, POLAR_RADIUS_M) + height_m;
        let (origin, direction) = (self.origin / radii, self.direction / radii);
        let nearest = -origin.dot(direction) / direction.length_squared();
        let half = ((1.0 - (origin + direction * nearest).length_squared()) / direction.length_squared()).sqrt();
        (nearest + half >= 0.0).then(|| ((nearest - half).max(0.0), nearest + half))
    }

    /// Where the ray first meets, from outside, the ellipsoid raised by `height_m`.
    pub fn hit_ellipsoid(self, height_m: f64) -> Option<DVec3> {
        self.span_in_ellipsoid(height_m).filter(|span| span.0 > 0.0).map(|span| self.at(span.0))
    }
}
