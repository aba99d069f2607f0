//! The scenes that the peers draw too: a square grid whose drones circle, bob and turn.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3, Quat, UVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::{BenchError, SIZE_PX, Workload};
use crate::camera::Camera;
use crate::geodesy::{Geodetic, SiteFrame};
use crate::model::Airframe;
use crate::render::Shot;
use crate::swarm::{DroneId, Swarm, SwarmError};
use crate::{Drone, MAX_DRONES};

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
    /// As `Inside`, but the grid is a cube with the camera in its middle. The peers do not draw this one.
    Cloud,
}

/// A [`GridScene`] with its drones. Their poses come from the CPU, through the swarm's public update calls.
pub struct Grid {
    scene: GridScene,
    members: Vec<Member>,
    swarm: Swarm,
    camera: Camera,
    updates: Vec<(DroneId, Drone)>,
}

impl Grid {
    /// The scene at frame 0.
    pub fn new(scene: GridScene, count: usize, airframe: Arc<Airframe>) -> Result<Self, BenchError> {
        if count > MAX_DRONES {
            return Err(SwarmError::TooMany(count).into());
        }
        let side = if scene == GridScene::Cloud { (count as f64).cbrt() } else { (count as f64).sqrt() }.ceil() as u32;
        let layers = if scene == GridScene::Cloud { side } else { 0 };
        let members: Vec<_> = (0..count as u32).into_par_iter().map(|index| Member::new(index, side, layers)).collect();
        let mut swarm = Swarm::new(SiteFrame::new(Geodetic::default()), airframe);
        swarm.add_with(count, |index| members[index].pose(Vec2::X))?;
        let (width_m, centre) = (f64::from(SPACING_M) * f64::from(side), DVec3::Z * f64::from(HEIGHT_M));
        let camera = match scene {
            GridScene::Overview => Camera::look_at(centre + DVec3::new(0.0, -0.9, 0.6) * width_m, centre),
            _ => Camera::look_at(centre + DVec3::Z * 6.0, centre + DVec3::Y * 50.0),
        };
        Ok(Self {
            scene,
            members,
            swarm,
            camera: Camera { fov_y_deg: 60.0, near_m: 0.5, ..camera },
            updates: Vec::new(),
        })
    }
}

impl Workload for Grid {
    fn shot(&mut self, frame: u32) -> Result<Shot<'_>, BenchError> {
        let (members, half_time) = (&self.members[..], DVec2::from_angle(f64::from(frame) / 120.0).as_vec2());
        if self.scene == GridScene::Sparse {
            let movers = (0..self.swarm.len()).into_par_iter().step_by(SPARSE_STRIDE).with_min_len(16_384);
            movers
                .map(|index| (DroneId(index as u32), members[index].pose(half_time)))
                .collect_into_vec(&mut self.updates);
            self.swarm.update_many(&self.updates)?;
        } else {
            self.swarm.update_all(|index| members[index].pose(half_time))?;
        }
        Ok(Shot::new(&self.swarm, self.camera, SIZE_PX))
    }
}

/// One drone of the grid. Angles are unit vectors, and turning one by another adds them: as in the window's
/// cruise and the peers' harnesses, no frame works out a sine for each drone.
struct Member {
    home: Vec3,
    half_phase: Vec2,
}

impl Member {
    fn new(index: u32, side: u32, layers: u32) -> Self {
        let cell = UVec3::new(index % side, index / side % side, index / side / side).as_vec3();
        let home = (cell - UVec3::new(side, side, layers).as_vec3() / 2.0) * SPACING_M + Vec3::Z * HEIGHT_M;
        let phase = TAU * (f64::from(index) * 0.618_033_988_7).fract();
        Self { home, half_phase: Vec2::from_angle(phase as f32 / 2.0) }
    }

    #[inline]
    fn pose(&self, half_time: Vec2) -> Drone {
        let half_angle = self.half_phase.rotate(half_time);
        let bob_m = 2.0 * half_angle.rotate(self.half_phase).y;
        let position = self.home + half_angle.rotate(half_angle).extend(bob_m);
        // Half a turn more than the angle, because a y-up engine's unturned model faces south.
        Drone { rotation: Quat::from_xyzw(0.0, 0.0, half_angle.x, -half_angle.y), ..Drone::at(position.as_dvec3()) }
    }
}
