//! What every panel works on.

use std::path::PathBuf;

use egui::Ui;

use super::files::{Files, Purpose};
use super::messages::Messages;
use super::view::SceneView;
use super::widgets::{self, FileRequest};
use crate::scene::{Document, Scene, View};
use crate::swarm::DroneId;

pub(super) struct Desk {
    pub scene: Scene,
    pub view: SceneView,
    pub messages: Messages,
    pub files: Files,
    /// When the button was pressed whose drag made the last edit.
    pub edited_by_press: Option<f64>,
}

impl Desk {
    /// Lets `controls` change the document. One drag is one step of undo.
    pub fn edit(&mut self, ui: &mut Ui, controls: impl FnOnce(&mut Ui, &mut Self, &mut Document)) {
        let before = self.scene.document().clone();
        let mut edited = before.clone();
        controls(ui, self, &mut edited);
        if edited == before {
            return;
        }
        let press = ui.input(|input| input.pointer.press_start_time());
        if press.is_some() && press == std::mem::replace(&mut self.edited_by_press, press) {
            self.scene.amend(|document| *document = edited);
        } else {
            self.scene.edit(|document| *document = edited);
        }
    }

    /// Picks the first of some drones, names them all, and moves in on them.
    pub fn frame_drones(&mut self, ids: Vec<DroneId>) {
        self.scene.pick(ids.first().copied());
        self.view.rig.go_to(self.scene.stage().orbit(View::Drones(&ids), self.view.size_px()));
        self.view.labels.involved = ids;
    }

    /// A row that shows a file, and lets the user choose another or none.
    pub fn file_row(&mut self, ui: &mut Ui, label: &str, path: &mut Option<PathBuf>, none: &str, purpose: Purpose) {
        match widgets::row(ui, label, |ui| widgets::file(ui, path.as_deref(), none)) {
            Some(FileRequest::Choose) => self.ask_for(purpose),
            Some(FileRequest::Clear) => *path = None,
            None => {}
        }
    }
}
