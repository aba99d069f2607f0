use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::cull::{self, Frustum};
use glam::{DVec2, DVec3, UVec2};
use proptest::prelude::*;

const SIZE_PX: UVec2 = UVec2::new(1600, 900);
const RADIUS_M: f64 = 2.0;

/// How far inside the five planes a sphere reaches, from the rays through the picture's corners, in f64.
fn depth_inside_m(camera: &Camera, centre: DVec3) -> f64 {
    let rays = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]
        .map(|corner| camera.ray_through(corner * SIZE_PX.as_dvec2(), SIZE_PX));
    let sides = (0..4).map(|side| rays[side].cross(rays[(side + 1) % 4]).normalize().dot(centre - camera.eye));
    sides.fold(camera.forward().dot(centre - camera.eye) - camera.near_m, f64::min) + RADIUS_M
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn simd_scalar_and_plane_tests_agree(seed: u64, count in 200..3000_usize, target in prop::array::uniform3(-50.0..50.0)) {
        let mut random = fastrand::Rng::with_seed(seed);
        let centres: Vec<_> = (0..count).map(|_| DVec3::new(random.f64(), random.f64(), random.f64()) * 200.0 - 100.0).collect();
        let swarm = crate::swarm_of(count, |slot| if slot % 17 == 0 { Drone::ABSENT } else { Drone::at(centres[slot]) });
        let camera = Camera::look_at(DVec3::new(3.0, -20.0, 5.0), target.into());
        let (frustum, mut mask) = (Frustum::new(&camera, SIZE_PX, RADIUS_M as f32, 0.0), Vec::new());
        cull::spheres(&frustum, swarm.positions(), &mut mask);

        prop_assert_eq!(mask.len(), count.div_ceil(32));
        for (slot, &position) in swarm.positions().iter().enumerate() {
            let (visible, inside_m) = (mask[slot / 32] >> (slot % 32) & 1 == 1, depth_inside_m(&camera, centres[slot]));
            prop_assert_eq!(visible, frustum.contains(position));
            prop_assert!(visible == (inside_m > 0.0 && slot % 17 != 0) || inside_m.abs() < 1e-3);
        }
    }
}
