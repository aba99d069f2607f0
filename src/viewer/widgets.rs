//! The few kinds of control that the panels are made of.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use egui::{
    Align, Button, Color32, DragValue, Event, Id, Key, Label, Layout, Modal, ModalResponse, Response, RichText, Shape,
    Stroke, TextEdit, Ui, vec2,
};

use super::fonts::bold;
use super::theme::{self, ROW_HEIGHT};
use crate::job::Progress;

const LABEL_WIDTH: f32 = 76.0;

pub(super) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(title.to_uppercase()).font(bold(10.5)).extra_letter_spacing(0.8).color(theme::MUTED));
}

/// A label, and beside it the controls that it names.
pub(super) fn row<R>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.weak(label);
        });
        ui.push_id(label, |ui| ui.name_inputs(label, controls)).inner
    });
    row.inner
}

/// A name on the left and its value on the right.
pub(super) fn figure(ui: &mut Ui, name: &str, value: impl Into<RichText>) -> Response {
    let size = vec2(ui.available_width(), 15.0);
    let line = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.weak(name);
        on_the_right(ui, |ui| ui.add(Label::new(value.into()).truncate()));
    });
    line.response
}

/// Lays controls out from the right edge, the first one rightmost.
pub(super) fn on_the_right<R>(ui: &mut Ui, controls: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), controls).inner
}

/// A line of its own, filled from the right edge.
pub(super) fn right_aligned<R>(ui: &mut Ui, controls: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| on_the_right(ui, controls)).inner
}

/// A question that must be answered before anything else can be done.
pub(super) fn dialog<R>(
    context: &egui::Context,
    id: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> ModalResponse<R> {
    let frame = theme::card().stroke(Stroke::new(1.0, theme::LINE)).corner_radius(10).inner_margin(18);
    Modal::new(Id::unique(id)).frame(frame).show(context, |ui| {
        ui.set_width(width);
        contents(ui)
    })
}

/// A button as wide as there is room.
pub(super) fn wide(ui: &mut Ui, button: Button) -> Response {
    ui.add_sized([ui.available_width(), ROW_HEIGHT], button)
}

/// A button for a line of a list, with a faint `detail` on its right.
pub(super) fn list_item(text: &str, detail: String) -> Button<'static> {
    Button::new(text).right_text(RichText::new(detail).weak()).truncate()
}

pub(super) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

pub(super) fn primary(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).font(bold(12.5)).color(theme::WELL)).fill(theme::ACCENT)
}

/// Buttons of one width that fill the line, of which the one for `value` is lit.
pub(super) fn choice<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, options: &[(T, impl AsRef<str>)]) {
    const GAP: f32 = 3.0;
    let width = ((ui.available_width() + GAP) / options.len() as f32 - GAP).max(0.0);
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (GAP, 2.0);
        for (option, label) in options {
            if ui.add_sized([width, ROW_HEIGHT], Button::new(label.as_ref()).selected(value == option)).clicked() {
                *value = option.clone();
            }
        }
    });
}

pub(super) fn menu<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, options: &[(T, impl AsRef<str>)]) {
    let shown = options.iter().find(|(option, _)| option == value).map_or("", |(_, label)| label.as_ref());
    egui::ComboBox::from_id_salt("menu").selected_text(shown).width(ui.available_width()).show_ui(ui, |ui| {
        for (option, label) in options {
            ui.selectable_value(value, option.clone(), label.as_ref());
        }
    });
}

/// A number to drag or type. What is typed counts once it is entered, and may have a decimal comma.
pub(super) fn number<'a>(value: &'a mut f64, range: RangeInclusive<f64>, unit: &str) -> DragValue<'a> {
    let speed = (value.abs() / 100.0).clamp(0.05, 1.0);
    let parse = |text: &str| text.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite());
    let field = DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed).suffix(unit);
    field.min_decimals(0).max_decimals(3).custom_parser(parse).update_while_editing(false)
}

/// A number that the program chooses unless the user does; it then starts at `first`.
pub(super) fn auto_number(ui: &mut Ui, value: &mut Option<f64>, first: f64, range: RangeInclusive<f64>, unit: &str) {
    if ui.add(Button::new("Auto").selected(value.is_none())).clicked() {
        *value = value.xor(Some(first));
    }
    if let Some(value) = value {
        ui.add(number(value, range, unit));
    }
}

/// A line that shows `value` until it is edited. Returns the new text when it is entered or left.
pub(super) fn entry(ui: &mut Ui, name: &str, value: impl Display, hint: &str) -> Option<String> {
    entry_in(ui, value, |ui, text| ui.add(line(text, hint)).accessible_name(name))
}

/// An [`entry`] beside its name.
pub(super) fn entry_row(ui: &mut Ui, name: &str, value: impl Display, hint: &str) -> Option<String> {
    row(ui, name, |ui| entry(ui, name, value, hint))
}

