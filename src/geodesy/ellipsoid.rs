use glam::{DMat3, DVec3};

/// WGS84's semi-major axis.
pub const EQUATORIAL_RADIUS_M: f64 = 6_378_137.0;
/// WGS84's semi-minor axis.
pub const POLAR_RADIUS_M: f64 = EQUATORIAL_RADIUS_M * (1.0 - FLATTENING);

const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// Why numbers do not name a place.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GeodesyError {
    /// The latitude is past a pole, or not a number.
    #[error("latitude {0} is outside -90 to 90 degrees")]
    Latitude(f64),
    /// The longitude is out of range, or not a number.
    #[error("longitude {0} is outside -180 to 360 degrees")]
    Longitude(f64),
    /// The height is out of range, or not a number.
    #[error("height {0} m is outside -20 km to 100,000 km")]
    Height(f64),
}

/// A place as latitude, longitude and height above the ellipsoid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Geodetic {
    /// Degrees north of the equator.
    pub lat_deg: f64,
    /// Degrees east of Greenwich.
    pub lon_deg: f64,
    /// Metres above the WGS84 ellipsoid, which is not sea level: see [`super::Height`].
    pub height_m: f64,
}

impl Geodetic {
    /// Checks numbers that come from a user. Longitudes past 180 count on eastwards.
    #[inline]
    pub fn new(lat_deg: f64, lon_deg: f64, height_m: f64) -> Result<Self, GeodesyError> {
        if !(-90.0..=90.0).contains(&lat_deg) {
            Err(GeodesyError::Latitude(lat_deg))
        } else if !(-180.0..=360.0).contains(&lon_deg) {
            Err(GeodesyError::Longitude(lon_deg))
        } else if !(-2e4..=1e8).contains(&height_m) {
            Err(GeodesyError::Height(height_m))
        } else {
            let lon_deg = if lon_deg > 180.0 { lon_deg - 360.0 } else { lon_deg };
            Ok(Self { lat_deg, lon_deg, height_m })
        }
    }

    /// The same place in Earth-centred, Earth-fixed metres.
    #[inline(always)]
    pub fn to_ecef(self) -> DVec3 {
        let (sin_lat, cos_lat) = sin_cos(self.lat_deg);
        let (sin_lon, cos_lon) = sin_cos(self.lon_deg);
        let normal_m = prime_vertical_radius_m(sin_lat);
        let from_axis = (normal_m + self.height_m) * cos_lat;
        let z = (normal_m * (1.0 - ECCENTRICITY_SQUARED) + self.height_m) * sin_lat;
        DVec3::new(from_axis * cos_lon, from_axis * sin_lon, z)
    }

    /// The place of an Earth-centred point; `None` near the centre, where several normals meet.
    pub fn from_ecef(ecef: DVec3) -> Option<Self> {
        const AMBIGUOUS_WITHIN_M: f64 = 100_000.0;
        if !ecef.is_finite() || ecef.length() < AMBIGUOUS_WITHIN_M {
            return None;
        }
        // Bowring's iteration on the reduced latitude; directions are (cos, sin).
        let from_axis = ecef.truncate().length();
        let mut latitude = glam::DVec2::new(from_axis * (1.0 - ECCENTRICITY_SQUARED), ecef.z);
        let focal = ECCENTRICITY_SQUARED * EQUATORIAL_RADIUS_M;
        for _ in 0..3 {
            let reduced = latitude.with_y(latitude.y * (1.0 - FLATTENING)).normalize();
            latitude.x = from_axis - focal * reduced.x.powi(3);
            latitude.y = ecef.z + focal / (1.0 - FLATTENING) * reduced.y.powi(3);
        }
        let latitude = latitude.normalize();
        let surface_m = EQUATORIAL_RADIUS_M.powi(2) / prime_vertical_radius_m(latitude.y);
        Some(Self {
            lat_deg: latitude.to_angle().to_degrees(),
            lon_deg: ecef.y.atan2(ecef.x).to_degrees(),
            height_m: from_axis * latitude.x + ecef.z * latitude.y - surface_m,
        })
    }

    /// The east, north and up directions here, as columns. At a pole the longitude sets them.
    pub fn ecef_from_enu_axes(self) -> DMat3 {
        let (sin_lat, cos_lat) = sin_cos(self.lat_deg);
        let (sin_lon, cos_lon) = sin_cos(self.lon_deg);
        DMat3::from_cols(
            DVec3::new(-sin_lon, cos_lon, 0.0),
            DVec3::new(-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat),
            DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat),
        )
    }
}

#[inline]
fn prime_vertical_radius_m(sin_lat: f64) -> f64 {
    EQUATORIAL_RADIUS_M / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt()
}

/// The sine and cosine of degrees, to 1e-15. A log needs them for every row, and with no call, table or branch,
/// a loop takes several rows at once.
#[inline(always)]
fn sin_cos(degrees: f64) -> (f64, f64) {
    /// A sum of this size has no room for a fraction, and its last bits are the whole number.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let quarters = degrees * (1.0 / 90.0) + ROUNDER;
    let rest = (degrees - 90.0 * (quarters - ROUNDER)).to_radians();
    // Taylor's series, from the last term that counts within 45 degrees.
    let (mut sin, mut cos) = (1.0, 1.0);
    for n in [14.0, 12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        sin = 1.0 - sin * (rest * rest * (1.0 / (n * (n + 1.0))));
        cos = 1.0 - cos * (rest * rest * (1.0 / ((n + 1.0) * (n + 2.0))));
    }
    let (sin, cos) = (sin * rest, 1.0 - cos * (rest * rest * 0.5));
    let (sin, cos) = if quarters.to_bits() & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if quarters.to_bits() & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}
