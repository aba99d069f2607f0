//! The drones, and the text that they fly to.

use egui::Ui;

use super::step;
use crate::MAX_DRONES;
use crate::formation::{Fleet, Layout, Shape, Step};
use crate::model::Axis;
use crate::scene::{Document, FleetChoice, View};
use crate::show::StatedLimits;
use crate::viewer::editor::Editor;
use crate::viewer::purpose::Purpose;
use crate::viewer::widgets::{self, choice, entry, entry_row, grouped, note, number, row, section};

const PRESETS: [&[usize]; 2] = [&[50, 200, 500, 1_000, 2_000, 5_000], &[10_000, 100_000, 1_000_000, 10_000_000]];

pub(super) struct SwarmPanel {
    text: String,
    /// The settings for the text; its own shape is not used.
    style: Step,
}

impl Default for SwarmPanel {
    fn default() -> Self {
        Self { text: String::new(), style: Step::text("") }
    }
}

impl SwarmPanel {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor) {
        section(ui, "Drones");
        if editor.scene.player.live_fleet().is_some() {
            note(ui, "The drones are a live fleet's: see Show.");
        } else {
            editor.edit(ui, |ui, editor, document| {
                if document.files.is_empty() {
                    fleet(ui, editor, &mut document.fleet, document.limits);
                } else {
                    note(ui, "The drones come from a file: see Show. Flying to text closes it.");
                }
            });
            self.text(ui, editor);
        }
        editor.edit(ui, model);
    }

    fn text(&mut self, ui: &mut Ui, editor: &mut Editor) {
        section(ui, "Text");
        let response = step::text_box(ui, &mut self.text).accessible_name("Text to form");
        let entered = widgets::entered(&response);
        let step = Step { shape: Shape::Text(self.text.clone()), ..self.style.clone() };
        ui.horizontal(|ui| {
            if ui.add(widgets::primary("Fly").min_size(egui::vec2(72.0, 0.0))).clicked() || entered {
                editor.view.rig.await_subject(View::Whole);
                editor.scene.fly_to(step.clone());
            }
            if ui.button("Back to cruise").clicked() {
                editor.view.rig.await_subject(View::Whole);
                editor.scene.cruise();
            }
            if ui.button("Add as step").on_hover_text("Adds it to the storyboard, under Show").clicked() {
                editor.add_step(step);
            }
        });
        self.style.font = editor.chosen_font.take().or(self.style.font.take());
        step::settings(ui, editor, &mut self.style, Purpose::Font(None));
    }
}

fn fleet(ui: &mut Ui, editor: &mut Editor, fleet: &mut FleetChoice, limits: StatedLimits) {
    let before = *fleet;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for presets in PRESETS {
            let presets = presets.iter().filter(|&&count| count <= editor.view.renderer.max_drones());
            choice(ui, &mut fleet.count, &presets.map(|&count| (count, grouped(count))).collect::<Vec<_>>());
        }
    });
    if let Some(typed) = entry_row(ui, "Count", grouped(fleet.count), "") {
        let count = parse_count(&typed).ok_or(format!("{typed:?} is not a count from 1 to {}", grouped(MAX_DRONES)));
        fleet.count = editor.messages.ok(count).unwrap_or(fleet.count);
    }
    let layouts = [(Layout::Grid, "Grid"), (Layout::Circle, "Circle"), (Layout::Random, "Random")];
    row(ui, "Layout", |ui| choice(ui, &mut fleet.layout, &layouts));
    let Fleet { mut spacing_m, limits, .. } = fleet.within(limits);
    let least_m = (limits.min_distance_m + 0.01).min(spacing_m);
    if row(ui, "Spacing", |ui| ui.add(number(&mut spacing_m, least_m..=100.0, " m"))).changed() {
        fleet.spacing_m = Some(spacing_m);
    }
    if *fleet != before {
        editor.view.rig.await_subject(View::Whole);
    }
}

/// Digits, perhaps in groups of three.
fn parse_count(typed: &str) -> Option<usize> {
    let groups: Vec<_> = typed.trim().split([',', '.', ' ', '\'', '_']).collect();
    groups[1..].iter().all(|group| group.len() == 3).then(|| groups.concat().parse().ok())?
}

fn model(ui: &mut Ui, editor: &mut Editor, document: &mut Document) {
    section(ui, "Model");
    let model = &mut document.model;
    if editor.file_row(ui, "File", model.file.as_deref(), "Built-in quadcopter", Purpose::Model) {
        *model = Default::default();
    }
    row(ui, "Width", |ui| {
        let size = ui.allocate_ui([70.0, 24.0].into(), |ui| entry(ui, "Width", model.size, "auto"));
        size.response.on_hover_text("auto, metres such as 0.5, or a scale such as 0.001x");
        model.size = size.inner.and_then(|typed| editor.messages.ok(typed.parse())).unwrap_or(model.size);
        ui.weak("Forward");
        ui.name_inputs("Forward", |ui| {
            widgets::menu(ui, &mut model.forward, &Axis::ALL.map(|axis| (axis, axis.to_string())))
        });
    });
}
