//! The settings of one formation.

use egui::{Button, FontId, Key, KeyboardShortcut, Modifiers, Response, TextBuffer, TextEdit, Ui, vec2};

use crate::formation::{Colour, MAX_TEXT_CHARS, Plane, Shape, Step};
use crate::viewer::editor::Editor;
use crate::viewer::fonts::in_reading_order;
use crate::viewer::purpose::Purpose;
use crate::viewer::widgets::{auto_number, choice, number, row};

/// A box for several lines in any script, in which Enter makes no new line.
pub(super) fn text_box(ui: &mut Ui, text: &mut String) -> Response {
    const SIZE: f32 = 14.0;
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mut job = in_reading_order(text.as_str(), SIZE);
        job.wrap.max_width = width;
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let field = TextEdit::multiline(text).layouter(&mut layouter).font(FontId::proportional(SIZE));
    let field = field.return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
    let field = field.hint_text("Any script. Shift+Enter for a new line.").char_limit(2 * MAX_TEXT_CHARS);
    ui.add(field.desired_rows(2).desired_width(f32::INFINITY).margin(vec2(7.0, 5.0)))
}

/// `font` is what to ask for when the user wants another font.
pub(super) fn settings(ui: &mut Ui, editor: &mut Editor, step: &mut Step, font: Purpose) {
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
    if matches!(step.shape, Shape::Text(_)) && editor.file_row(ui, "Font", step.font.as_deref(), "Inter Bold", font) {
        step.font = None;
    }
}
