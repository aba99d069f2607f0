//! Opening, saving, exporting and closing.

use std::path::{Path, PathBuf};

use super::*;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Window {
    pub(super) fn drop_file(&mut self, path: &Path) {
        self.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path.into())));
        self.0.run_steps(2);
    }

    fn export(&mut self, item: &str, path: &Path) {
        self.click("Export");
        self.click(item);
        self.enter("Path", path.to_str().unwrap());
    }
}

#[test]
fn closing_asks_only_when_work_would_be_lost() {
    let mut looked_at = Window::open(Document::default());
    looked_at.click("50");
    looked_at.viewer_mut().request_close();
    assert!(looked_at.viewer().is_closed());

    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(storyboard(&["A"]));
    window.enter("New step", "B");
    window.viewer_mut().request_close();
    window.0.run_steps(3);
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.viewer().is_closed() && !window.shows("unsaved"));

    window.viewer_mut().request_close();
    window.0.run_steps(3);
    window.click("Save");
    window.until(|window| window.shows("Path"));
    window.enter("Path", folder.path().join("show").to_str().unwrap());
    assert!(window.viewer().is_closed());
    let saved = Document::read(&folder.path().join("show.toml")).unwrap();
    assert!(saved.steps.len() == 2 && saved.camera.is_some());
}

#[test]
fn exports_open_again_and_replace_nothing_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let [picture, show, report] = ["view.png", "show.skyc", "report.html"].map(|name| folder.path().join(name));
    image::RgbImage::new(1, 1).save(&picture).unwrap();
    let mut window = Window::open(storyboard(&["A"]));
    window.pause();
    window.export("Screenshot…", &picture);
    window.settle();
    assert_eq!(image::image_dimensions(&picture).unwrap(), (1, 1));
    window.click("Replace");
    window.until(|window| window.shows(&format!("Saved {}", picture.display())));
    assert_eq!(image::image_dimensions(&picture).unwrap(), window.picture_place().1.into());

    window.export("Safety report…", &report);
    window.export("Show file…", &show);
    window.until(|_| show.exists() && report.exists());
    window.drop_file(&show);
    window.until(|window| window.scene().content().document().files == [show.clone()]);
    assert_eq!(window.scene().swarm().len(), 50);

    for (item, cause) in [("Show file…", "would replace an input"), ("Safety report…", "must end in .html")] {
        window.export(item, &show);
        assert!(window.shows(cause) && !window.shows("Replace"));
        window.click("Cancel");
    }
}

