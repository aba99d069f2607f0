//! The steps of a show: add, reorder, remove, and set each one.

use egui::{Button, RichText, Ui};

use super::step;
use crate::formation::{Shape, Step};
use crate::viewer::editor::Editor;
use crate::viewer::fonts::in_reading_order;
use crate::viewer::purpose::Purpose;
use crate::viewer::theme;
use crate::viewer::widgets::{self, Icon, auto_number, note, number, row, section};

#[derive(Default)]
pub(super) struct StoryboardPanel {
    new_text: String,
    /// The step whose settings show.
    opened: Option<usize>,
}

enum StepAction {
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
                    if let Some(wanted) = widgets::right_aligned(ui, |ui| title(ui, step, index, count, is_open)) {
                        change.get_or_insert((index, wanted));
                    }
                    if is_open {
                        egui::Frame::NONE.inner_margin(5).show(ui, |ui| settings(ui, editor, step, index));
                    }
                })
            });
        }
        match change {
            Some((index, StepAction::Toggle)) if self.opened == Some(index) => self.opened = None,
            Some((index, StepAction::Toggle)) => (self.opened, editor.step_to_show) = (Some(index), Some(index)),
            Some((index, StepAction::SwapWith(other))) => {
                steps.swap(index, other);
                self.opened = (self.opened == Some(index)).then_some(other);
            }
            Some((index, StepAction::Remove)) => {
                steps.remove(index);
                self.opened = None;
            }
            None => {}
        }
        widgets::right_aligned(ui, |ui| self.adder(ui, editor));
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

fn title(ui: &mut Ui, step: &Step, index: usize, count: usize, is_open: bool) -> Option<StepAction> {
    ui.spacing_mut().item_spacing.x = 0.0;
    let mut change = None;
    for (icon, verb, wanted, is_possible) in [
        (Icon::Close, "Remove", StepAction::Remove, true),
        (Icon::Down, "Delay", StepAction::SwapWith(index + 1), index + 1 < count),
        (Icon::Up, "Advance", StepAction::SwapWith(index.saturating_sub(1)), index > 0),
    ] {
        if widgets::icon_clicked(ui, is_possible, icon, &format!("{verb} step {}", index + 1)) {
            change = Some(wanted);
        }
    }
    let hold = RichText::new(format!("{:.0} s", step.hold_s)).weak();
    let name = in_reading_order(&format!("{}   {}", index + 1, step.name()), 12.5);
    let button = Button::selectable(is_open, name).right_text(hold).truncate();
    change.or(widgets::wide(ui, button).clicked().then_some(StepAction::Toggle))
}

fn settings(ui: &mut Ui, editor: &mut Editor, step: &mut Step, index: usize) {
    let before = step.clone();
    let text_box = |ui: &mut Ui, text: &mut String| step::text_box(ui, text).accessible_name("Text of the step");
    if let Shape::Text(text) = &mut step.shape
        && let Some(typed) = widgets::entry_in(ui, &text, text_box)
    {
        *text = typed;
    }
    let now_formed_s = editor.scene.content().cues().get(index).map_or(0.0, |cue| cue.time_s.ceil());
    row(ui, "Formed at", |ui| auto_number(ui, &mut step.at_s, now_formed_s, 0.0..=Step::LATEST_S, " s"));
    row(ui, "Hold", |ui| ui.add(number(&mut step.hold_s, 0.0..=3600.0, " s")));
    step::settings(ui, editor, step, Purpose::Font(Some(index)));
    if *step != before {
        editor.step_to_show = Some(index);
    }
}