/// As [`entry`], in a text box of the caller's.
pub(super) fn entry_in(
    ui: &mut Ui,
    value: impl Display,
    field: impl FnOnce(&mut Ui, &mut String) -> Response,
) -> Option<String> {
    let (id, value) = (ui.next_auto_id().with("draft"), value.to_string());
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| value.clone());
    let response = field(ui, &mut text);
    let is_entered = entered(&response);
    if is_entered {
        response.surrender_focus();
    } else if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_left = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    ((is_entered || is_left) && text != value).then_some(text)
}

/// A text box of one line, as wide as there is room.
pub(super) fn line<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(7.0, 4.0))
}

/// Whether Enter was pressed in a text box.
pub(super) fn entered(response: &Response) -> bool {
    let is_enter = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if !modifiers.shift);
    (response.has_focus() || response.lost_focus()) && response.ctx.input(|input| input.events.iter().any(is_enter))
}

/// Shows how far some work is. Returns whether the user wants it stopped.
pub(super) fn progress(ui: &mut Ui, what: &str, progress: &Progress) -> bool {
    let cancel = right_aligned(ui, |ui| {
        let cancel = icon_button(ui, Icon::Close, "Cancel").clicked();
        ui.weak(progress.stage());
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(what).truncate()));
        cancel
    });
    progress_bar(ui, progress);
    cancel
}

pub(super) fn progress_bar(ui: &mut Ui, progress: &Progress) {
    ui.request_repaint_after_secs(0.1);
    ui.add(egui::ProgressBar::new(progress.fraction()).desired_height(4.0).fill(theme::ACCENT));
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

#[derive(Clone, Copy)]
pub(super) enum Icon {
    Play,
    Pause,
    Previous,
    Next,
    Up,
    Down,
    Close,
    Undo,
    Redo,
    Help,
}

/// A square button, whose `name` is its tooltip and what a screen reader says.
pub(super) fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let button = Button::new("").frame_when_inactive(false).min_size(vec2(ROW_HEIGHT, ROW_HEIGHT));
    let response = ui.add(button).accessible_name(name).on_hover_text(name);
    let (painter, centre) = (ui.painter(), response.rect.center());
    let colour = if response.hovered() { Color32::WHITE } else { theme::TEXT };
    let flip = if matches!(icon, Icon::Previous | Icon::Down | Icon::Redo) { -1.0 } else { 1.0 };
    let turn = if matches!(icon, Icon::Down) { vec2(1.0, flip) } else { vec2(flip, 1.0) };
    let at = |points: &[[f32; 2]]| points.iter().map(|&[x, y]| centre + vec2(x, y) * turn).collect::<Vec<_>>();
    let stroke = |points: &[[f32; 2]], width| _ = painter.line(at(points), Stroke::new(width, colour));
    let fill = |points: &[[f32; 2]]| _ = painter.add(Shape::convex_polygon(at(points), colour, Stroke::NONE));
    match icon {
        Icon::Play => fill(&[[-4.0, -6.5], [7.0, 0.0], [-4.0, 6.5]]),
        Icon::Pause => [-3.0, 3.0].into_iter().for_each(|x| stroke(&[[x, -6.0], [x, 6.0]], 3.0)),
        Icon::Previous | Icon::Next => {
            stroke(&[[-4.0, -4.0], [0.0, 0.0], [-4.0, 4.0]], 1.5);
            stroke(&[[3.5, -4.5], [3.5, 4.5]], 1.5);
        }
        Icon::Up | Icon::Down => stroke(&[[-4.5, 2.0], [0.0, -2.5], [4.5, 2.0]], 1.5),
        Icon::Close => [-4.0, 4.0].into_iter().for_each(|x| stroke(&[[x, -4.0], [-x, 4.0]], 1.5)),
        Icon::Undo | Icon::Redo => {
            stroke(&[[-2.5, -5.5], [-5.5, -2.5], [-2.5, 0.5]], 1.4);
            stroke(&[[-5.0, -2.5], [2.0, -2.5], [4.6, -1.4], [5.6, 1.2], [4.6, 3.9], [2.0, 5.0], [-2.0, 5.0]], 1.4);
        }
        Icon::Help => _ = painter.text(centre, egui::Align2::CENTER_CENTER, "?", bold(13.0), colour),
    }
    response
}

/// An [`icon_button`] that may be greyed out. Returns whether it was clicked.
pub(super) fn icon_clicked(ui: &mut Ui, is_enabled: bool, icon: Icon, name: &str) -> bool {
    ui.add_enabled_ui(is_enabled, |ui| icon_button(ui, icon, name)).inner.clicked()
}

/// A whole number with commas between its thousands.
pub(super) fn grouped(number: impl Display) -> String {
    let digits = number.to_string().into_bytes();
    digits.rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// Seconds as minutes and seconds, such as 2:05.3.
pub(super) fn clock(time_s: f64) -> String {
    let tenths = (time_s.max(0.0) * 10.0).round() as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}
