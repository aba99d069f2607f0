//! Saving never puts one scene over another's file.

use std::fs;
use std::path::PathBuf;

use geoswarm::scene::{Conflict, Document, Light, Scene, SceneError};
use tempfile::TempDir;

use super::{document, errors, load, wait_until};

/// A scene that has `a.toml` open, with 10 drones, and the paths of that and of `b.toml`, with 20.
fn two_files() -> (Scene, [PathBuf; 2], TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.toml", "b.toml"].map(|name| folder.path().join(name));
    document(10, &[]).write(&paths[0]).unwrap();
    document(20, &[]).write(&paths[1]).unwrap();
    let mut scene = load(Document::default());
    scene.open(&paths[..1]);
    scene.finish_work();
    (scene, paths, folder)
}

fn file_and_count(scene: &Scene) -> (PathBuf, usize) {
    (scene.history().file().unwrap().into(), scene.document().fleet.count)
}

#[test]
fn placing_an_opened_show_is_work_and_opening_it_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.csv");
    fs::write(&log, "time,x,y,z\n0,0,0,0\n9,0,0,9\n").unwrap();
    let mut placed = Document::default();
    placed.site.origin = "47, 11".parse().ok();
    let mut scene = load(placed);
    scene.open(&[log]);
    scene.finish_work();
    scene.edit(|document| document.light = Light::Day);
    assert!(scene.document().site.origin.is_some() && !scene.history().has_unsaved_changes());
    scene.edit(|document| document.site.bearing_deg = Some(30.0));
    assert!(scene.history().has_unsaved_changes());
}

#[test]
fn a_report_does_not_vouch_for_a_file_that_has_changed() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Default::default());
    let log = folder.path().join("log.csv");
    fs::write(&log, "time,x,y,z\n0,0,0,0\n9,0,0,9\n").unwrap();
    let document = Document { files: vec![log.clone()], ..Document::default() };
    let content = geoswarm::scene::Content::load(document, &progress).unwrap().value;
    assert_eq!(content.check_for_report(&progress).unwrap().files[0].name, "log.csv");
    fs::write(&log, "time,x,y,z\n0,0,0,0\n9,0,0,900\n").unwrap();
    assert!(content.check_for_report(&progress).unwrap_err().to_string().contains("has changed"));
}

#[test]
fn a_document_keeps_its_file_while_it_loads_and_through_undo() {
    let (mut scene, [a, b], _folder) = two_files();
    scene.open(std::slice::from_ref(&b));
    assert_eq!(file_and_count(&scene), (b.clone(), 20));
    scene.undo();
    scene.finish_work();
    assert_eq!(file_and_count(&scene), (a.clone(), 10));
    scene.redo();
    assert_eq!((file_and_count(&scene), scene.history().has_unsaved_changes()), ((b, 20), false));
    scene.cancel_work();
    assert_eq!(file_and_count(&scene), (a, 10));
}

#[test]
fn a_file_with_a_bad_limit_is_not_opened() {
    let (mut scene, [a, b], _folder) = two_files();
    fs::write(&b, "version = 1\n[limits]\nmin_distance_m = -1").unwrap();
    scene.open(&[b]);
    scene.finish_work();
    assert!(errors(&mut scene)[0].contains("b.toml"));
    assert_eq!(file_and_count(&scene), (a, 10));
}

