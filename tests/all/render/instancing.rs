use std::sync::Arc;

use base64::prelude::*;
use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::gpu::{Gpu, GpuError};
use geoswarm::model::{Airframe, Fit, Model, Size};
use geoswarm::render::{Culling, Detail, Draws, RenderError, Renderer, Shot};
use geoswarm::swarm::Swarm;
use glam::{DVec3, UVec2};
use image::RgbaImage;

use super::{draw, renderer};
use crate::swarm_of;

const SIZE_PX: UVec2 = UVec2::splat(640);
/// The lamp's middle, away from the drone's origin and the glare that is drawn there.
const LAMP_CENTRE: DVec3 = DVec3::new(0.0, 0.0, 1.0);

/// A triangle of black metal, which reflects nothing and so shows only its light's colour.
fn lamp() -> Arc<Airframe> {
    let corners: [f32; 9] = [-0.4, 0.7, 0.0, 0.4, 0.7, 0.0, 0.0, 1.6, 0.0];
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytemuck::bytes_of(&corners)));
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{
            "name": "LED", "doubleSided": true, "emissiveFactor": [1, 1, 1],
            "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}
        }],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-0.4, 0.7, 0], "max": [0.4, 1.6, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": uri}]
    });
    let file = tempfile::Builder::new().suffix(".gltf").tempfile().unwrap();
    std::fs::write(file.path(), gltf.to_string()).unwrap();
    let model = Model::load(file.path()).unwrap().value;
    Arc::new(Airframe::new(Arc::new(model), Fit { size: Size::Scale(1.0), ..Fit::default() }))
}

fn on_the_board(index: usize) -> Drone {
    let position = DVec3::new((index % 8) as f64 - 3.5, 0.0, (index / 8) as f64 - 3.5) * 2.5;
    Drone::at(position).lit([255 - 3 * index as u8, 10 + 30 * (index % 8) as u8, 5 + 33 * (index / 8) as u8])
}

fn board() -> (Swarm, Camera) {
    let mut swarm = swarm_of(64, on_the_board);
    swarm.set_airframe(lamp());
    (swarm, Camera::look_at(DVec3::new(0.0, -27.0, 0.5), DVec3::Z * 0.5))
}

/// The drones whose lamp is not within one code of its sRGB colour, at the pixel that a pinhole camera gives.
fn missing(picture: &RgbaImage) -> usize {
    let srgb = |linear: f64| {
        255.0 * if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
    };
    let is_missing = |drone: &Drone| {
        let px = (drone.position + LAMP_CENTRE - DVec3::Z * 0.5) / 27.0 * 320.0 / 22.5_f64.to_radians().tan();
        let found = picture.get_pixel((320.0 + px.x) as u32, (320.0 - px.z) as u32);
        (0..3).any(|c| (f64::from(found[c]) - srgb(f64::from(drone.light[c]) / 255.0)).abs() > 1.0)
    };
    (0..64).map(on_the_board).filter(is_missing).count()
}

#[test]
fn one_instanced_draw_equals_a_draw_per_drone() {
    let ((swarm, camera), mut renderer) = (board(), renderer());
    let shot = Shot::new(&swarm, camera, SIZE_PX);
    renderer.settings.detail = Detail::Off;
    let (instanced, instanced_stats) = draw(&mut renderer, &shot);
    renderer.settings.draws = Draws::PerDrone(|slot| slot);
    let (per_drone, per_drone_stats) = draw(&mut renderer, &shot);
    assert!(instanced == per_drone);
    assert_eq!(per_drone_stats.draw_calls - instanced_stats.draw_calls, 63);
    assert_eq!(missing(&instanced), 0);

    renderer.settings.draws = Draws::PerDrone(|_| 0);
    assert_eq!(missing(&draw(&mut renderer, &shot).0), 63, "the check must notice when every draw is instance 0");
}

/// Lit and dark drones from a metre away to many kilometres, all around the camera.
pub(super) fn in_a_cloud(index: usize) -> Drone {
    let mut random = fastrand::Rng::with_seed(index as u64);
    let direction = (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5).normalize();
    let drone = Drone::at(direction * 2.0 * 4000.0_f64.powf(random.f64().sqrt())).facing(360.0 * random.f32());
    match index % 7 {
        0 => Drone::ABSENT,
        1..4 => drone.lit([random.u8(..), random.u8(..), 200]),
        _ => drone,
    }
}

#[test]
fn every_culling_setting_draws_the_same_picture() {
    let (swarm, mut renderer) = (swarm_of(35_000, in_a_cloud), renderer());
    let shot = Shot::new(&swarm, Camera::look_at(DVec3::ZERO, DVec3::new(1.0, 2.0, 0.3)), UVec2::new(401, 233));
    let [off, cpu, gpu] = Culling::ALL.map(|culling| {
        renderer.settings.culling = culling;
        draw(&mut renderer, &shot)
    });
    assert!(off.0 == cpu.0 && off.0 == gpu.0);
    assert_eq!((off.1.total, off.1.visible), (35_000, 30_000));
    assert!(cpu.1.visible.abs_diff(gpu.1.visible) <= 1);

    let centres = swarm.positions().iter().filter_map(|position| shot.camera.project(position.enu()?, shot.size_px));
    let in_picture = centres.filter(|px| px.min_element() >= 0.0 && px.cmplt(shot.size_px.as_dvec2()).all()).count();
    assert!((in_picture..in_picture * 5 / 4).contains(&gpu.1.visible), "{} of {in_picture}", gpu.1.visible);
}

#[test]
fn draw_calls_do_not_grow_with_the_count() {
    let (mut renderer, camera) = (renderer(), Camera::look_at(DVec3::ZERO, DVec3::Y));
    let calls = [0, 50, 10_000].map(|count| {
        draw(&mut renderer, &Shot::new(&swarm_of(count, in_a_cloud), camera, UVec2::splat(64))).1.draw_calls
    });
    assert_eq!(calls, [calls[0]; 3]);
}

#[test]
fn an_impossible_size_or_a_lost_device_is_an_error() {
    let gpu = Gpu::headless().unwrap();
    let ((swarm, camera), mut renderer) = (board(), Renderer::new(&gpu));
    for size_px in [UVec2::new(0, 10), UVec2::new(100_000, 10)] {
        assert!(matches!(renderer.render(&Shot::new(&swarm, camera, size_px)), Err(RenderError::Size { .. })));
    }
    let shot = Shot::new(&swarm, camera, UVec2::ONE);
    draw(&mut renderer, &shot);
    gpu.device.destroy();
    assert!(matches!(renderer.render(&shot), Err(RenderError::Gpu(GpuError::Failed(_)))));
}
