//! A live fleet: what has been received, who is too close, and who has gone silent.

use egui::{RichText, Ui};

use crate::swarm::DroneId;
use crate::viewer::editor::Editor;
use crate::viewer::theme;
use crate::viewer::widgets::{figure, grouped, list_item, note, section, wide};

const MOST_LISTED: usize = 5;

pub(super) fn ui(ui: &mut Ui, editor: &mut Editor) {
    let scene = &editor.scene;
    let Some(fleet) = scene.player.live_fleet() else { return };
    let count = |count: u64, colour| RichText::new(grouped(count)).color(if count > 0 { colour } else { theme::TEXT });
    section(ui, "Live fleet");
    match fleet.addresses() {
        _ if fleet.has_ended() => note(ui, "The input has ended."),
        [] => note(ui, "Reading lines of JSON."),
        [only] => note(ui, format!("Listening on {only}.")),
        [first, others @ ..] => note(ui, format!("Listening on {first} and {} more.", others.len())),
    }
    let counters = fleet.counters();
    figure(ui, "Vehicles", grouped(fleet.drones().len()));
    figure(ui, "Updates", grouped(counters.updates));
    figure(ui, "Unreadable", count(counters.garbage, theme::WARNING));
    figure(ui, "Refused ids", count(counters.refused, theme::WARNING));

    let mut chosen = Vec::new();
    let mut line = |ui: &mut Ui, indexes: &[usize], value: String| {
        let ids: Vec<_> = indexes.iter().map(|&index| DroneId(index as u32)).collect();
        let names: Vec<_> = ids.iter().map(|&id| scene.player.name_of(id)).collect();
        if wide(ui, list_item(&names.join(" and "), value)).clicked() {
            chosen = ids;
        }
    };
    section(ui, "Needs attention");
    figure(ui, "Close pairs, shining red", count(scene.player.close_pairs().len() as u64, theme::BAD));
    for close in scene.player.close_pairs().iter().take(MOST_LISTED) {
        line(ui, &close.pair, format!("{:.2} m", close.distance_m));
    }
    figure(ui, "Stale, shining grey", count(fleet.stale().count() as u64, theme::WARNING));
    for (index, status) in fleet.stale().take(MOST_LISTED).filter_map(|index| Some((index, fleet.status(index)?))) {
        line(ui, &[index], format!("{} s ago", status.age.as_secs()));
        ui.request_repaint_after_secs(1.0);
    }
    if !chosen.is_empty() {
        editor.frame_drones(chosen);
    }
}
