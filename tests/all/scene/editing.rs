use std::fs;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use geoswarm::formation::Step;
use geoswarm::safety::Kind;
use geoswarm::scene::{Document, Light};

use super::{document, errors, fixture, load, wait_until};

#[test]
fn the_last_request_wins_and_wakes_the_window() {
    let mut scene = load(document(20, &[]));
    let (wake, woken) = channel();
    scene.set_waker(&geoswarm::job::Waker::new(move || _ = wake.send(())));
    for count in [300_000, 7, 100_000, 33] {
        scene.edit(|document| document.fleet.count = count);
    }
    assert_eq!((scene.swarm().len(), scene.document().fleet.count), (20, 33));
    woken.recv_timeout(Duration::from_secs(60)).unwrap();
    scene.finish_work();
    assert_eq!((scene.swarm().len(), errors(&mut scene)), (33, vec![]));
}

#[test]
fn a_failure_leaves_the_old_scene_and_document() {
    let mut scene = load(document(20, &[]));
    let airframe = scene.swarm().airframe().clone();
    scene.edit(|document| (document.fleet.count, document.model.file) = (50, Some(fixture("ring.svg"))));
    scene.finish_work();
    assert!(errors(&mut scene)[0].contains("ring.svg: not a glTF model"));
    scene.edit(|document| document.fleet.count = 0);
    assert!(errors(&mut scene)[0].starts_with("count must be from 1"));
    assert_eq!((scene.document(), scene.swarm().len(), scene.history().can_undo()), (&document(20, &[]), 20, false));
    assert!(Arc::ptr_eq(&airframe, scene.swarm().airframe()));
}

#[test]
fn only_what_changed_is_loaded_again() {
    let points = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    std::fs::write(&points, "name,x,y,z\na,0,0,50\n").unwrap();
    let steps = vec![Step::new(geoswarm::formation::Shape::Points(points.path().into()))];
    let mut scene = load(geoswarm::scene::Document { steps, ..document(20, &[]) });
    // From here on, planning again would fail.
    drop(points);
    scene.player.clock.seek(20.0);
    scene.edit(|document| (document.light, document.site.bearing_deg) = (Light::Day, Some(90.0)));
    assert!(scene.progress().is_none());
    assert_eq!(scene.content().placement().bearing_deg(), 90.0);

    scene.edit(|document| document.site.origin = "10, 20, 30".parse().ok());
    scene.finish_work();
    assert_eq!((scene.swarm().site().origin().lat_deg, scene.player.clock.time_s()), (10.0, 20.0));
    assert_eq!(errors(&mut scene), [""; 0]);
}

#[test]
fn undo_redo_and_saving_keep_track_of_changes() {
    let mut scene = load(document(20, &[]));
    scene.edit(|document| document.fleet.count = 30);
    assert!(!scene.history().has_unsaved_changes());
    scene.edit(|document| document.steps.push(Step::text("A")));
    scene.amend(|document| document.steps[0].hold_s = 3.0);
    assert!(scene.history().has_unsaved_changes());
    scene.undo();
    assert_eq!(scene.document(), &document(30, &[]));
    scene.redo();
    assert_eq!((scene.document().steps[0].hold_s, scene.history().can_redo()), (3.0, false));

    let folder = tempfile::tempdir().unwrap();
    scene.save(&folder.path().join("a.toml"), None).unwrap();
    assert!(!scene.history().has_unsaved_changes());
    scene.undo();
    assert!(scene.history().has_unsaved_changes());
}

#[test]
fn a_scene_file_that_fails_to_load_or_is_undone_is_not_the_one_that_saving_replaces() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("broken.toml");
    fs::write(&path, "version = 1\nlight = \"day\"\n[[step]]\nimage = \"missing.png\"").unwrap();
    let mut scene = load(document(20, &[]));
    scene.open(&[path]);
    scene.finish_work();
    assert!(errors(&mut scene)[0].contains("missing.png"));
    assert_eq!((scene.history().file(), scene.document()), (None, &document(20, &[])));

    scene.open(&[fixture("scene.toml")]);
    scene.finish_work();
    assert_eq!(scene.history().file(), Some(&*fixture("scene.toml")));
    scene.undo();
    assert_eq!((scene.history().file(), scene.document()), (None, &document(20, &[])));
}

#[test]
fn files_that_change_on_disk_are_read_again() {
    let folder = tempfile::tempdir().unwrap();
    let (log, file) = (folder.path().join("log.csv"), folder.path().join("scene.toml"));
    let rows = |end_s: u32| format!("time,id,lat,lon,alt\n0,a,47,11,600\n{end_s},a,47,11,604\n");
    fs::write(&log, rows(4)).unwrap();
    fs::write(&file, "version = 1\nfiles = [\"log.csv\"]").unwrap();
    let mut scene = load(Document::default());
    scene.open(std::slice::from_ref(&file));
    scene.finish_work();
    scene.player.clock.seek(1.5);

    fs::write(&log, rows(3) + "\n").unwrap();
    wait_until(&mut scene, |scene| scene.player.clock.end_s() == Some(3.0));
    assert_eq!(scene.player.clock.time_s(), 1.5);
    fs::write(&file, "version = 1\nfiles = [\"log.csv\"]\nlight = \"day\"").unwrap();
    wait_until(&mut scene, |scene| scene.document().light == Light::Day);
    assert!(!scene.history().has_unsaved_changes());
}

#[test]
fn turning_the_show_into_a_zone_shows_in_the_report() {
    // Text 100 m wide, and a crowd from 30 m north of its middle.
    let folder = tempfile::tempdir().unwrap();
    let crowd = folder.path().join("crowd.geojson");
    let ring = "[[-0.001, 0.00027], [0.001, 0.00027], [0.001, 0.002], [-0.001, 0.002], [-0.001, 0.00027]]";
    fs::write(&crowd, format!(r#"{{"type": "Polygon", "coordinates": [{ring}]}}"#)).unwrap();
    let mut document = Document { keep_out: vec![crowd], ..document(40, &["I I I"]) };
    document.steps[0].size_m = Some(100.0);
    let mut scene = load(document);
    let kinds = |scene: &mut geoswarm::scene::Scene| {
        scene.finish_work();
        scene.checker().report().unwrap().violations.iter().map(|violation| violation.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds(&mut scene), []);
    assert!(scene.checker().report().unwrap().doubts[0].cause.contains("no site"));
    scene.edit(|document| document.site.origin = "0, 0, 0".parse().ok());
    assert_eq!(kinds(&mut scene), []);
    scene.edit(|document| document.site.bearing_deg = Some(80.0));
    assert_eq!(kinds(&mut scene), [Kind::KeepOut]);
}
