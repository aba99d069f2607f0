//! Opening, saving and exporting: what to ask for, and what to do with the answer.

use std::path::{Path, PathBuf};

use egui::{Button, Ui};

use super::editor::Editor;
use super::messages::Tone;
use super::prompt::{Answer, Prompt};
use super::purpose::{FILE_EXISTS, Objection, Purpose};
use super::widgets::{self, Icon};
use super::{exports, main_file};
use crate::formation::{Shape, Step};
use crate::scene::{ModelChoice, Role, View};

impl Editor {
    pub fn ask_for(&mut self, purpose: Purpose) {
        if let Purpose::Export(export) = purpose {
            self.exports.suggest(export, &self.scene, &self.view);
        }
        let suggestion = purpose.question().writes.first().map_or_else(PathBuf::new, |extension| {
            let path = main_file(&self.scene).unwrap_or(Path::new("swarm")).with_extension(extension);
            let is_refused =
                path.exists() && matches!(purpose.objection(&self.scene, &path), Some(Objection::Refused(_)));
            let path = if is_refused { path.with_extension(format!("exported.{extension}")) } else { path };
            std::path::absolute(path).unwrap_or_default()
        });
        self.prompt = Some(Prompt::new(purpose, &suggestion, None));
    }

    pub fn open(&mut self, paths: &[PathBuf]) {
        self.messages.clear();
        self.view.rig.await_subject(View::Opening);
        let is_zones = |path: &PathBuf| Role::of(path, &self.scene.document().log).ok() == Some(Role::Zones);
        let (zones, others): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_zones);
        self.zone_files.extend(zones);
        self.scene.open(&others);
    }

    /// Starts again from the default scene, in a step that can be undone.
    pub fn reset(&mut self) {
        self.messages.clear();
        self.view.rig.await_subject(View::Opening);
        self.scene.reset();
    }

    /// Saves to the scene's own file. It asks for one if there is none, or if saving there would lose something.
    pub fn save(&mut self) {
        let Some(path) = self.scene.history().file().map(Path::to_owned) else { return self.ask_for(Purpose::Save) };
        match Purpose::Save.objection(&self.scene, &path).filter(|objection| *objection != FILE_EXISTS) {
            None => self.save_to(&path),
            objection => self.prompt = Some(Prompt::new(Purpose::Save, &path, objection)),
        }
    }

    fn save_to(&mut self, path: &Path) {
        if self.messages.ok(self.scene.save_over(path, self.view.rig.orbit())).is_some() {
            self.messages.add(Tone::News, exports::saved(path));
        }
    }

    /// Opens dropped files, and shows the question that is being asked.
    pub fn handle_files(&mut self, context: &egui::Context) {
        self.ask_for_role(context);
        self.exports.ask_to_force(context);
        let dropped: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        let Some(prompt) = &mut self.prompt else {
            if !dropped.is_empty() {
                self.open(&dropped);
            }
            return;
        };
        let purpose = prompt.purpose;
        let dropped = Some(dropped).filter(|paths| !paths.is_empty() && purpose.question().writes.is_empty());
        let answer = prompt.show(context, &self.scene, &mut self.exports);
        let Some(answer) = answer.or(dropped.map(Answer::Paths)) else { return };
        self.prompt = None;
        match answer {
            Answer::Paths(paths) if purpose == Purpose::Open => self.open(&paths),
            Answer::Paths(paths) => paths.into_iter().for_each(|path| self.use_path(context, purpose, path)),
            Answer::Cancelled => {}
        }
    }

    /// A name or tag could make a fence of a no-fly zone, so only the user may say.
    fn ask_for_role(&mut self, context: &egui::Context) {
        let Some(path) = self.zone_files.front().cloned() else { return };
        let roles = [
            ("A fence, to stay inside", Purpose::Fence),
            ("Zones to keep out of", Purpose::KeepOut),
            ("Buildings", Purpose::Buildings),
        ];
        let modal = widgets::dialog(context, "role", 340.0, |ui| {
            ui.heading("What are these areas?");
            widgets::note(ui, widgets::file_name(&path));
            ui.add_space(4.0);
            let clicked = roles.map(|(label, purpose)| {
                ui.add_sized([ui.available_width(), 28.0], Button::new(label)).clicked().then_some(purpose)
            });
            ui.add_space(4.0);
            if widgets::right_aligned(ui, |ui| ui.button("Cancel")).clicked() {
                ui.close();
            }
            clicked.into_iter().flatten().next()
        });
        if modal.inner.is_some() || modal.should_close() {
            self.zone_files.pop_front();
        }
        if let Some(purpose) = modal.inner {
            self.use_path(context, purpose, path);
        }
    }

    fn use_path(&mut self, context: &egui::Context, purpose: Purpose, path: PathBuf) {
        let Self { scene, messages, .. } = self;
        match purpose {
            Purpose::Open => self.open(&[path]),
            Purpose::Save => self.save_to(&path),
            Purpose::Model => {
                scene.edit(|document| document.model = ModelChoice { file: Some(path), ..Default::default() })
            }
            Purpose::Logo => _ = self.add_step(Step::new(Shape::Image(path))),
            Purpose::Font(None) => self.chosen_font = Some(path),
            Purpose::Font(Some(index)) => scene.edit(|document| {
                if let Some(step) = document.steps.get_mut(index) {
                    step.font = Some(path);
                }
            }),
            Purpose::Imagery | Purpose::Terrain => {
                let Some(tiles) = messages.ok(path.to_string_lossy().parse()) else { return };
                scene.edit(|document| match purpose {
                    Purpose::Imagery => (document.imagery, document.credit) = (Some(tiles), None),
                    _ => document.terrain = Some(tiles),
                });
            }
            Purpose::Buildings => scene.edit(|document| document.buildings.push(path)),
            Purpose::Fence => scene.edit(|document| document.fences.push(path)),
            Purpose::KeepOut => scene.edit(|document| document.keep_out.push(path)),
            Purpose::Export(export) => self.exports.start(context, export, path, scene, &self.view),
        }
    }

    /// A row for each of some files, and one to add another.
    pub fn file_rows(&mut self, ui: &mut Ui, label: &str, files: &mut Vec<PathBuf>, purpose: Purpose) {
        for index in 0..=files.len() {
            let (label, path) = (if index == 0 { label } else { "" }, files.get(index).map(PathBuf::as_path));
            if ui.push_id(index, |ui| self.file_row(ui, label, path, "Add…", purpose)).inner {
                files.remove(index);
                return;
            }
        }
    }

    /// A button that names the file, or says `none`, and asks for another. Returns whether the user removes the file.
    pub fn file_row(&mut self, ui: &mut Ui, label: &str, path: Option<&Path>, none: &str, purpose: Purpose) -> bool {
        widgets::row(ui, label, |ui| {
            widgets::on_the_right(ui, |ui| {
                let is_removed = path.is_some() && widgets::icon_button(ui, Icon::Close, "Remove").clicked();
                if widgets::wide(ui, Button::new(path.map_or(none.into(), widgets::file_name)).truncate()).clicked() {
                    self.ask_for(purpose);
                }
                is_removed
            })
        })
    }
}
