//! The settings of one formation.

use egui::{Button, Key, KeyboardShortcut, Modifiers, TextEdit, Ui, vec2};

use crate::formation::{Colour, Plane, Shape, Step};
use crate::viewer::desk::Desk;
use crate::viewer::files::Purpose;
use crate::viewer::widgets::{auto_number, choice, number, row};

pub(super) fn text_box(text: &mut String) -> TextEdit<'_> {
    let new_line = KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter);
    let field = TextEdit::multiline(text).return_key(new_line).hint_text("Any script. Shift+Enter for a new line.");
    field.desired_rows(2).desired_width(f32::INFINITY).font(egui::FontId::proportional(14.0)).margin(vec2(7.0, 5.0))
}

/// `font` is what to ask for when the user wants another font.
pub(super) fn settings(ui: &mut Ui, desk: &mut Desk, step: &mut Step, font: Purpose) {
    if !matches!(step.shape, Shape::Points(_)) {
        row(ui, "Plane", |ui| choice(ui, &mut step.plane, &[(Plane::Upright, "Upright"), (Plane::Flat, "Flat")]));
    }
    row(ui, "Colour", |ui| {
        if ui.add(Button::new("Auto").selected(step.colour.is_none())).clicked() {
            step.colour = None;
        }
        let Colour(mut colour) = step.colour.unwrap_or(Colour::WARM_WHITE);
        if ui.color_edit_button_srgb(&mut colour).changed() {
            step.colour = Some(Colour(colour));
        }
    });
    row(ui, "Size", |ui| auto_number(ui, &mut step.size_m, 100.0, 1.0..=100_000.0, " m"));
    row(ui, "Height", |ui| auto_number(ui, &mut step.height_m, 30.0, 3.0..=10_000.0, " m above ground"));
    row(ui, "Facing", |ui| ui.add(number(&mut step.facing_deg, -360.0..=360.0, "° from the audience").speed(0.5)));
    if matches!(step.shape, Shape::Text(_)) {
        desk.file_row(ui, "Font", &mut step.font, "Inter Bold", font);
    }
}
