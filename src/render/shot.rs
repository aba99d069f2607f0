use glam::{DVec3, UVec2};

use super::{Scenery, whole_earth};
use crate::camera::Camera;
use crate::swarm::{Swarm, Trails};
use crate::tiles::{Imagery, Terrain};

/// Everything that one picture shows.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// The drones.
    pub swarm: &'a Swarm,
    /// Where they are seen from.
    pub camera: Camera,
    /// The picture's width and height.
    pub size_px: UVec2,
    /// The ground and what stands on it. Without it there is no sky either, only black.
    pub scenery: Option<&'a Scenery>,
    /// The direction of the sun in the site's frame. Its height makes day, dusk or night.
    pub to_sun: DVec3,
    /// The model's own clock, which turns its rotors; `None` shows it at rest.
    pub model_time_s: Option<f64>,
    /// Where the drones have just been.
    pub trails: Option<&'a Trails>,
}

impl<'a> Shot<'a> {
    /// The swarm alone against black, in daylight, with its model at rest.
    pub fn new(swarm: &'a Swarm, camera: Camera, size_px: UVec2) -> Self {
        Self {
            swarm,
            camera,
            size_px,
            scenery: None,
            to_sun: DVec3::new(0.3, -0.5, 0.81),
            model_time_s: None,
            trails: None,
        }
    }

    /// The credits to show beside the picture, without repeats.
    pub fn credits(&self) -> Vec<&'a str> {
        let Some(Scenery { ground, buildings, .. }) = self.scenery else { return Vec::new() };
        let all = [
            ground.imagery().and_then(Imagery::credit),
            ground.terrain().and_then(Terrain::credit),
            buildings.as_ref().and_then(|mesh| mesh.credit.as_deref()),
            whole_earth::credit(self.eye_height_m()),
        ];
        (0..all.len()).filter(|&index| !all[..index].contains(&all[index])).filter_map(|index| all[index]).collect()
    }

    /// The camera's height above the site's level.
    pub(super) fn eye_height_m(&self) -> f64 {
        let site = self.swarm.site();
        site.geodetic_from_enu(self.camera.eye).map_or(0.0, |eye| eye.height_m - site.origin().height_m)
    }
}
