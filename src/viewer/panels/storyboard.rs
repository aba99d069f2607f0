//! The steps of a show: add, reorder, remove, and set each one.

use egui::{Button, RichText, Ui};

use super::step;
use crate::formation::{Shape, Step};

use crate::viewer::editor::Editor;
use crate::viewer::fonts::in_reading_order;
use crate::viewer::purpose::Purpose;
use crate::viewer::theme::{self, ROW_HEIGHT};
use crate::viewer::widgets::{self, Icon, icon_button, note, number, row, section};

#[derive(Default)]
pub(super) struct StoryboardPanel {
    new_text: String,
    /// The step whose settings show.
    opened: Option<usize>,
}

enum Change {
    Toggle,
    SwapWith(usize),
    Remove,
}

impl StoryboardPanel {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut Editor, steps: &mut Vec<Step>) {
        section(ui, "Storyboard");
        note(ui, "The drones take off, form each step in turn, and land.");
        let (count, mut change) = (steps.len(), None);
        for (index, step) in steps.iter_mut().enumerate() {
            ui.push_id(index, |ui| {
                theme::card().inner_margin(4).show(ui, |ui| {
                    let is_open = self.opened == Some(index);
                    let line =
                        ui.horizontal(|ui| widgets::on_the_right(ui, |ui| title(ui, step, index, count, is_open)));
                    change = change.take().or(line.inner.map(|change| (index, change)));
                    if is_open {
                        egui::Frame::NONE.inner_margin(5).show(ui, |ui| settings(ui, editor, step, index));
                    }
                })
            });
        }
        match change {
            Some((index, Change::Toggle)) if self.opened == Some(index) => self.opened = None,
            Some((index, Change::Toggle)) => (self.opened, editor.step_to_show) = (Some(index), Some(index)),
            Some((index, Change::SwapWith(other))) => {
                steps.swap(index, other);
                self.opened = self.opened.filter(|&opened| opened == index).map(|_| other);
            }
            Some((index, Change::Remove)) => {
                steps.remove(index);
                self.opened = None;
            }
            None => {}
        }
        ui.horizontal(|ui| widgets::on_the_right(ui, |ui| self.adder(ui, editor)));
    }

    fn adder(&mut self, ui: &mut Ui, editor: &mut Editor) {
        if ui.button("Logo…").clicked() {
            editor.ask_for(Purpose::Logo);
        }
        let clicked = ui.add(widgets::primary("Add")).clicked();
        let response = ui.add(widgets::line(&mut self.new_text, "Text of a new step")).accessible_name("New step");

        if (clicked || widgets::entered(&response)) && editor.add_step(Step::text(&self.new_text)) {
            self.new_text.clear();
            response.request_focus();
        }
    }
}

fn title(ui: &mut Ui, step: &Step, index: usize, count: usize, is_open: bool) -> Option<Change> {
    ui.spacing_mut().item_spacing.x = 0.0;
    let mut change = None;
    for (icon, verb, wanted, is_possible) in [
        (Icon::Close, "Remove", Change::Remove, true),
        (Icon::Down, "Delay", Change::SwapWith(index + 1), index + 1 < count),
        (Icon::Up, "Advance", Change::SwapWith(index.saturating_sub(1)), index > 0),
    ] {
        let name = format!("{verb} step {}", index + 1);
        if ui.add_enabled_ui(is_possible, |ui| icon_button(ui, icon, &name)).inner.clicked() {
            change = Some(wanted);
        }
    }
    let hold = RichText::new(format!("{:.0} s", step.hold_s)).weak();
    let name = Button::selectable(is_open, in_reading_order(&format!("{}   {}", index + 1, step.name()), 12.5))
        .right_text(hold)
        .truncate();
    change.or(ui.add_sized([ui.available_width(), ROW_HEIGHT], name).clicked().then_some(Change::Toggle))
}

fn settings(ui: &mut Ui, editor: &mut Editor, step: &mut Step, index: usize) {
    let before = step.clone();
    if let Shape::Text(text) = &mut step.shape {
        let typed =
            widgets::entry_in(ui, &text, |ui, text| step::text_box(ui, text).accessible_name("Text of the step"));
        typed.into_iter().for_each(|typed| *text = typed);
    }
    row(ui, "Hold", |ui| ui.add(number(&mut step.hold_s, 0.0..=3600.0, " s")));
    step::settings(ui, editor, step, Purpose::Font(Some(index)));
    if *step != before {
        editor.step_to_show = Some(index);
    }
}
