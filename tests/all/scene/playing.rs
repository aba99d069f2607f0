use std::time::Duration;

use geoswarm::formation::{Shape, Step};
use geoswarm::job::Progress;
use geoswarm::live::LiveOptions;
use geoswarm::scene::{Document, Scene};
use geoswarm::swarm::DroneId;
use glam::DVec3;

use super::{document, errors, load, wait_until};

/// Upright text that faces south has no depth.
fn stands_as_text(scene: &Scene) -> bool {
    let lit = scene.swarm().ids().iter().filter_map(|&id| scene.swarm().get(id)).filter(|drone| drone.light != [0; 3]);
    lit.map(|drone| drone.position.y.abs()).reduce(f64::max).unwrap() < 0.01
}

#[test]
fn text_is_previewed_in_seconds_and_then_needs_no_frames() {
    let mut scene = load(document(100, &[]));
    assert_eq!(scene.advance(0.1), Some(Duration::ZERO));
    scene.fly_to(Step::text("HI"));
    scene.finish_work();
    let (rate, real_s) = scene.player.preview_rate().unwrap();
    assert!(rate > 1.0 && real_s > 5.0 && !stands_as_text(&scene));

    let frames = (0..1000).take_while(|_| scene.advance(0.1).is_some()).count();
    assert!((45..70).contains(&frames) && stands_as_text(&scene), "{frames} frames");
    let versions = scene.swarm().versions();
    assert_eq!((scene.advance(0.1), scene.swarm().versions()), (None, versions));

    scene.edit(|document| document.fleet.count = 60);
    scene.finish_work();
    scene.advance(60.0);
    assert!(scene.swarm().len() == 60 && stands_as_text(&scene));
    scene.cruise();
    scene.finish_work();
    assert!(scene.advance(60.0).is_some() && !stands_as_text(&scene));
}

#[test]
fn flying_and_cruising_never_cost_the_storyboard() {
    let mut scene = load(document(30, &["A"]));
    scene.fly_to(Step::text("I"));
    scene.finish_work();
    assert!(scene.take_messages()[0].to_string().contains("step 2") && scene.history().has_unsaved_changes());
    let first_s = scene.content().cues()[0].time_s;
    assert_eq!((scene.player.clock.time_s(), scene.player.clock.is_playing()), (first_s + 10.0, true));
    scene.cruise();
    assert!(scene.take_messages()[0].to_string().contains("new scene"));
    assert_eq!(scene.document(), &document(30, &["A", "I"]));
    scene.undo();
    scene.finish_work();
    assert_eq!((scene.content().steps().len(), scene.player.target()), (1, None));
}

#[test]
fn a_shape_that_cannot_be_made_leaves_the_cruise_running() {
    let mut scene = load(document(30, &[]));
    scene.fly_to(Step::text(" "));
    scene.fly_to(Step::new(Shape::Image("missing.png".into())));
    scene.finish_work();
    assert_eq!(errors(&mut scene).len(), 2);
    assert_eq!(scene.advance(60.0), Some(Duration::ZERO));
}

#[test]
fn a_shape_that_cannot_be_made_leaves_the_drones_on_their_way_to_the_last_one() {
    let mut scene = load(document(3000, &[]));
    scene.fly_to(Step::text("HI"));
    // The drones have halted, and their route is still being found.
    wait_until(&mut scene, |scene| scene.player.target().is_some());
    scene.fly_to(Step::new(Shape::Image("missing.png".into())));
    scene.finish_work();
    scene.advance(600.0);
    assert!(errors(&mut scene).len() == 1 && stands_as_text(&scene));
}

#[test]
fn an_edited_storyboard_flies_as_it_does_when_opened_afresh() {
    let folder = tempfile::tempdir().unwrap();
    let points = folder.path().join("points.csv");
    let write = |gap_m: f64| {
        let rows: String =
            (0..40).map(|i| format!("0,{},{}\n", (i % 8) as f64 * gap_m, 20.0 + (i / 8) as f64 * gap_m)).collect();
        std::fs::write(&points, format!("x,y,z\n{rows}")).unwrap();
    };
    write(5.0);
    let mut storyboard = document(40, &["A", "B", "C", "A"]);
    storyboard.steps.insert(2, Step::new(Shape::Points(points.clone())));
    storyboard.steps.push(Step::new(Shape::Points(folder.path().into())));
    let mut scene = load(storyboard);
    write(3.25);
    scene.edit(|document| document.steps[0] = Step::text("X"));
    scene.finish_work();

    let shows = [&scene, &load(scene.document().clone())].map(|it| it.content().to_show(&Progress::default()).unwrap());
    assert!(shows[0].tracks == shows[1].tracks);
    assert!(scene.content().check(&Progress::default()).unwrap().passed);
}

