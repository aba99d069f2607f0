//! The whole user interface, apart from any window.

use std::path::PathBuf;

use egui::{Align2, CentralPanel, Frame, Rect, Ui};
use glam::UVec2;

use super::editor::Editor;
use super::fonts::{Fonts, bold};
use super::panels::{self, Panels};
use super::recovering::Recovering;
use super::shortcuts::Shortcuts;
use super::view::SceneView;
use super::{ViewerError, ViewerOptions, main_file, theme, widgets};
use crate::camera::Camera;
use crate::gpu::Gpu;
use crate::render::Renderer;
use crate::scene::Scene;

/// The view and its panels, for any egui integration; [`super::run`] puts one in a window.
/// Paint [`Viewer::picture`] first, and egui's shapes over it.
pub struct Viewer {
    pub(super) editor: Editor,
    panels: Panels,
    shortcuts: Shortcuts,
    fonts: Fonts,
    closing: Closing,
    recovering: Option<Recovering>,
}

#[derive(Clone, Copy, PartialEq)]
enum Closing {
    No,
    /// The user is asked, if anything would be lost.
    Requested,
    Yes,
}

impl Viewer {
    /// Sets the fonts and style of `context`, and has `scene` wake it.
    pub fn new(context: &egui::Context, gpu: &Gpu, mut scene: Scene, options: ViewerOptions) -> Self {
        theme::install(context);
        let view = SceneView::new(context, gpu, &mut scene, options);
        Self {
            panels: Panels::new(&scene),
            editor: Editor::new(scene, view),
            shortcuts: Shortcuts::default(),
            fonts: Fonts::install(context),
            closing: Closing::No,
            recovering: None,
        }
    }

    /// Keeps copies of unsaved work in `folder` from now on, and offers those that earlier windows have left there.
    pub fn recover_in(&mut self, context: &egui::Context, folder: PathBuf) {
        // A live fleet has no use for a storyboard.
        self.recovering = Some(Recovering::new(context, folder, self.scene().player.live_fleet().is_none()));
    }

    /// One frame. It asks the context for another only while something moves or is awaited.
    pub fn ui(&mut self, ui: &mut Ui) {
        let (context, editor) = (&ui.ctx().clone(), &mut self.editor);
        let is_held = self.panels.is_measuring();
        if !is_held {
            editor.view.advance(context, &mut editor.scene);
        }
        self.panels.show(ui, editor, &mut self.shortcuts.shows_help);
        let view = CentralPanel::default().frame(Frame::NONE).show(ui, |ui| {
            editor.view.ui(ui, &mut editor.scene, &mut editor.messages, is_held);
            ui.max_rect()
        });
        editor.show_step();
        panels::show_over(context, view.inner, editor);
        editor.messages.take_from(&mut editor.scene);
        let Editor { scene, messages, exports, .. } = editor;
        exports.collect(messages);
        messages.show(context, view.inner, |ui| {
            exports.show_progress(ui);
            panels::work(ui, scene);
        });
        drop_hint(ui, view.inner);
        editor.handle_files(context);
        self.shortcuts.handle(context, editor);
        self.ask_before_closing(context);
        if let Some(recovering) = &mut self.recovering {
            recovering.update(context, &mut self.editor);
        }
        self.fonts.update(context);
    }

    /// The view's picture, and the pixel of its top left corner; `None` while the view has no room.
    pub fn picture(&self) -> Option<(&wgpu::TextureView, UVec2)> {
        self.editor.view.picture()
    }

    /// What is shown.
    pub fn scene(&self) -> &Scene {
        &self.editor.scene
    }

    /// Where it was last seen from.
    pub fn camera(&self) -> Option<Camera> {
        self.editor.view.shot(&self.editor.scene).map(|shot| shot.camera)
    }

    /// What draws it.
    pub fn renderer(&self) -> &Renderer {
        &self.editor.view.renderer
    }

    /// Carries on with another device, once [`Gpu::health`] says that the old one has failed.
    pub fn replace_gpu(&mut self, gpu: &Gpu) {
        self.editor.view.replace_gpu(gpu, &mut self.editor.messages);
    }

    /// What the window should be called.
    pub fn title(&self) -> String {
        let scene = self.scene();
        let name = main_file(scene).map_or(String::new(), |file| format!("{} – ", widgets::file_name(file)));
        format!("{}{name}geoswarm", if scene.history().has_unsaved_changes() { "• " } else { "" })
    }

    /// Closes at once if nothing would be lost, and otherwise asks the user.
    pub fn request_close(&mut self) {
        self.closing = if self.would_lose().is_some() { Closing::Requested } else { Closing::Yes };
    }

    /// Whether the window should close.
    pub fn is_closed(&self) -> bool {
        self.closing == Closing::Yes
    }

    /// Stops what runs in the background, and finishes a live fleet's recording. Recovery copies stay unless the
    /// user has closed the window.
    pub fn finish(mut self) -> Result<(), ViewerError> {
        if let Some(recovering) = self.recovering.take() {
            recovering.finish(self.is_closed());
        }
        self.editor.exports.stop();
        Ok(self.editor.scene.player.stop_live()?)
    }

    fn would_lose(&self) -> Option<&'static str> {
        let history = self.scene().history();
        if history.hides_unsaved_work() {
            Some("The scene before this one has unsaved changes. Undo leads back to it.")
        } else if history.has_unsaved_changes() {
            Some("The scene has unsaved changes.")
        } else {
            self.editor.exports.are_running().then_some("An export has not finished. The window closes when it has.")
        }
    }

    fn ask_before_closing(&mut self, context: &egui::Context) {
        if self.closing != Closing::Requested || self.editor.prompt.is_some() || !self.editor.zone_files.is_empty() {
            return;
        }
        let Some(loss) = self.would_lose() else { return self.closing = Closing::Yes };
        let history = self.scene().history();
        let can_save = history.has_unsaved_changes() && !history.hides_unsaved_work();
        let modal = widgets::dialog(context, "closing", 340.0, |ui| {
            ui.heading("Close the window?");
            ui.label(loss);
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                if ui.button("Discard and close").clicked() {
                    self.closing = Closing::Yes;
                }
                widgets::on_the_right(ui, |ui| {
                    if can_save && ui.add(widgets::primary("Save")).clicked() {
                        self.editor.save();
                    }
                    if ui.button("Cancel").clicked() {
                        ui.close();
                    }
                });
            });
        });
        if modal.should_close() {
            self.closing = Closing::No;
        }
    }
}

fn drop_hint(ui: &Ui, view: Rect) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        ui.painter().rect(view.shrink(12.0), 10.0, theme::GLASS, (1.5, theme::ACCENT), egui::StrokeKind::Inside);
        ui.painter().text(view.center(), Align2::CENTER_CENTER, "Drop to open", bold(18.0), theme::TEXT);
    }
}
