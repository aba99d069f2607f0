use glam::DVec3;
use jiff::Timestamp;
use solar_positioning::{Location, SolarPositions, time::JulianDate};

use super::Geodetic;

/// The unit vector towards the sun in a place's east-north-up axes, without refraction.
///
/// Times outside the years 1 to 5000 are taken as the nearest within. A place that
/// [`Geodetic::new`] would refuse has the sun overhead.
pub fn sun_direction_enu(place: Geodetic, time: Timestamp) -> DVec3 {
    const UNIX_EPOCH_JULIAN_DAY: f64 = 2_440_587.5;
    const JULIAN_DAYS: (f64, f64) = (1_721_425.5, 3_547_272.5);
    // Terrestrial time less universal time today. A minute's error moves the sun by 0.001 degrees.
    const DELTA_T_S: f64 = 69.0;
    let day = (UNIX_EPOCH_JULIAN_DAY + time.as_duration().as_secs_f64() / 86_400.0).clamp(JULIAN_DAYS.0, JULIAN_DAYS.1);
    let location = Location { latitude: place.lat_deg, longitude: place.lon_deg };
    let sun =
        JulianDate::new(day, DELTA_T_S).and_then(|day| SolarPositions::new().at_from_julian(day, location, 0.0, None));
    sun.map_or(DVec3::Z, |sun| {
        let (east, north) = sun.azimuth().to_radians().sin_cos();
        let (level, up) = sun.zenith_angle().to_radians().sin_cos();
        DVec3::new(east * level, north * level, up)
    })
}
