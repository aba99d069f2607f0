//! Unsaved work outlasts its process. Dropping a `Recovery` leaves on disk what a kill does.

use std::fs;
use std::path::Path;

use geoswarm::formation::Step;
use geoswarm::scene::{Conflict, Document, Recovery, RecoveryCopy, Scene};

use super::{document, load};

fn edited(file: &Path, count: usize) -> Scene {
    let mut scene = load(Document::default());
    scene.open(&[file.into()]);
    scene.edit(|document| document.fleet.count = count);
    scene.finish_work();
    scene
}

fn recovered(copy: &RecoveryCopy) -> Scene {
    let mut scene = load(Document::default());
    scene.recover(copy).unwrap();
    scene.finish_work();
    scene
}

#[test]
fn a_copy_is_private_holds_no_key_and_leads_back_to_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, state) = (folder.path().join("a.toml"), folder.path().join("state/recovery"));
    fs::write(&file, "version = 1\nimagery = \"https://tiles.example/{z}/{x}/{y}.png?key=s3cr3t\"").unwrap();
    let scene = edited(&file, 7);
    Recovery::in_folder(state.clone()).keep(scene.history());

    let copies = RecoveryCopy::find(&state);
    assert!(copies.len() == 1 && RecoveryCopy::find(&state).is_empty(), "one window at a time is offered it");
    assert!(!fs::read_to_string(copies[0].path()).unwrap().contains("s3cr3t"));
    #[cfg(unix)]
    for path in [copies[0].path(), state] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
    }
    let again = recovered(&copies[0]);
    assert_eq!(
        (again.document(), again.history().file(), again.history().has_unsaved_changes()),
        (scene.document(), Some(&*file), true)
    );
    assert_eq!(again.history().conflict(&file).unwrap(), None);
}

#[test]
fn a_file_that_changed_after_the_kill_is_not_saved_over_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.toml");
    document(10, &[]).write(&file).unwrap();
    Recovery::in_folder(folder.path().into()).keep(edited(&file, 7).history());
    document(20, &[]).write(&file).unwrap();
    let scene = recovered(&RecoveryCopy::find(folder.path())[0]);
    assert_eq!(scene.history().conflict(&file).unwrap(), Some(Conflict::OutsideEdit));
}

#[test]
fn each_unsaved_scene_has_a_copy_until_it_is_saved_or_let_go() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    let [mut first, mut second, mut third] = [(); 3].map(|()| Recovery::in_folder(state.clone()));
    let with_step = |text: &str| {
        let mut scene = load(document(20, &[]));
        scene.edit(|document| document.steps.push(Step::text(text)));
        scene
    };
    let mut scene = with_step("HIDDEN");
    scene.reset();
    scene.edit(|document| document.steps.push(Step::text("SHOWN")));
    first.keep(scene.history());

    let mut scene = with_step("SAVED");
    second.keep(scene.history());
    scene.save(&folder.path().join("a.toml"), None).unwrap();
    second.keep(scene.history());
    third.keep(with_step("DISCARDED").history());
    third.discard();
    drop((first, second));

    let mut names: Vec<_> = RecoveryCopy::find(&state).iter().map(|copy| copy.document().steps[0].name()).collect();
    names.sort();
    assert_eq!(names, ["HIDDEN", "SHOWN"]);
}
