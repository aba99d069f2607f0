//! Stages, whose drones the GPU moves.

use geoswarm::Drone;
use geoswarm::formation::Step;
use geoswarm::job::Progress;
use geoswarm::render::{Culling, Shot};
use geoswarm::scene::{Document, FleetChoice, Scene, Stage, View};
use geoswarm::swarm::DroneId;
use glam::{DVec3, UVec2};

use super::{draw, ink, renderer};

const SIZE_PX: UVec2 = UVec2::new(200, 120);

fn storyboard(count: usize) -> Document {
    Document { fleet: FleetChoice::of(count), steps: vec![Step::text("A")], ..Document::default() }
}

fn shot(stage: &Stage) -> Shot<'_> {
    Shot::new(stage.swarm(), stage.orbit(View::Whole, SIZE_PX).camera(stage.swarm().site()), SIZE_PX)
}

#[test]
fn a_moment_is_drawn_the_same_however_it_was_reached_and_culled() {
    let (mut stage, mut renderer) = (Stage::load(&storyboard(300), &Progress::default()).unwrap().value, renderer());
    stage.seek(12.0).unwrap();
    let direct = draw(&mut super::renderer(), &shot(&stage)).0;
    for culling in Culling::ALL {
        renderer.settings.culling = culling;
        for time_s in [30.0].into_iter().chain((0..=48).map(|frame| f64::from(frame) / 4.0)) {
            stage.seek(time_s).unwrap();
            renderer.render(&shot(&stage)).unwrap();
        }
        assert!(draw(&mut renderer, &shot(&stage)).0 == direct && ink(&direct) > 100.0, "{culling:?}");
    }
    assert!(stage.seek(f64::NAN).is_err());
}

#[test]
fn the_next_segments_are_sent_a_few_at_a_time() {
    let mut stage =
        Stage::load(&Document { steps: Vec::new(), ..storyboard(40_000) }, &Progress::default()).unwrap().value;
    let (mut renderer, camera) =
        (renderer(), geoswarm::camera::Camera::look_at(DVec3::Z * 1e3, DVec3::new(0.0, 1.0, 2e3)));
    let bytes: Vec<_> = (0..100)
        .map(|frame| {
            stage.seek(f64::from(frame) / 30.0).unwrap();
            draw(&mut renderer, &Shot::new(stage.swarm(), camera, UVec2::ONE)).1.upload.bytes
        })
        .collect();
    let (most, all) = (*bytes[1..].iter().max().unwrap(), bytes[1..].iter().sum::<usize>());
    assert!(bytes[0] >= 96 * 40_000 && most < bytes[0] / 8 && all >= 2 * bytes[0], "{bytes:?}");
}

#[test]
fn a_paused_drone_takes_a_highlight_and_a_copy_of_the_swarm_takes_poses() {
    let (mut scene, mut renderer) = (Scene::load(storyboard(40), &Progress::default()).unwrap(), renderer());
    scene.advance(15.0);
    let plain = draw(&mut renderer, &shot(scene.player.stage())).0;
    scene.player.pick(Some(DroneId(3)));
    assert!(ink(&draw(&mut renderer, &shot(scene.player.stage())).0) > ink(&plain) + 20.0);
    scene.player.pick(None);
    assert!(draw(&mut renderer, &shot(scene.player.stage())).0 == plain);

    let mut copy = scene.swarm().clone();
    copy.update_many(&[(DroneId(0), Drone::ABSENT)]).unwrap();
    let [kept, played] = [&copy, scene.swarm()].map(|swarm| swarm.get(DroneId(9)).unwrap());
    assert!(kept.position.distance(played.position) < 0.001 && kept.light == played.light);
    assert_eq!(draw(&mut renderer, &Shot { swarm: &copy, ..shot(scene.player.stage()) }).1.visible, 39);
    assert!(draw(&mut renderer, &shot(scene.player.stage())).0 == plain);
}
