//! Scene files, editing, playing and views.

mod comments;
mod editing;
mod files;
mod opening;
mod playing;
mod recovery;
mod saving;
mod views;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use geoswarm::formation::Step;
use geoswarm::job::Progress;
use geoswarm::scene::{Document, Message, Scene};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/scene-v1").join(name)
}

fn document(count: usize, texts: &[&str]) -> Document {
    Document {
        fleet: geoswarm::scene::FleetChoice::of(count),
        steps: texts.iter().copied().map(Step::text).collect(),
        ..Document::default()
    }
}

fn load(document: Document) -> Scene {
    Scene::load(document, &Progress::default()).unwrap()
}

fn errors(scene: &mut Scene) -> Vec<String> {
    scene
        .take_messages()
        .into_iter()
        .filter(|message| matches!(message, Message::Error(_)))
        .map(|error| error.to_string())
        .collect()
}

/// Runs frames, in which no time passes, until something has happened in the background.
fn wait_until(scene: &mut Scene, has_happened: impl Fn(&Scene) -> bool) {
    let start = Instant::now();
    while !has_happened(scene) {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
        scene.advance(0.0);
    }
}
