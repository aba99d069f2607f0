//! Asking about single drones.

use std::time::Duration;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Content, Scene, Stage};
use crate::geodesy::Geodetic;
use crate::live::Fleet;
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
    /// Height above the ground that is drawn under it.
    pub above_ground_m: f64,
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

impl Scene {
    /// Highlights a drone, or none, in place of the one before.
    pub fn pick(&mut self, id: Option<DroneId>) {
        let swarm = &mut self.stage.swarm;
        self.picked.map(|old| swarm.set_highlight(old, false));
        self.picked = id.filter(|&id| swarm.set_highlight(id, true).is_ok());
    }

    /// The highlighted drone.
    pub fn picked(&self) -> Option<DroneId> {
        self.picked
    }

    /// What to call a drone.
    pub fn name_of(&self, id: DroneId) -> String {
        name_of(id, self.content(), self.live_fleet())
    }

    /// The drone with this name in any letter case, or else the first whose name contains it.
    pub fn find(&self, name: &str) -> Option<DroneId> {
        let wanted = Some(name.trim().to_lowercase()).filter(|name| !name.is_empty())?;
        let (content, fleet) = (self.content(), self.live_fleet());
        let names = self.swarm().ids().par_iter().map(|&id| (id, name_of(id, content, fleet).to_lowercase()));
        let matches = names.filter(|(_, name)| name.contains(&wanted));
        matches.map(|(id, name)| (name != wanted, id)).min().map(|(_, id)| id)
    }

    /// All about a drone; `None` while it has no position.
    pub fn details(&self, id: DroneId) -> Option<Details> {
        let drone = self.swarm().get(id).filter(|drone| drone.present)?;
        let site = self.swarm().site();
        let place = site.geodetic_from_enu(drone.position)?;
        let nose = site.local_axes_at(drone.position).transpose() * (drone.rotation * Vec3::Y).as_dvec3();
        let status = self.live_fleet().and_then(|fleet| fleet.status(id.0 as usize));
        Some(Details {
            id,
            name: self.name_of(id),
            enu: drone.position,
            place,
            above_sea_m: place.above_sea_m(),
            above_ground_m: place.height_m - self.stage.ground_height_m(place),
            // Rounded first, so that north is never 359.999.
            heading_deg: ((nose.x.atan2(nose.y).to_degrees() * 100.0).round() / 100.0 + 360.0) % 360.0,
            speed: status.map_or_else(|| self.stage.speed_of(id), |status| status.speed.map(f64::from)),
            light: drone.light,
            battery: status.and_then(|status| status.battery),
            age: status.map(|status| status.age),
            is_stale: status.is_some_and(|status| status.stale),
        })
    }
}

fn name_of(id: DroneId, content: &Content, fleet: Option<&Fleet>) -> String {
    let status = fleet.and_then(|fleet| fleet.status(id.0 as usize));
    status.map_or_else(|| content.name_of(id.0 as usize), |status| status.name.to_owned())
}

impl Stage {
    /// Up to `count` drones with their positions, the nearest to `point` first. It looks at every drone.
    pub fn nearest(&self, point: DVec3, count: usize) -> Vec<(DroneId, DVec3)> {
        const DRONES_PER_TASK: usize = 1 << 15;
        let tasks =
            self.swarm.positions().par_chunks(DRONES_PER_TASK).zip(self.swarm.ids().par_chunks(DRONES_PER_TASK));
        let nearest_of_task = |(positions, ids): (&[crate::swarm::Position], &[DroneId])| {
            let mut best: Vec<(f64, DroneId, DVec3)> = Vec::new();
            for (position, &id) in positions.iter().zip(ids) {
                let Some(position) = position.enu() else { continue };
                let squared = position.distance_squared(point);
                if best.len() < count || best.last().is_some_and(|last| squared < last.0) {
                    best.insert(best.partition_point(|other| other.0 <= squared), (squared, id, position));
                    best.truncate(count);
                }
            }
            best
        };
        let mut best: Vec<_> = tasks.flat_map_iter(nearest_of_task).collect();
        best.sort_by(|a, b| a.0.total_cmp(&b.0));
        best.into_iter().take(count).map(|(_, id, position)| (id, position)).collect()
    }

    /// The height above the ellipsoid of the ground that is drawn at a place. It never reads a tile.
    pub fn ground_height_m(&self, place: Geodetic) -> f64 {
        self.scenery.drawn.height_m(place.lat_deg, place.lon_deg).unwrap_or(self.swarm.site().origin().height_m)
    }

    fn speed_of(&self, id: DroneId) -> Option<f64> {
        const HALF_STEP_S: f64 = 0.02;
        let at = |offset_s: f64| self.content.drones_at(self.time_s + offset_s)(id.0 as usize);
        let (before, after) = (at(-HALF_STEP_S), at(HALF_STEP_S));
        (before.present && after.present).then(|| before.position.distance(after.position) / (2.0 * HALF_STEP_S))
    }
}
