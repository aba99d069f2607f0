//! The storyboard, the timeline, the site and the safety check.

use geoswarm::live::LiveOptions;
use geoswarm::scene::Clock;

use super::*;

#[test]
fn steps_are_added_reordered_removed_and_undone() {
    let mut window = Window::open(storyboard(&["A"]));
    window.enter("New step", "B");
    window.enter("New step", "C");
    window.click("Advance step 3");
    assert_eq!(window.step_names(), ["A", "C", "B"]);
    window.click("Remove step 1");
    assert_eq!(window.step_names(), ["C", "B"]);
    window.click("Undo");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.step_names(), ["A", "B", "C"]);
    window.click("Redo");
    window.until(|window| window.scene().progress().is_none());
    let cues = &window.scene().content().cues();
    assert_eq!(cues.iter().map(|cue| &cue.name).collect::<Vec<_>>(), ["A", "C", "B"]);
}

#[test]
fn the_timeline_plays_pauses_scrubs_and_steps() {
    let mut window = Window::open(storyboard(&["A"]));
    window.pause();
    let (bar, end_s) = (window.0.get_by_label("Timeline").rect(), window.scene().player.clock.end_s().unwrap());
    window.drag(bar.center(), vec2(bar.width() / 4.0, 0.0));
    let scrubbed_s = window.scene().player.clock.time_s();
    assert!((scrubbed_s / end_s - 0.75).abs() < 0.01, "{scrubbed_s} of {end_s}");
    window.click("One frame on");
    assert_eq!(window.scene().player.stage().time_s(), scrubbed_s + Clock::FRAME_S);
    window.press(Modifiers::SHIFT, Key::ArrowLeft);
    let cue_s = window.scene().content().cues()[0].time_s;
    assert_eq!(window.scene().player.clock.time_s(), cue_s);
    window.click("Play");
    assert!(window.scene().player.clock.time_s() > cue_s);
}

#[test]
fn the_site_is_typed_or_clicked_and_a_drag_turns_it_in_one_undo_step() {
    let mut window = Window::open(storyboard(&[]));
    window.pause();
    window.click("Site");
    window.enter("Coordinates", "33°51′S 151°12′E");
    window.click("Top");
    window.settle();
    let typed = *window.scene().swarm().site();
    assert!((typed.origin().lat_deg + 33.85).abs() < 1e-9 && (typed.origin().lon_deg - 151.2).abs() < 1e-9);

    window.click("Place by a click on the map");
    window.click_at(window.middle() - vec2(0.0, 100.0));
    window.settle();
    let moved = typed.enu_from_geodetic(window.scene().swarm().site().origin());
    assert!(moved.y > 5.0 && moved.x.abs() < 3.0, "up the picture is north, not {moved}");

    let slider = window.0.get_by_role_and_label(Role::Slider, "Bearing").rect();
    window.drag(slider.left_center() + vec2(20.0, 0.0), vec2(60.0, 0.0));
    assert!(window.scene().content().placement().bearing_deg() > 90.0);
    window.click("Undo");
    assert_eq!(window.scene().document().site.bearing_deg, None);
}

#[test]
fn a_click_on_a_violation_goes_to_its_moment_and_its_drones() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, path) = (Document::default(), folder.path().join("crossing.csv"));
    std::fs::write(&path, "time,drone,x,y,z\n0,a,-99,0,30\n40,a,99,0,30\n0,b,99,1,30\n40,b,-99,1,30\n").unwrap();
    document.files.push(path);
    let mut window = Window::open(document);
    window.click("Safety");
    window.until(|window| window.shows("Failed"));
    let violation = window.scene().checker().report().unwrap().violations[0].clone();
    window.0.get_all_by_label_contains(&violation.who()).next().unwrap().click();
    window.settle();
    assert_eq!(window.scene().player.clock.time_s(), violation.t);
    for &id in &violation.drones {
        let position = window.scene().swarm().get(DroneId(id as u32)).unwrap().position;
        assert!(position.distance(window.camera().eye) < 50.0);
        assert!(window.place_of(DroneId(id as u32)).distance(window.middle()) < 180.0);
    }
}

#[test]
fn a_live_fleet_shows_its_counters_and_vehicles() {
    let lines = r#"{"id": "ant", "lat": 47.0, "lon": 11.0, "alt": 600, "battery": 80}
        {"id": "bee", "lat": 47.0, "lon": 11.0, "alt": 601}
        not JSON
    "#;
    let options = LiveOptions { lines: Some(Box::new(lines.as_bytes())), ..Default::default() };
    let scene = Scene::live(Document::default(), options, &Progress::default()).unwrap();
    let mut window = Window::on(&crate::gpu(), scene, 1.0);
    window.until(|window| window.shows("The input has ended") && window.figure("Vehicles") == "2");
    assert_eq!(window.figure("Unreadable"), "1");
    window.enter("Name", "ANT");
    window.until(|window| window.shows("Battery"));
    assert_eq!(window.figure("Battery"), "80%");
}
