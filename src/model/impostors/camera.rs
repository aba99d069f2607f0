use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::Impostors;

/// Unit vectors in the drone's frame.
pub(super) struct OrthoCamera {
    pub right: Vec3,
    pub down: Vec3,
    /// From the drone to the camera.
    pub towards: Vec3,
    pub radius_m: f32,
}

impl OrthoCamera {
    pub fn new(column: usize, row: usize, radius_m: f32) -> Self {
        let level = Vec2::from_angle(column as f32 * TAU / Impostors::AZIMUTHS as f32);
        let z = (row as f32 + 0.5) / Impostors::ELEVATIONS as f32 * 2.0 - 1.0;
        let (towards, right) = ((level * (1.0 - z * z).sqrt()).extend(z), level.perp().extend(0.0));
        Self { right, down: right.cross(towards), towards, radius_m }
    }
}
