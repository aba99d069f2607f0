//! Drones that lie closer on the screen than their lights are wide.

use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::render::{Culling, Quality, Scenery, Shot};
use geoswarm::swarm::{DroneId, Swarm};
use glam::{DVec3, UVec2};
use image::RgbaImage;

use super::{draw, ink, linear_from_srgb, renderer};
use crate::swarm_of;

const SIZE_PX: UVec2 = UVec2::splat(128);
const ORANGE: [u8; 3] = [255, 128, 0];
/// From here the wall is 87 pixels wide, with eight drones to a pixel.
const EYE: DVec3 = DVec3::new(0.0, -2000.0, 0.0);

fn in_wall(slot: usize) -> Drone {
    Drone::at(DVec3::new((slot % 250) as f64 - 124.5, 0.0, (slot / 250) as f64 - 124.5) * 4.5)
}

fn lit_wall() -> Swarm {
    swarm_of(62_500, |slot| in_wall(slot).lit(ORANGE))
}

fn shot(swarm: &Swarm) -> Shot<'_> {
    Shot::new(swarm, Camera::look_at(EYE, DVec3::ZERO), SIZE_PX)
}

/// One channel of the pixels well inside the wall.
fn middle(picture: &RgbaImage, channel: usize) -> Vec<f64> {
    (36..92).flat_map(|y| (36..92).map(move |x| linear_from_srgb(picture[(x, y)][channel]))).collect()
}

#[test]
fn a_far_crowd_is_a_field_of_lights_of_its_own_hue() {
    let (swarm, mut renderer) = (lit_wall(), renderer());
    let shot = Shot { camera: Camera::look_at(1.3 * EYE, DVec3::ZERO), ..shot(&swarm) };
    // Bloom fills the gaps of so small a picture, and without it overlapping lights clip.
    let [fast, full] = [Quality::Fast, Quality::Full].map(|quality| {
        renderer.settings.quality = quality;
        draw(&mut renderer, &shot).0
    });
    let [red, green, blue] = [0, 1, 2].map(|channel| middle(&full, channel));
    let [all_red, all_green, all_blue] = [&red, &green, &blue].map(|values| values.iter().sum::<f64>());
    assert!(((all_green - all_blue) / (all_red - all_blue) - 0.5).abs() < 0.03, "{all_red} {all_green} {all_blue}");
    let mut red = middle(&fast, 0);
    red.sort_by(f64::total_cmp);
    let [darkest, dark, bright] = [0, red.len() / 10, red.len() * 9 / 10].map(|rank| red[rank]);
    assert!(darkest > 0.0 && dark < 0.45 && bright > 0.9, "{darkest} {dark} {bright}");
}

/// A gap would look like a drone that has failed.
#[test]
fn lights_that_only_just_merge_are_all_alike() {
    let swarm = lit_wall();
    for distance_m in [350.0, 450.0, 600.0] {
        let shot = Shot { camera: Camera::look_at(DVec3::Y * -distance_m, DVec3::ZERO), ..shot(&swarm) };
        let darkest = middle(&draw(&mut renderer(), &shot).0, 0).into_iter().fold(1.0, f64::min);
        assert!(darkest > 0.4, "{darkest} from {distance_m} m");
    }
}

/// The camera slides by a pixel in eight steps. Grain that jumped from pixel to pixel would change as much in one.
#[test]
fn a_crowd_does_not_shimmer() {
    let (swarm, mut renderer) = (lit_wall(), renderer());
    let metres_per_px = -EYE.y / shot(&swarm).camera.focal_length_px(SIZE_PX);
    for quality in [Quality::Fast, Quality::Full] {
        renderer.settings.quality = quality;
        let pictures: Vec<_> = (0..=8)
            .map(|step| DVec3::X * metres_per_px * f64::from(step) / 8.0)
            .map(|shift| draw(&mut renderer, &Shot::new(&swarm, Camera::look_at(EYE + shift, shift), SIZE_PX)).0)
            .collect();
        let change = |a, b| middle(a, 0).iter().zip(middle(b, 0)).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
        for pair in pictures.windows(2) {
            let share = change(&pair[0], &pair[1]) / change(&pictures[0], &pictures[8]);
            assert!(share < 0.2 && (ink(&pair[0]) / ink(&pair[1]) - 1.0).abs() < 0.01, "{quality:?}: {share}");
        }
    }
}

