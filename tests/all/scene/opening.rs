//! Opening a show into a scene, and starting anew.

use std::path::PathBuf;

use geoswarm::formation::Step;
use geoswarm::job::Progress;
use geoswarm::scene::{Document, Light, Scene, View};
use glam::UVec2;
use tempfile::TempDir;

use super::{document, errors, fixture, load};

/// A storyboard at 47 N with a bearing of 5 and a camera, saved as `design.toml`, beside `show.skyc`, which stands at
/// 48 N with a bearing of 70, and `show.zip`, which has no location.
fn design() -> (Scene, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let placed = |origin: &str, bearing_deg| {
        let mut document = Document { light: Light::Day, ..document(10, &["I"]) };
        (document.site.origin, document.site.bearing_deg) = (origin.parse().ok(), Some(bearing_deg));
        load(document)
    };
    for name in ["show.skyc", "show.zip"] {
        placed("48, 11, 500", 70.0).content().export(&folder.path().join(name), &Progress::default()).unwrap();
    }
    let mut scene = placed("47, 11", 5.0);
    let camera = scene.player.stage().orbit(View::Top, UVec2::splat(100));
    scene.save(&folder.path().join("design.toml"), Some(camera)).unwrap();
    (scene, folder)
}

fn open(scene: &mut Scene, path: PathBuf) {
    scene.open(&[path]);
    scene.finish_work();
}

fn latitude_and_bearing(scene: &Scene) -> (f64, f64) {
    let placement = scene.content().placement();
    (placement.site().origin().lat_deg, placement.bearing_deg())
}

#[test]
fn an_opened_show_stands_at_its_own_location_in_a_new_document() {
    let (mut scene, folder) = design();
    let before = scene.document().clone();
    open(&mut scene, folder.path().join("show.skyc"));
    assert_eq!(
        (latitude_and_bearing(&scene), scene.history().file(), scene.history().has_unsaved_changes()),
        ((48.0, 70.0), None, false)
    );
    let Document { steps, camera, light, .. } = scene.document().clone();
    assert_eq!((steps, camera, light, scene.take_messages().len()), (vec![], None, Light::Day, 0));

    for bearing_deg in [80.0, 90.0] {
        scene.amend(|document| document.site.bearing_deg = Some(bearing_deg));
    }
    let messages = scene.take_messages();
    assert!(messages.len() == 1 && messages[0].to_string().contains("is replaced by the bearing"), "{messages:?}");
    scene.undo();
    scene.finish_work();
    assert_eq!((scene.document(), scene.history().file()), (&before, Some(&*folder.path().join("design.toml"))));
}

#[test]
fn the_site_outlasts_a_show_that_has_none_or_cannot_be_read() {
    let (mut scene, folder) = design();
    let before = scene.document().clone();
    std::fs::write(folder.path().join("empty.skyc"), "").unwrap();
    open(&mut scene, folder.path().join("empty.skyc"));
    assert_eq!((errors(&mut scene).len(), scene.document(), scene.history().file().is_some()), (1, &before, true));
    open(&mut scene, folder.path().join("show.zip"));
    assert_eq!((latitude_and_bearing(&scene), scene.document().site), ((47.0, 5.0), before.site));
}

#[test]
fn a_storyboard_stays_unsaved_behind_a_show_or_a_new_scene() {
    let (_, folder) = design();
    let mut scene = load(document(10, &[]));
    scene.edit(|document| document.steps.push(Step::text("A")));
    open(&mut scene, folder.path().join("show.skyc"));
    assert!(scene.history().has_unsaved_changes());
    scene.reset();
    scene.finish_work();
    assert_eq!(
        (scene.document(), scene.swarm().len(), scene.history().has_unsaved_changes()),
        (&Document::default(), 200, true)
    );
    scene.save(&folder.path().join("new.toml"), None).unwrap();
    (0..2).for_each(|_| scene.undo());
    assert_eq!(
        (scene.document(), scene.history().file(), scene.history().has_unsaved_changes()),
        (&document(10, &["A"]), None, true)
    );
}

#[test]
fn live_text_parts_from_the_scene_file_of_a_show() {
    let (mut scene, folder) = design();
    open(&mut scene, folder.path().join("show.skyc"));
    scene.save(&folder.path().join("show.toml"), None).unwrap();
    scene.fly_to(Step::text("I"));
    scene.finish_work();
    assert_eq!((scene.history().file(), scene.player.target()), (None, Some(&Step::text("I"))));
}

#[test]
fn zones_wait_for_a_bearing_and_stay_out_of_snapshots() {
    let (_, folder) = design();
    let mut document = Document::read(&fixture("scene.toml")).unwrap();
    (document.files, document.site.bearing_deg) = (vec![folder.path().join("show.zip")], None);
    let mut scene = load(Document { log: Default::default(), ..document });
    scene.finish_work();
    assert!(scene.checker().report().unwrap().doubts[0].remedy.contains("Set the bearing"));
    scene.edit(|document| document.site.bearing_deg = Some(0.0));
    scene.finish_work();
    assert!(!scene.checker().report().unwrap().clearances.is_empty());
    assert_eq!((scene.player.stage().scenery().prisms.len(), scene.player.snapshot().scenery().prisms.len()), (2, 0));
}
