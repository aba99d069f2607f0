use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::render::{Culling, Detail, Renderer, Shot};
use geoswarm::swarm::DroneId;
use glam::{DVec2, DVec3, UVec2};

use super::{draw, renderer};
use crate::swarm_of;

const SIZE_PX: UVec2 = UVec2::new(641, 361);

fn picked(renderer: &Renderer, pixel: DVec2) -> Option<u32> {
    renderer.pick(pixel.as_uvec2(), 5).unwrap().wait().unwrap().map(|id| id.0)
}

#[test]
fn ids_on_both_sides_of_a_page_are_picked_at_every_level_and_setting() {
    // A mesh, impostors, a dot and a speck; all other drones are absent.
    let shown = [(8190, 2.0), (8191, 8.0), (8192, 40.0), (8193, 70.0), (16_384, 3000.0)];
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Y);
    let pixel = |nth: usize| DVec2::new(100.5 + 110.0 * nth as f64, 250.5);
    let mut swarm = swarm_of(16_400, |slot| match shown.iter().position(|&(id, _)| id == slot) {
        Some(nth) => Drone::at(camera.ray_through(pixel(nth), SIZE_PX) * shown[nth].1),
        None => Drone::ABSENT,
    });
    let mut renderer = renderer();
    for removed in [&[][..], &[DroneId(5), DroneId(6)]] {
        swarm.remove_many(removed).unwrap();
        for (culling, detail) in
            Culling::ALL.into_iter().flat_map(|culling| [(culling, Detail::Auto), (culling, Detail::Off)])
        {
            (renderer.settings.culling, renderer.settings.detail) = (culling, detail);
            assert_eq!(draw(&mut renderer, &Shot::new(&swarm, camera, SIZE_PX)).1.visible, shown.len());
            for (nth, (id, _)) in shown.into_iter().enumerate() {
                assert_eq!(picked(&renderer, pixel(nth)), Some(id as u32), "{culling:?} {detail:?}");
            }
            assert_eq!(picked(&renderer, pixel(4) + 3.0), Some(16_384), "a near miss counts");
            assert_eq!(picked(&renderer, pixel(4) + 9.0), None);
        }
    }
}

#[test]
fn the_nearer_of_two_is_picked_and_a_drone_is_followed_in_flight() {
    let mut swarm = swarm_of(2, |slot| Drone::at(DVec3::Y * [60.0, 20.0][slot]));
    let (camera, mut renderer) = (Camera::look_at(DVec3::ZERO, DVec3::Y), renderer());
    draw(&mut renderer, &Shot::new(&swarm, camera, SIZE_PX));
    assert_eq!(picked(&renderer, SIZE_PX.as_dvec2() / 2.0), Some(1));

    let flown_to = DVec3::new(90.0, 300.0, 70.0);
    swarm.update_many(&[(DroneId(1), Drone::at(flown_to))]).unwrap();
    draw(&mut renderer, &Shot::new(&swarm, camera, SIZE_PX));
    assert_eq!(picked(&renderer, SIZE_PX.as_dvec2() / 2.0), Some(0));
    assert_eq!(picked(&renderer, camera.project(flown_to, SIZE_PX).unwrap()), Some(1));
}

#[test]
fn a_highlight_shows_at_any_distance() {
    let (camera, mut renderer) = (Camera::look_at(DVec3::ZERO, DVec3::Y), renderer());
    for distance_m in [3.0, 50.0, 1e5] {
        let mut swarm = swarm_of(1, |_| Drone::at(DVec3::Y * distance_m));
        let mut yellow_pixels = |highlighted| {
            swarm.set_highlight(DroneId(0), highlighted).unwrap();
            let (picture, _) = draw(&mut renderer, &Shot::new(&swarm, camera, SIZE_PX));
            picture.pixels().filter(|pixel| pixel[0] > 200 && pixel[2] < 150).count()
        };
        assert!(yellow_pixels(true) > yellow_pixels(false) + 40, "at {distance_m} m");
    }
}
