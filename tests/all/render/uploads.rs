use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::render::{Culling, Shot, Upload, Uploads};
use geoswarm::swarm::{DroneId, Swarm, Trails};
use glam::{DVec3, UVec2};

use super::instancing::in_a_cloud;
use super::{draw, ink, renderer};
use crate::swarm_of;

fn shot(swarm: &Swarm) -> Shot<'_> {
    Shot::new(swarm, Camera::look_at(DVec3::ZERO, DVec3::Y), UVec2::new(320, 180))
}

#[test]
fn only_what_changed_is_sent() {
    let (mut swarm, mut renderer) = (swarm_of(10_000, in_a_cloud), renderer());
    for culling in Culling::ALL {
        renderer.settings.culling = culling;
        draw(&mut renderer, &shot(&swarm));
        swarm.update_all(in_a_cloud).unwrap();
        assert_eq!(draw(&mut renderer, &shot(&swarm)).1.upload, Upload::default(), "a still scene, {culling:?}");
    }
    let looking_back = Shot { camera: Camera::look_at(DVec3::Y, DVec3::ZERO), ..shot(&swarm) };
    assert_eq!(draw(&mut renderer, &looking_back).1.upload, Upload::default(), "a moving camera");

    // A patch is an 8-byte header, 8 bytes a range, and 4 bytes a light or 24 a pose.
    swarm.set_highlight(DroneId(9000), true).unwrap();
    assert_eq!(draw(&mut renderer, &shot(&swarm)).1.upload, Upload { bytes: 8 + 8 + 4, calls: 1 });
    swarm.update_many(&[4, 5, 9000].map(|id| (DroneId(id), Drone::at(DVec3::Z)))).unwrap();
    assert_eq!(draw(&mut renderer, &shot(&swarm)).1.upload, Upload { bytes: 8 + 2 * 8 + 3 * 24, calls: 2 });
}

#[test]
fn any_history_of_updates_draws_what_a_fresh_renderer_does() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut swarm, mut renderer) = (swarm_of(40_000, in_a_cloud), renderer());
    draw(&mut renderer, &shot(&swarm));
    for uploads in
        [Uploads::PerDrone, Uploads::Planned { budget: 1 }, Uploads::Planned { budget: 9 }, renderer.settings.uploads]
    {
        renderer.settings.uploads = uploads;
        for _ in 0..3 {
            let updates: Vec<_> =
                (0..700).map(|_| (DroneId(random.u32(..40_000)), in_a_cloud(random.usize(..)))).collect();
            swarm.update_many(&updates).unwrap();
        }
        renderer.render(&shot(&swarm)).unwrap();
    }
    assert!(draw(&mut renderer, &shot(&swarm)).0 == draw(&mut super::renderer(), &shot(&swarm)).0);
}

#[test]
fn trails_are_the_same_however_their_time_was_reached() {
    let motion_at = |time_s: f64| {
        move |slot: usize| {
            Drone::at(DVec3::new(8.0 * time_s.sin(), 40.0, slot as f64 * 4.0 * time_s.cos())).lit([0, 255, 0])
        }
    };
    let (swarm, mut renderer) = (swarm_of(3, motion_at(20.0)), renderer());
    let mut picture_after = |times_s: &[f64]| {
        let mut trails = Trails::new(3.0);
        let frames = times_s.iter().map(|&time_s| {
            trails.follow(time_s, 3, motion_at);
            draw(&mut renderer, &Shot { trails: Some(&trails), ..shot(&swarm) }).0
        });
        frames.reduce(|_, later| later).unwrap()
    };
    let direct = picture_after(&[20.0]);
    assert!(direct == picture_after(&[0.0, 50.0, 18.0, 19.0, 21.0, 20.0]));
    assert!(ink(&direct) > ink(&draw(&mut renderer, &shot(&swarm)).0) + 10.0);
}
