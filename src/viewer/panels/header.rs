//! The name, the menus and the tabs.

use egui::{Align2, Button, FontId, RichText, Sense, Ui, WidgetInfo, vec2};

use crate::viewer::editor::Editor;
use crate::viewer::exports::ExportKind;
use crate::viewer::fonts::bold;
use crate::viewer::purpose::Purpose;
use crate::viewer::theme;
use crate::viewer::widgets::{self, Icon, icon_button, icon_clicked};

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(super) enum Tab {
    #[default]
    Swarm,
    Show,
    Site,
    Safety,
    Speed,
}

const TABS: [(Tab, &str); 5] =
    [(Tab::Swarm, "Swarm"), (Tab::Show, "Show"), (Tab::Site, "Site"), (Tab::Safety, "Safety"), (Tab::Speed, "Speed")];

pub(super) fn show(ui: &mut Ui, editor: &mut Editor, tab: &mut Tab, shows_help: &mut bool) {
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        ui.label(RichText::new("geoswarm").font(bold(15.0)));
        ui.spacing_mut().item_spacing.x = 1.0;
        widgets::on_the_right(ui, |ui| {
            *shows_help |= icon_button(ui, Icon::Help, "Help").clicked();
            if icon_clicked(ui, editor.scene.history().can_redo(), Icon::Redo, "Redo") {
                editor.scene.redo();
            }
            if icon_clicked(ui, editor.scene.history().can_undo(), Icon::Undo, "Undo") {
                editor.scene.undo();
            }
            menu(ui, "Export", |ui| export_menu(ui, editor));
            menu(ui, "File", |ui| file_menu(ui, editor));
        });
    });
    tabs(ui, tab);
}

fn menu(ui: &mut Ui, title: &str, items: impl FnOnce(&mut Ui)) {
    egui::Popup::menu(&ui.add(Button::new(title).frame_when_inactive(false))).show(|ui| {
        ui.set_min_width(150.0);
        ui.spacing_mut().button_padding.x = 8.0;
        items(ui);
    });
}

fn file_menu(ui: &mut Ui, editor: &mut Editor) {
    if ui.button("New").clicked() {
        editor.reset();
    }
    if ui.button("Open…").clicked() {
        editor.ask_for(Purpose::Open);
    }
    if ui.button("Save").clicked() {
        editor.save();
    }
    if ui.button("Save as…").clicked() {
        editor.ask_for(Purpose::Save);
    }
}

fn export_menu(ui: &mut Ui, editor: &mut Editor) {
    let (scene, is_live) = (&editor.scene, editor.scene.player.live_fleet().is_some());
    // While an edit is being planned, what is loaded is still the show from before it.
    let has_show = scene.content().duration_s().is_some() && scene.progress().is_none();
    for (export, name, is_possible) in [
        (ExportKind::Screenshot, "Screenshot…", true),
        (ExportKind::Video, "Video…", !is_live),
        (ExportKind::Show, "Show file…", has_show),
        (ExportKind::Report, "Safety report…", has_show),
    ] {
        let item = ui.add_enabled(is_possible, Button::new(name));
        if item.on_disabled_hover_text("This needs a storyboard, show or log that has finished loading").clicked() {
            editor.ask_for(Purpose::Export(export));
        }
    }
}

fn tabs(ui: &mut Ui, chosen: &mut Tab) {
    let size = vec2(ui.available_width() / TABS.len() as f32, 30.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (tab, name) in TABS {
            let (rect, response) = ui.allocate_exact_size(size, Sense::click());
            response.widget_info(|| WidgetInfo::selected(egui::Role::Tab, true, *chosen == tab, name));
            if response.clicked() {
                *chosen = tab;
            }
            let is_lit = *chosen == tab || response.hovered() || response.has_focus();
            let colour = if is_lit { theme::TEXT } else { theme::MUTED };
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, name, FontId::proportional(13.0), colour);
            if *chosen == tab {
                ui.painter().hline(rect.x_range().shrink(6.0), rect.bottom() - 1.0, (2.0, theme::ACCENT));
            }
        }
    });
}