#[test]
fn a_file_that_is_mended_after_a_failed_reload_is_read_again() {
    let (mut scene, [a, _], _folder) = two_files();
    fs::write(&a, "version = 1\nlight = \"day\"\n[[step]]\nimage = \"missing.png\"").unwrap();
    let mut failures = Vec::new();
    for _ in (0..6000).take_while(|_| {
        scene.advance(0.0);
        failures = errors(&mut scene);
        failures.is_empty()
    }) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(failures[0].contains("missing.png"));
    assert_eq!((scene.document(), scene.history().has_unsaved_changes()), (&document(10, &[]), false));

    document(30, &[]).write(&a).unwrap();
    wait_until(&mut scene, |scene| scene.swarm().len() == 30);
    scene.undo();
    assert_eq!((file_and_count(&scene), scene.history().has_unsaved_changes()), ((a, 10), true));
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_read_again_each_time_an_editor_replaces_it() {
    let (mut scene, [a, b], _folder) = two_files();
    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("link.toml");
    std::os::unix::fs::symlink(&a, &link).unwrap();
    scene.open(&[link]);
    scene.finish_work();
    for count in [30, 40] {
        document(count, &[]).write(&b).unwrap();
        fs::rename(&b, &a).unwrap();
        wait_until(&mut scene, |scene| scene.swarm().len() == count);
    }
}

#[test]
fn a_file_is_read_again_after_its_folder_was_made_anew() {
    let parent = tempfile::tempdir().unwrap();
    let (folder, mut scene) = (parent.path().join("show"), load(Document::default()));
    let log = folder.join("log.csv");
    let write = |end_s: u32| {
        fs::create_dir(&folder).unwrap();
        fs::write(&log, format!("time,x,y,z\n0,0,0,0\n{end_s},0,0,9\n")).unwrap();
    };
    write(9);
    scene.open(std::slice::from_ref(&log));
    scene.finish_work();

    fs::rename(&folder, parent.path().join("old")).unwrap();
    write(10);
    wait_until(&mut scene, |scene| scene.content().duration_s() == Some(10.0));

    // An edit that fails puts the log back on watch while it is not there.
    fs::remove_dir_all(&folder).unwrap();
    scene.edit(|document| document.files = vec![parent.path().join("missing.csv")]);
    scene.finish_work();
    write(11);
    wait_until(&mut scene, |scene| scene.content().duration_s() == Some(11.0));
}

#[test]
fn a_file_that_is_dropped_with_a_scene_file_is_an_unsaved_change() {
    let (mut scene, [_, b], _folder) = two_files();
    scene.open(&[b, super::fixture("ring.svg")]);
    scene.finish_work();
    assert!(scene.history().has_unsaved_changes());
}

#[test]
fn the_light_outlasts_another_edit_that_fails() {
    let mut scene = load(document(10, &[]));
    scene.edit(|document| document.model.file = Some("missing.glb".into()));
    scene.edit(|document| document.light = Light::Day);
    scene.finish_work();
    assert_eq!(scene.document(), &Document { light: Light::Day, ..document(10, &[]) });
}

#[test]
fn a_scene_that_could_not_be_read_back_is_not_written() {
    let (_, [a, _], _folder) = two_files();
    assert!(document(5, &[" "]).write(&a).is_err());
    assert_eq!(Document::read(&a).unwrap(), document(10, &[]));
}

#[test]
fn an_outside_edit_or_another_scene_is_replaced_only_when_agreed() {
    let (mut scene, [a, b], _folder) = two_files();
    let conflict = |scene: &mut Scene, path| match scene.save(path, None) {
        Err(SceneError::Conflict(_, conflict)) => Some(conflict),
        saved => saved.map(|()| None).unwrap(),
    };
    scene.edit(|document| document.fleet.count = 11);
    fs::write(&a, format!("# Mine\n{}", fs::read_to_string(&a).unwrap())).unwrap();
    assert_eq!([(); 2].map(|()| conflict(&mut scene, &a)), [None; 2]);
    assert!(fs::read_to_string(&a).unwrap().starts_with("# Mine\n"));

    for outside in ["version = 1\n[fleet]\ncount = 12", "version = 1\n[fleet"] {
        fs::write(&a, outside).unwrap();
        assert_eq!(conflict(&mut scene, &a), Some(Conflict::OutsideEdit));
        assert_eq!(fs::read_to_string(&a).unwrap(), outside);
    }
    assert_eq!(conflict(&mut scene, &b), Some(Conflict::OtherScene));
    for path in [a, b] {
        scene.save_over(&path, None).unwrap();
        assert_eq!(Document::read(&path).unwrap().fleet.count, 11);
    }
}

#[test]
fn the_site_that_a_live_fleet_gives_is_no_outside_edit() {
    let (_, [a, _], _folder) = two_files();
    let lines = std::io::Cursor::new("{\"id\": 1, \"lat\": -33.5, \"lon\": 151, \"alt\": 5}\n");
    let options = geoswarm::live::LiveOptions { lines: Some(Box::new(lines)), ..Default::default() };
    let mut scene = Scene::live(document(10, &[]), options, &Default::default()).unwrap();
    scene.set_file(a.clone(), document(10, &[]));
    wait_until(&mut scene, |scene| scene.content().place().has_known_site());
    assert_eq!(scene.history().conflict(&a).unwrap(), None);
}
