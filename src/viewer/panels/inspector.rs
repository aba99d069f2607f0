//! All about the picked drone, over the view's top right corner.

use egui::{Align2, Area, Id, Label, Rect, RichText, Ui, vec2};

use crate::scene::Details;
use crate::viewer::editor::Editor;
use crate::viewer::fonts::bold;
use crate::viewer::theme;
use crate::viewer::widgets::{self, Icon, figure, note};

pub(super) fn show(context: &egui::Context, view: Rect, editor: &mut Editor) {
    let scene = &mut editor.scene;
    let Some(id) = scene.player.picked() else { return };
    // In a narrow view it goes under the preset views.
    let corner = view.right_top() + vec2(-12.0, if view.width() < 640.0 { 50.0 } else { 12.0 });
    Area::new(Id::unique("inspector")).pivot(Align2::RIGHT_TOP).fixed_pos(corner).fade_in(false).show(context, |ui| {
        theme::glass().show(ui, |ui| {
            ui.set_width(200.0);
            ui.spacing_mut().item_spacing.y = 3.0;
            widgets::right_aligned(ui, |ui| {
                if widgets::icon_button(ui, Icon::Close, "Pick nothing").clicked() {
                    scene.player.pick(None);
                }
                let name = Label::new(RichText::new(scene.player.name_of(id)).font(bold(13.5))).truncate();
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| ui.add(name));
            });
            figure(ui, "Id", id.0.to_string());
            match scene.player.details(id) {
                Some(details) => figures(ui, &details),
                None => note(ui, "It has no position at this moment."),
            }
        });
    });
}

fn figures(ui: &mut Ui, details: &Details) {
    figure(ui, "Latitude", format!("{:.7}°", details.place.lat_deg));
    figure(ui, "Longitude", format!("{:.7}°", details.place.lon_deg));
    figure(ui, "Above ground", details.above_ground_m.map_or("unknown".into(), |m| format!("{m:.2} m")));
    figure(ui, "Above sea level", format!("{:.2} m", details.above_sea_m));
    figure(ui, "Above ellipsoid", format!("{:.2} m", details.place.height_m));
    figure(ui, "Heading", format!("{:.1}°", details.heading_deg));
    figure(ui, "Speed", details.speed.map_or("unknown".into(), |speed| format!("{speed:.1} m/s")));
    if let Some(age) = details.age {
        figure(ui, "Battery", details.battery.map_or("unknown".into(), |percent| format!("{percent}%")));
        let (mark, colour) = if details.is_stale { (", stale", theme::WARNING) } else { ("", theme::TEXT) };
        figure(ui, "Age", RichText::new(format!("{:.1} s{mark}", age.as_secs_f64())).color(colour));
        ui.request_repaint_after_secs(0.5);
    }
}
