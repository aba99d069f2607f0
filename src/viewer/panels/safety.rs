//! The safety check, its zones and its limits.

use egui::Ui;

use super::report::{self, Jump};
use crate::safety::Kind;
use crate::scene::{Checker, Document};
use crate::show::{self, StatedLimits};
use crate::swarm::DroneId;
use crate::viewer::editor::Editor;
use crate::viewer::purpose::Purpose;
use crate::viewer::widgets::{self, note, number, section};

pub(super) struct SafetyPanel {
    charted: Kind,
    /// Drones to move in on, once they are where the clock has been set to.
    to_frame: Vec<DroneId>,
}

impl Default for SafetyPanel {
    fn default() -> Self {
        Self { charted: Kind::Separation, to_frame: Vec::new() }
    }
}

impl SafetyPanel {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor) {
        if !self.to_frame.is_empty() {
            editor.frame_drones(std::mem::take(&mut self.to_frame));
        }
        // While an edit is loaded or planned, the last result is out of date too.
        let is_checking = editor.scene.checker().progress().or(editor.scene.progress()).is_some();
        let report = editor.scene.checker().report().cloned();
        let content = editor.scene.content();
        let needs_bearing = content.has_zones() || content.lacking_for_surroundings().is_some();
        // Above the result, whose height changes while the slider is dragged.
        if needs_bearing {
            ui.add_space(6.0);
            editor.edit(ui, |ui, editor, document| super::site::bearing(ui, &editor.scene, &mut document.site));
        }
        section(ui, if is_checking { "Check, under way" } else { "Check" });
        match (&report, editor.scene.checker().progress()) {
            (Some(report), _) => {
                let shown = ui.scope(|ui| {
                    ui.multiply_opacity(if is_checking { 0.6 } else { 1.0 });
                    report::show(ui, report, editor.scene.player.clock.time_s(), &mut self.charted)
                });
                if let Some(Jump { time_s, drones }) = shown.inner {
                    editor.pause_at(time_s);
                    self.to_frame = drones.into_iter().map(|id| DroneId(id as u32)).collect();
                    ui.request_repaint();
                }
            }
            (None, Some(progress)) => widgets::progress_bar(ui, progress),
            (None, None) if editor.scene.player.live_fleet().is_some() => {
                note(ui, "Close pairs of a live fleet are under Show.")
            }
            (None, None) if editor.scene.checker().awaits_request(editor.scene.content()) => {
                let most = widgets::grouped(Checker::MAX_UNASKED_DRONES);
                note(ui, format!("Not checked. Shows of up to {most} drones are checked at once."));
                if ui.add(widgets::primary("Check now")).clicked() {
                    editor.scene.check_now();
                }
            }
            (None, None) => note(
                ui,
                "Add a step or open a show, and it is checked at once. Flights to text are verified as they are planned.",
            ),
        }
        editor.edit(ui, |ui, editor, Document { fences, keep_out, limits, .. }| {
            section(ui, "Zones");
            editor.file_rows(ui, "Fences", fences, Purpose::Fence);
            editor.file_rows(ui, "Keep out", keep_out, Purpose::KeepOut);
            let in_force =
                report.map_or(limits.or(Default::default()), |report| report.limits.map(|limit| limit.value));
            ui.collapsing("Limits", |ui| overrides(ui, limits, in_force));
        });
    }
}

/// Shows the limits in force; one that is changed overrides the show's own, and a fleet's flights are planned again.
fn overrides(ui: &mut Ui, own: &mut StatedLimits, in_force: show::Limits) {
    let of = |kind: Kind| (kind.label(), kind.unit());
    for ((label, unit), own, in_force) in [
        (of(Kind::Separation), &mut own.min_distance_m, in_force.min_distance_m),
        (of(Kind::Contact), &mut own.contact_m, in_force.contact_m),
        (("Take-off height", "m"), &mut own.min_nav_altitude_m, in_force.min_nav_altitude_m),
        (("Margin to zones", "m"), &mut own.margin_m, in_force.margin_m),
        (of(Kind::Altitude), &mut own.max_altitude_m, in_force.max_altitude_m),
        (of(Kind::SpeedXy), &mut own.max_speed_xy, in_force.max_speed_xy),
        (of(Kind::SpeedUp), &mut own.max_speed_up, in_force.max_speed_up),
        (of(Kind::SpeedDown), &mut own.max_speed_down, in_force.max_speed_down),
        (of(Kind::AccelerationXy), &mut own.max_acceleration_xy, in_force.max_acceleration_xy),
        (of(Kind::AccelerationZ), &mut own.max_acceleration_z, in_force.max_acceleration_z),
        (of(Kind::AccelerationUp), &mut own.max_acceleration_up, in_force.max_acceleration_up),
        (of(Kind::YawRate), &mut own.max_yaw_rate, in_force.max_yaw_rate),
    ] {
        let mut value = own.unwrap_or(in_force);
        ui.horizontal(|ui| {
            ui.weak(label);
            widgets::on_the_right(ui, |ui| {
                if ui.add(number(&mut value, 0.0..=1e6, &format!(" {unit}"))).accessible_name(label).changed() {
                    *own = Some(value);
                }
                if own.is_some() && widgets::icon_button(ui, widgets::Icon::Undo, "Use the show's own limit").clicked()
                {
                    *own = None;
                }
            });
        });
    }
}