#[test]
fn lights_depend_on_their_density_and_not_on_their_number() {
    let mut renderer = renderer();
    let sparse = |slot: usize| Drone::at(DVec3::new((slot % 10) as f64, 0.0, (slot / 10) as f64) * 70.0).lit(ORANGE);
    let behind = |slot: usize| Drone::at(in_wall(slot).position + 2.0 * EYE).lit(ORANGE);
    let [few, many] = [100, 60_000].map(|count| {
        draw(&mut renderer, &shot(&swarm_of(count, |slot| if slot < 100 { sparse(slot) } else { behind(slot) }))).0
    });
    assert!(few == many && ink(&few) > 100.0);
}

#[test]
fn summed_dark_drones_give_the_light_that_they_give_one_by_one() {
    let mut renderer = renderer();
    let mut ink_of = |swarm: &Swarm| {
        let camera = Camera::look_at(DVec3::new(0.0, -150.0, 90.0), DVec3::ZERO);
        ink(&draw(&mut renderer, &Shot::new(swarm, camera, UVec2::splat(256))).0)
    };
    // A drone to a pixel, and every sixteenth of those at a time.
    let board = |slot: usize| Drone::at(DVec3::new((slot % 64) as f64 - 32.0, (slot / 64) as f64 - 32.0, 0.0) * 0.8);
    let part = |nth: usize| swarm_of(256, |at| board(at / 16 * 256 + at % 16 * 4 + nth / 4 * 64 + nth % 4));
    let share = ink_of(&swarm_of(4096, board)) / (0..16).map(|nth| ink_of(&part(nth))).sum::<f64>();
    assert!((0.9..1.05).contains(&share), "{share}");
}

#[test]
fn a_crowd_is_the_same_under_every_culling_and_leaves_nothing_behind() {
    let (swarm, mut renderer) = (lit_wall(), renderer());
    let aside = Shot { camera: Camera::look_at(EYE, DVec3::X * 700.0), ..shot(&swarm) };
    let fresh = draw(&mut super::renderer(), &aside).0;
    for culling in Culling::ALL {
        renderer.settings.culling = culling;
        draw(&mut renderer, &shot(&swarm));
        assert!(draw(&mut renderer, &aside).0 == fresh, "{culling:?}");
    }
}

#[test]
fn the_ground_hides_a_crowd_and_its_nearest_drone_is_picked() {
    let (mut swarm, scenery, mut renderer) = (lit_wall(), Scenery::default(), renderer());
    let camera = Camera::look_at(EYE.with_z(50.0), DVec3::Z * 50.0);
    let in_front = camera.eye + camera.ray_through(glam::DVec2::new(50.5, 40.5), SIZE_PX) * 1900.0;
    swarm.update_many(&[(DroneId(7), Drone::at(in_front))]).unwrap();
    let shot = Shot { scenery: Some(&scenery), to_sun: DVec3::NEG_Z, ..Shot::new(&swarm, camera, SIZE_PX) };
    let picture = draw(&mut renderer, &shot).0;
    let reddest = |y| (32..96).map(|x| picture[(x, y)][0]).max().unwrap();
    assert!(reddest(50) > 250 && reddest(85) < 40, "{} {}", reddest(50), reddest(85));
    let picked = |x, y| renderer.pick(UVec2::new(x, y), 0).unwrap().wait().unwrap();
    assert_eq!((picked(50, 40), picked(64, 85)), (Some(DroneId(7)), None));
    let seen_px = camera.project(swarm.get(picked(80, 30).unwrap()).unwrap().position, SIZE_PX).unwrap();
    assert!(seen_px.distance(glam::DVec2::new(80.5, 30.5)) < 1.5, "{seen_px}");
}

#[test]
fn a_picture_too_large_for_a_cell_to_each_pixel_is_as_bright() {
    let (swarm, mut renderer) = (lit_wall(), renderer());
    let [small, large] = [2048, 2200].map(|width_px| {
        let camera = Camera::look_at(EYE * 7.0, DVec3::ZERO);
        ink(&draw(&mut renderer, &Shot::new(&swarm, camera, UVec2::new(width_px, 2048))).0)
    });
    assert!((large / small - 1.0).abs() < 0.2, "{small} {large}");
}