#[test]
fn the_state_at_a_time_does_not_depend_on_the_way_there() {
    let [mut played, mut scrubbed] = [(); 2].map(|()| load(document(30, &["A", "B"])));
    (0..120).for_each(|_| _ = played.advance(0.25));
    for time_s in [70.0, 1e9, -4.0, f64::NAN, 30.0] {
        scrubbed.player.clock.seek(time_s);
        scrubbed.advance(0.0);
    }
    assert!(played.swarm().positions() == scrubbed.swarm().positions());

    played.player.clock.seek(0.0);
    played.player.seek_cue(true);
    assert_eq!(played.player.clock.time_s(), played.content().cues()[0].time_s);
    played.finish_work();
    assert_eq!((played.advance(1e6), played.player.clock.is_playing()), (None, false));
    played.player.clock.set_playing(true);
    assert_eq!(played.player.clock.time_s(), 0.0);
}

#[test]
fn a_found_drone_tells_its_place_heading_and_speed() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.csv");
    // A ten-thousandth of a degree along the equator is 11.132 m.
    let rows = "time,id,lat,lon,alt\n0,Scout 2,0,9,50\n2,Scout 2,0,9,50\n0,Scout,0,9,90\n2,Scout,0,9.0002,90\n";
    std::fs::write(&log, rows).unwrap();
    let mut scene = load(Document { files: vec![log], ..Document::default() });
    scene.advance(1.0);
    assert_eq!(
        [" scout ", "t 2", "owl"].map(|name| scene.player.find(name)),
        [Some(DroneId(1)), Some(DroneId(0)), None]
    );

    let matrices = scene.swarm().versions().matrices;
    scene.player.pick(Some(DroneId(1)));
    assert_eq!(scene.swarm().versions().matrices, matrices);
    let details = scene.player.details(scene.player.picked().unwrap()).unwrap();
    assert!((details.place.lon_deg - 9.0001).abs() < 1e-8 && (details.above_sea_m - 90.0).abs() < 0.01, "{details:?}");
    assert!((details.heading_deg - 90.0).abs() < 0.1 && (details.speed.unwrap() - 11.132).abs() < 0.01, "{details:?}");
    assert_eq!(scene.swarm().nearest(DVec3::Z * 1000.0, 1)[0].0, DroneId(1));
}

#[test]
fn a_live_fleet_gives_the_site_and_flags_close_pairs() {
    let lines = [(1, 5), (2, 6), (3, 50)]
        .map(|(id, alt)| format!("{{\"id\": \"v{id}\", \"lat\": -33.5, \"lon\": 151, \"alt\": {alt}}}\n"));
    let options = LiveOptions { lines: Some(Box::new(std::io::Cursor::new(lines.concat()))), ..Default::default() };
    let mut scene = Scene::live(Document::default(), options, &Progress::default()).unwrap();
    wait_until(&mut scene, |scene| scene.swarm().len() == 3 && scene.content().place().has_known_site());
    wait_until(&mut scene, |scene| scene.player.close_pairs().len() == 1);
    assert_eq!((scene.swarm().site().origin().lat_deg, scene.player.close_pairs()[0].pair), (-33.5, [0, 1]));
    let details = scene.player.details(DroneId(2)).unwrap();
    assert!(details.name == "v3" && details.enu.truncate().length() < 0.01 && details.age.is_some(), "{details:?}");
}

#[test]
fn text_that_was_taken_back_is_not_flown_to_later() {
    let mut scene = load(document(30, &["A"]));
    scene.fly_to(Step::text("I"));
    scene.undo();
    scene.finish_work();
    scene.edit(|document| document.steps.clear());
    scene.finish_work();
    assert_eq!(scene.player.target(), None);
}

#[test]
fn a_route_that_is_cancelled_leaves_the_target_that_is_exported() {
    let mut scene = load(document(30, &[]));
    scene.fly_to(Step::text("I"));
    scene.finish_work();
    scene.cruise();
    scene.cancel_work();
    let cues = scene.content().to_show(&Progress::default()).unwrap().cues.len();
    assert_eq!((scene.player.target(), cues), (Some(&Step::text("I")), 1));
}

#[test]
fn more_drones_than_the_device_holds_leave_the_scene_as_it_was() {
    let mut scene = load(document(30, &["A"]));
    scene.set_max_drones(1000);
    scene.edit(|document| document.fleet.count = 1001);
    scene.finish_work();
    assert_eq!(errors(&mut scene), ["1001 drones are more than this graphics device's limit of 1000"]);
    assert_eq!((scene.swarm().len(), scene.document()), (30, &document(30, &["A"])));
}

#[test]
fn a_huge_show_has_no_verdict_until_it_is_asked_for() {
    let mut scene = load(document(30, &["I"]));
    scene.finish_work();
    assert!(scene.checker().report().unwrap().passed);
    scene.edit(|document| document.fleet.count = geoswarm::scene::Checker::MAX_UNASKED_DRONES + 1);
    scene.finish_work();
    assert!(scene.checker().report().is_none());
    scene.check_now();
    scene.advance(0.0);
    assert!(scene.checker().progress().is_some());
}
