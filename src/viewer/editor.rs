//! What every panel works on.

use std::collections::VecDeque;
use std::path::PathBuf;

use egui::Ui;

use super::exports::Exports;
use super::messages::Messages;
use super::prompt::Prompt;
use super::view::SceneView;
use crate::formation::Step;
use crate::scene::{Document, Scene, View};
use crate::swarm::DroneId;

pub(super) struct Editor {
    pub scene: Scene,
    pub view: SceneView,
    pub messages: Messages,
    /// The question for a path that is on screen.
    pub prompt: Option<Prompt>,
    /// A font that was chosen for the text box, until the box takes it.
    pub chosen_font: Option<PathBuf>,
    /// Files of zones that were opened, until the user says what each is for.
    pub zone_files: VecDeque<PathBuf>,
    pub exports: Exports,
    /// The start time of the mouse press that made the last edit, which tells one drag from the next.
    edited_by_press: Option<f64>,
    /// The step of the storyboard to show formed, once it is planned.
    pub step_to_show: Option<usize>,
}

impl Editor {
    pub fn new(scene: Scene, view: SceneView) -> Self {
        let (messages, zone_files, exports) = Default::default();
        Self {
            scene,
            view,
            messages,
            prompt: None,
            chosen_font: None,
            zone_files,
            exports,
            edited_by_press: None,
            step_to_show: None,
        }
    }

    /// Makes `step` the storyboard's last, in place of any opened show, and shows it formed.
    pub fn add_step(&mut self, step: Step) -> bool {
        let is_valid = self.messages.ok(step.validate()).is_some();
        if is_valid {
            self.step_to_show = Some(self.scene.document().steps.len());
            self.view.rig.await_subject(View::Whole);
            self.scene.edit(|document| {
                document.files.clear();
                document.steps.push(step);
            });
        }
        is_valid
    }

    /// Goes to the step that is to be shown, once it is planned.
    pub fn show_step(&mut self) {
        if self.scene.progress().is_none()
            && let Some(index) = self.step_to_show.take()
            && let Some(cue) = self.scene.content().cues().get(index)
        {
            self.pause_at(cue.time_s);
        }
    }

    pub fn pause_at(&mut self, time_s: f64) {
        self.scene.player.clock.set_playing(false);
        self.scene.player.clock.seek(time_s);
    }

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
        self.scene.player.pick(ids.first().copied());
        self.view.rig.go_to(self.scene.player.stage().orbit(View::Drones(&ids), self.view.size_px()));
        self.view.labels.involved = ids;
    }
}
