//! The scenes that the peers draw too: a square grid whose drones circle, bob and turn.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec3, Quat, UVec2, Vec3};
use rayon::prelude::*;

use super::{BenchError, Workload};
use crate::Drone;
use crate::camera::Camera;
use crate::geodesy::{Geodetic, SiteFrame};
use crate::model::Airframe;
use crate::render::Shot;
use crate::swarm::{DroneId, Swarm};

const SPACING_M: f32 = 4.0;
const HEIGHT_M: f32 = 100.0;
/// In the sparse scene, one drone in this many moves.
const SPARSE_STRIDE: usize = 97;

/// Who moves, and where the camera is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridScene {
    /// All move, and all are in view.
    Overview,
    /// All move, and a quarter are in view, from close up to far away.
    Inside,
    /// As `Inside`, but one in 97 moves.
    Sparse,
}

/// A [`GridScene`] with its drones. Their poses come from the CPU, through the swarm's public update calls.
pub struct Grid {
    scene: GridScene,
    side: u32,
    swarm: Swarm,
    camera: Camera,
    updates: Vec<(DroneId, Drone)>,
}

impl Grid {
    /// The scene at frame 0.
    pub fn new(scene: GridScene, count: usize, airframe: Arc<Airframe>) -> Result<Self, BenchError> {
        let side = (count as f64).sqrt().ceil() as u32;
        let mut swarm = Swarm::new(SiteFrame::new(Geodetic::default()), airframe);
        swarm.add_with(count, |index| pose(index, side, 0.0))?;
        let (width_m, centre) = (f64::from(SPACING_M) * f64::from(side), DVec3::Z * f64::from(HEIGHT_M));
        let camera = match scene {
            GridScene::Overview => Camera::look_at(centre + DVec3::new(0.0, -0.9, 0.6) * width_m, centre),
            GridScene::Inside | GridScene::Sparse => Camera::look_at(centre + DVec3::Z * 6.0, centre + DVec3::Y * 50.0),
        };
        Ok(Self { scene, side, swarm, camera: Camera { fov_y_deg: 60.0, near_m: 0.5, ..camera }, updates: Vec::new() })
    }
}

impl Workload for Grid {
    fn shot(&mut self, frame: u32) -> Result<Shot<'_>, BenchError> {
        let (side, time_s) = (self.side, frame as f32 / 60.0);
        if self.scene == GridScene::Sparse {
            let movers = (0..self.swarm.len()).into_par_iter().step_by(SPARSE_STRIDE).with_min_len(2048);
            movers.map(|index| (DroneId(index as u32), pose(index, side, time_s))).collect_into_vec(&mut self.updates);
            self.swarm.update_many(&self.updates)?;
        } else {
            self.swarm.update_all(|index| pose(index, side, time_s))?;
        }
        Ok(Shot::new(&self.swarm, self.camera, UVec2::new(1920, 1080)))
    }
}

/// Sines come from the standard library for every drone, as they do for the peers.
#[inline]
fn pose(index: usize, side: u32, time_s: f32) -> Drone {
    let turns = index as f64 * 0.618_033_988_7;
    let phase = (TAU * (turns - f64::from(turns as u32))) as f32;
    let (column, row) = (index as u32 % side, index as u32 / side);
    let home = (Vec3::new(column as f32, row as f32, 0.0) - side as f32 / 2.0).with_z(0.0) * SPACING_M;
    let (sin, cos) = ((time_s + phase) / 2.0).sin_cos();
    let offset = Vec3::new(cos * cos - sin * sin, 2.0 * sin * cos, HEIGHT_M + 2.0 * (time_s / 2.0 + phase).sin());
    // Half a turn more than the angle, because a y-up engine's unturned model faces south.
    Drone { rotation: Quat::from_xyzw(0.0, 0.0, cos, -sin), ..Drone::at((home + offset).as_dvec3()) }
}
