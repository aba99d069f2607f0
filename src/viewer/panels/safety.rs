//! The safety check, its zones and its limits.

use std::path::PathBuf;

use egui::Ui;

use super::report::{self, Jump};
use crate::safety::{Kind, Limits};
use crate::scene::{Document, LimitOverrides};
use crate::swarm::DroneId;
use crate::viewer::desk::Desk;
use crate::viewer::files::Purpose;
use crate::viewer::theme;
use crate::viewer::widgets::{self, FileRequest, note, number, row, section};

pub(super) struct SafetyPanel {
    charted: Kind,
    /// Drones to move in on, once they are where the clock has been set to.
    to_frame: Option<Vec<DroneId>>,
}

impl Default for SafetyPanel {
    fn default() -> Self {
        Self { charted: Kind::Separation, to_frame: None }
    }
}

impl SafetyPanel {
    pub fn ui(&mut self, ui: &mut Ui, desk: &mut Desk) {
        if let Some(ids) = self.to_frame.take() {
            desk.frame_drones(ids);
        }
        let (report, is_checking) = (desk.scene.report().cloned(), desk.scene.check_progress().is_some());
        let content = desk.scene.content();
        let (has_zones, lacking) = (content.has_zones(), content.lacking_for_zones());
        // Above the result, whose height changes while the slider is dragged.
        if has_zones {
            ui.add_space(6.0);
            desk.edit(ui, |ui, desk, document| super::site::bearing(ui, &desk.scene, &mut document.site));
        }
        section(ui, if is_checking { "Check, under way" } else { "Check" });
        if let Some(lacking) = lacking {
            ui.colored_label(
                theme::WARNING,
                format!("The zones are not checked until you set the {lacking} under Site."),
            );
        }
        match (&report, desk.scene.check_progress()) {
            (Some(report), _) => {
                let shown = ui.scope(|ui| {
                    ui.multiply_opacity(if is_checking { 0.6 } else { 1.0 });
                    report::show(ui, report, lacking.is_some(), desk.scene.clock.time_s(), &mut self.charted)
                });
                shown.inner.into_iter().for_each(|jump| self.jump(ui, desk, jump));
            }
            (None, Some(progress)) => widgets::progress_bar(ui, progress),
            (None, None) if desk.scene.live_fleet().is_some() => {
                note(ui, "Close pairs of a live fleet are under Show.")
            }
            (None, None) => note(
                ui,
                "Add a step or open a show, and it is checked at once. Flights to text are verified as they are planned.",
            ),
        }
        desk.edit(ui, |ui, desk, Document { fences, keep_out, limits, .. }| {
            section(ui, "Zones");
            zones(ui, desk, "Fences", fences, Purpose::Fence);
            zones(ui, desk, "Keep out", keep_out, Purpose::KeepOut);
            ui.collapsing("Limits", |ui| overrides(ui, limits, report.map(|report| report.limits)));
        });
    }

    fn jump(&mut self, ui: &Ui, desk: &mut Desk, Jump { time_s, drones }: Jump) {
        desk.scene.clock.set_playing(false);
        desk.scene.clock.seek(time_s);
        self.to_frame = (!drones.is_empty()).then(|| drones.into_iter().map(|id| DroneId(id as u32)).collect());
        ui.request_repaint();
    }
}

fn zones(ui: &mut Ui, desk: &mut Desk, label: &str, files: &mut Vec<PathBuf>, purpose: Purpose) {
    for index in 0..=files.len() {
        let path = files.get(index).map(PathBuf::as_path);
        let request =
            ui.push_id(index, |ui| row(ui, if index == 0 { label } else { "" }, |ui| widgets::file(ui, path, "Add…")));
        match request.inner {
            Some(FileRequest::Choose) => desk.ask_for(purpose),
            Some(FileRequest::Clear) => return drop(files.remove(index)),
            None => {}
        }
    }
}

/// Shows the limits in force; one that is changed overrides the show's own.
fn overrides(ui: &mut Ui, overrides: &mut LimitOverrides, in_force: Option<Limits>) {
    let usual = crate::formation::Limits::default().min_distance_m;
    let on = |kind| in_force.map(|limits| limits.on(kind).value);
    let limit = |kind: Kind, own| (kind.label(), kind.unit(), own, on(kind));
    for (label, unit, own, in_force) in [
        (Kind::Separation.label(), "m", &mut overrides.min_distance_m, on(Kind::Separation).or(Some(usual))),
        limit(Kind::Contact, &mut overrides.contact_m),
        (
            "Airborne from",
            "m",
            &mut overrides.min_nav_altitude_m,
            in_force.map(|limits| limits.min_nav_altitude_m.value),
        ),
        limit(Kind::Altitude, &mut overrides.max_altitude_m),
        limit(Kind::SpeedXy, &mut overrides.max_speed_xy),
        limit(Kind::SpeedUp, &mut overrides.max_speed_up),
        limit(Kind::SpeedDown, &mut overrides.max_speed_down),
        limit(Kind::AccelerationXy, &mut overrides.max_acceleration_xy),
        limit(Kind::AccelerationZ, &mut overrides.max_acceleration_z),
        limit(Kind::YawRate, &mut overrides.max_yaw_rate),
    ] {
        let Some(mut value) = own.or(in_force) else { continue };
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