#[test]
fn a_dropped_zone_gets_the_role_that_the_user_gives_and_an_unsafe_export_needs_their_word() {
    let folder = tempfile::tempdir().unwrap();
    let [zone, show] = ["fence.geojson", "show.skyc"].map(|name| folder.path().join(name));
    let ring = "[[11.34, 47.25], [11.35, 47.25], [11.35, 47.27], [11.34, 47.27], [11.34, 47.25]]";
    std::fs::write(&zone, format!(r#"{{"type": "Polygon", "coordinates": [{ring}]}}"#)).unwrap();
    let mut window = Window::open(storyboard(&["A"]));
    window.pause();
    window.drop_file(&zone);
    window.until(|window| window.shows("What are these areas?"));
    window.click("Zones to keep out of");
    window.click("Safety");
    window.until(|window| window.shows("Cannot tell") && window.shows("no site"));
    assert_eq!((window.scene().document().keep_out.len(), window.scene().document().fences.len()), (1, 0));

    window.click("Site");
    window.click("Use this place");
    window.settle();
    assert_eq!(window.scene().document().site.origin.unwrap().height_m, Some(581.0));
    for (answer, is_written) in [("Do not export", false), ("Export anyway", true)] {
        window.export("Show file…", &show);
        window.until(|window| window.shows("does not pass") && window.shows("50 drones, worst"));
        window.click(answer);
        window.until(|window| !window.shows("is not written yet") && (!is_written || window.shows("Saved")));
        assert_eq!(show.exists(), is_written);
    }
}

#[test]
fn a_limit_that_is_edited_is_planned_to() {
    let mut scene = Scene::load(storyboard(&["A"]), &Progress::default()).unwrap();
    scene.edit(|document| (document.limits.min_distance_m, document.limits.max_altitude_m) = (Some(6.0), Some(400.0)));
    let mut window = Window::on(&crate::gpu(), scene, 1.0);
    let closest_m =
        |window: &Window| window.scene().checker().report().and_then(|report| Some(report.min_separation.as_ref()?.m));
    window.until(|window| closest_m(window).is_some_and(|m| m >= 6.0));
    assert!(window.scene().checker().report().unwrap().passed);
}

#[test]
fn saving_asks_before_it_replaces_an_outside_edit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    storyboard(&["A"]).write(&path).unwrap();
    let mut window = Window::open(Document::default());
    window.drop_file(&path);
    window.until(|window| window.scene().swarm().len() == 50);
    window.click("Show");
    window.enter("New step", "B");
    storyboard(&["X", "Y", "Z"]).write(&path).unwrap();
    window.press(Modifiers::COMMAND, Key::S);
    window.until(|window| window.shows("Another program has changed"));
    assert_eq!(Document::read(&path).unwrap().steps.len(), 3);
    window.click("Replace");
    assert_eq!(Document::read(&path).unwrap().steps.len(), 2);
}

#[test]
fn unsaved_work_is_offered_until_a_window_is_closed_on_it() {
    let folder = tempfile::tempdir().unwrap();
    let open = |texts| {
        let mut window = Window::open(storyboard(texts));
        let context = window.0.ctx.clone();
        window.viewer_mut().recover_in(&context, folder.path().into());
        window
    };
    let end = |mut window: Window| window.0.state_mut().take().unwrap().finish().unwrap();
    let mut window = open(&["A"]);
    window.enter("New step", "B");
    end(window);
    for (answer, steps) in [("Not now", &["C"][..]), ("Recover", &["A", "B"]), ("Recover", &["A", "B"])] {
        let mut window = open(&["C"]);
        window.until(|window| window.shows("Recover unsaved work?"));
        window.0.run_steps(3);
        window.click(answer);
        window.until(|window| window.scene().progress().is_none());
        assert_eq!(window.step_names(), steps);
        end(window);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
    let mut window = open(&["C"]);
    window.until(|window| window.shows("Recover unsaved work?"));
    window.0.run_steps(3);
    window.click("Discard");
    window.enter("New step", "D");
    window.viewer_mut().request_close();
    window.0.run_steps(3);
    window.click("Discard and close");
    end(window);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_cancelled_video_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(storyboard(&["A"]));
    window.pause();
    window.export("Video…", &folder.path().join("frame.png"));
    window.click("Cancel");
    window.until(|window| !window.shows("frame.png"));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_broken_file_gives_a_message_and_leaves_the_scene() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("broken.glb");
    std::fs::write(&model, "glTF").unwrap();
    let mut window = Window::open(storyboard(&[]));
    window.drop_file(&model);
    window.until(|window| window.shows("Dismiss") && window.shows("Built-in quadcopter"));
    assert!(window.shows("broken.glb"));
    // The message drops into the place of the progress bar.
    window.0.run_steps(3);
    window.click("Dismiss");
    assert!(!window.shows("broken.glb"));
}

#[test]
fn a_scene_file_reaches_its_server_only_once_the_user_allows_it() {
    let (folder, server) = (tempfile::tempdir().unwrap(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    server.set_nonblocking(true).unwrap();
    let (path, address) = (folder.path().join("scene.toml"), server.local_addr().unwrap());
    let imagery = format!("http://{address}/{{z}}/{{x}}/{{y}}.png").parse().ok();
    Document { imagery, ..storyboard(&[]) }.write(&path).unwrap();
    let mut window = Window::open(Document::default());
    window.drop_file(&path);
    window.until(|window| window.scene().swarm().len() == 50);
    window.pause();
    assert!(server.accept().is_err());
    window.click("Allow the network");
    window.until(|_| server.accept().is_ok());
}
