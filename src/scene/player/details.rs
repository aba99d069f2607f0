//! Asking about single drones.

use std::time::Duration;

use glam::{DVec3, Vec3};

use crate::geodesy::Geodetic;
use crate::scene::stage::Stage;
use crate::swarm::DroneId;

/// What the inspector shows of a drone.
#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    /// Its id.
    pub id: DroneId,
    /// Its name.
    pub name: String,
    /// Metres east, north and up of the site.
    pub enu: DVec3,
    /// Latitude, longitude and height above the ellipsoid.
    pub place: Geodetic,
    /// Height above sea level.
    pub above_sea_m: f64,
    /// Height above the terrain, or the site's level without any. `None` while its tile is being read, or has no data.
    pub above_ground_m: Option<f64>,
    /// Where its nose points, clockwise from north at its own place.
    pub heading_deg: f64,
    /// In m/s, where it is known.
    pub speed: Option<f64>,
    /// Its light, in linear RGB.
    pub light: [u8; 3],
    /// A live vehicle's charge, in percent.
    pub battery: Option<u8>,
    /// The time since a live vehicle's last position.
    pub age: Option<Duration>,
    /// Whether a live vehicle has gone silent.
    pub is_stale: bool,
}

impl Details {
    pub(super) fn of(id: DroneId, stage: &Stage) -> Option<Self> {
        let (drone, site) = (stage.swarm.get(id).filter(|drone| drone.present)?, stage.swarm.site());
        let place = site.geodetic_from_enu(drone.position)?;
        let nose = site.local_axes_at(drone.position).transpose() * (drone.rotation * Vec3::Y).as_dvec3();
        let above_ground_m = match &stage.content.terrain {
            Some(terrain) => terrain.height_if_read(place).flatten().map(|ground_m| place.above_sea_m() - ground_m),
            None => Some(place.height_m - site.origin().height_m),
        };
        Some(Self {
            id,
            name: stage.content.name_of(id.0 as usize),
            enu: drone.position,
            place,
            above_sea_m: place.above_sea_m(),
            above_ground_m,
            // Rounded first, so that north is never 359.999.
            heading_deg: ((nose.x.atan2(nose.y).to_degrees() * 100.0).round() / 100.0 + 360.0) % 360.0,
            speed: speed_of(id, stage),
            light: drone.light,
            battery: None,
            age: None,
            is_stale: false,
        })
    }
}

fn speed_of(id: DroneId, stage: &Stage) -> Option<f64> {
    const HALF_STEP_S: f64 = 0.02;
    let at = |offset_s: f64| stage.content.drones_at(stage.time_s + offset_s)(id.0 as usize);
    let (before, after) = (at(-HALF_STEP_S), at(HALF_STEP_S));
    (before.present && after.present).then(|| before.position.distance(after.position) / (2.0 * HALF_STEP_S))
}
