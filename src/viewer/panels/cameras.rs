//! The preset views, over the view's top left corner.

use egui::{Area, Button, Id, Rect, vec2};

use crate::scene::View;
use crate::viewer::editor::Editor;
use crate::viewer::theme;

pub(super) fn show(context: &egui::Context, view: Rect, editor: &mut Editor) {
    let (scene, rig) = (&editor.scene, &mut editor.view.rig);
    Area::new(Id::unique("cameras")).fixed_pos(view.min + vec2(12.0, 12.0)).fade_in(false).show(context, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        theme::glass().inner_margin(3).show(ui, |ui| {
            ui.horizontal(|ui| {
                for (preset, name) in [(View::All, "Frame all"), (View::Audience, "Audience"), (View::Top, "Top")] {
                    if ui.add(Button::selectable(rig.preset() == Some(preset), name)).clicked() {
                        rig.show(preset);
                    }
                }
                let follow =
                    ui.add_enabled(scene.player.picked().is_some(), Button::selectable(rig.is_following(), "Follow"));
                if follow.on_disabled_hover_text("Click a drone first").clicked() {
                    rig.toggle_following(scene.player.picked());
                }
                if let Some(show) = scene.content().show().filter(|show| !show.cameras.is_empty()) {
                    egui::Popup::menu(&ui.add(Button::selectable(false, "Show's cameras"))).show(|ui| {
                        for (index, camera) in show.cameras.iter().enumerate() {
                            if ui.button(&camera.name).clicked() {
                                rig.show(View::ShowCamera(index));
                            }
                        }
                    });
                }
            });
        });
    });
}
