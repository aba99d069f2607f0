use std::sync::Arc;

use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::model::{Airframe, Fit, Model};
use geoswarm::render::{Detail, Quality, Scenery, Shot};
use geoswarm::swarm::Swarm;
use glam::{DVec3, UVec2};

use super::{draw, ink, linear_from_srgb, renderer};
use crate::swarm_of;

/// Through a long lens, a board of drones is drawn at sizes that span every level. Its light per square
/// metre must stay that of the full meshes drawn large, so no level thins out, swells or pops.
fn assert_every_level_keeps_the_light(mut swarm: Swarm) {
    let radius_m = f64::from(swarm.airframe().radius_m());
    let camera = Camera::look_at(DVec3::new(0.0, -0.85, 0.5) * 400.0 * radius_m, DVec3::ZERO);
    let on_board = |slot: usize| DVec3::new((slot % 6) as f64 - 2.5, (slot / 6) as f64 - 2.5, 0.0) * 2.13 * radius_m;
    swarm.add_with(36, |slot| Drone::at(camera.enu_from_view * on_board(slot)).facing(137.5 * slot as f32)).unwrap();
    let mut renderer = renderer();
    let mut ink_per_m2 = |detail, width_px: f64| {
        renderer.settings.detail = detail;
        let (px_per_m, side_px) = (width_px / 2.0 / radius_m, (7.0 * width_px) as u32 + 8);
        let fov_y_deg = 2.0 * (f64::from(side_px) / 2.0 / px_per_m / camera.eye.length()).atan().to_degrees();
        ink(&draw(&mut renderer, &Shot::new(&swarm, Camera { fov_y_deg, ..camera }, UVec2::splat(side_px))).0)
            / px_per_m.powi(2)
    };
    let full = ink_per_m2(Detail::Off, 100.0);
    for width_px in [100.0, 72.0, 56.0, 25.0, 12.0, 6.0, 4.0, 2.0] {
        let share = ink_per_m2(Detail::Auto, width_px) / full;
        assert!((0.9..1.1).contains(&share), "{share:.2} of the light at {width_px} px");
    }
}

#[test]
fn every_level_of_the_builtin_drone_keeps_its_light() {
    assert_every_level_keeps_the_light(swarm_of(0, |_| Drone::ABSENT));
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn every_level_of_other_models_keeps_their_light() {
    for name in ["CesiumDrone.glb", "Cesium_Air.glb", "CesiumMilkTruck.glb"] {
        let model = Model::load(&crate::data(&format!("models/{name}"))).unwrap().value;
        let mut swarm = swarm_of(0, |_| Drone::ABSENT);
        swarm.set_airframe(Arc::new(Airframe::new(Arc::new(model), Fit::default())));
        assert_every_level_keeps_the_light(swarm);
    }
}

#[test]
fn a_far_light_stays_visible_keeps_its_hue_and_does_not_twinkle() {
    let mut renderer = renderer();
    for (quality, distance_m) in [(Quality::Fast, 5e3), (Quality::Full, 5e3), (Quality::Full, 2e7)] {
        renderer.settings.quality = quality;
        let swarm = swarm_of(1, |_| Drone::at(DVec3::Y * distance_m).lit([255, 40, 0]));
        let pictures = [0.0, 0.25, 0.5].map(|shift_px| {
            let camera = Camera::look_at(DVec3::ZERO, DVec3::new(shift_px, 77.25, shift_px) * distance_m);
            draw(&mut renderer, &Shot::new(&swarm, Camera { near_m: 1.0, ..camera }, UVec2::splat(64))).0
        });
        for picture in &pictures {
            let [red, green, blue, _] = picture.pixels().max_by_key(|pixel| pixel[0]).unwrap().0.map(linear_from_srgb);
            assert!(red > 0.2, "{quality:?} at {distance_m} m: {red}");
            assert!(((green - blue) / (red - blue) - 40.0 / 255.0).abs() < 0.02, "{quality:?}: {red} {green} {blue}");
            assert!((ink(picture) / ink(&pictures[0]) - 1.0).abs() < 0.15, "{quality:?} at {distance_m} m twinkles");
        }
    }
}

#[test]
fn a_light_near_the_ground_shows_from_orbit() {
    let (swarm, scenery) = (swarm_of(1, |_| Drone::at(DVec3::Z * 30.0).lit([255, 0, 0])), Scenery::default());
    let shot = Shot::new(&swarm, Camera::look_at(DVec3::new(0.0, -6e6, 9e6), DVec3::ZERO), UVec2::splat(257));
    let (picture, _) = draw(&mut renderer(), &Shot { scenery: Some(&scenery), ..shot });
    let [red, green, ..] = picture.get_pixel(128, 128).0;
    assert!(red > 240 && green < 200, "{red} {green}");
}
