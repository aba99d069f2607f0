//! Colours, sizes and spacing.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, TextStyle, vec2};

use super::fonts::bold;

pub(super) const PANEL: Color32 = Color32::from_rgb(0x12, 0x15, 0x1c);
pub(super) const WELL: Color32 = Color32::from_rgb(0x0a, 0x0c, 0x11);
pub(super) const CARD: Color32 = Color32::from_rgb(0x19, 0x1d, 0x27);
pub(super) const CONTROL: Color32 = Color32::from_rgb(0x23, 0x29, 0x36);
pub(super) const LINE: Color32 = Color32::from_rgb(0x2b, 0x32, 0x41);
pub(super) const TEXT: Color32 = Color32::from_rgb(0xe2, 0xe6, 0xee);
pub(super) const MUTED: Color32 = Color32::from_rgb(0x8f, 0x99, 0xad);
pub(super) const ACCENT: Color32 = Color32::from_rgb(0x6c, 0xb8, 0xff);
pub(super) const CHOSEN: Color32 = Color32::from_rgb(0x1f, 0x47, 0x73);
pub(super) const GOOD: Color32 = Color32::from_rgb(0x63, 0xd6, 0x9a);
pub(super) const WARNING: Color32 = Color32::from_rgb(0xff, 0xc2, 0x5c);
pub(super) const BAD: Color32 = Color32::from_rgb(0xff, 0x7a, 0x7a);
/// Behind whatever lies over the view.
pub(super) const GLASS: Color32 = Color32::from_rgba_premultiplied(0x0e, 0x11, 0x17, 0xdc);

pub(super) const ROW_HEIGHT: f32 = 24.0;

pub(super) fn install(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Body, FontId::proportional(12.5)),
            (TextStyle::Button, FontId::proportional(12.5)),
            (TextStyle::Monospace, FontId::monospace(12.5)),
            (TextStyle::Heading, bold(15.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 6.0);
        spacing.button_padding = vec2(9.0, 3.0);
        spacing.interact_size = vec2(44.0, ROW_HEIGHT);
        spacing.window_margin = Margin::same(18);
        spacing.menu_margin = Margin::same(8);
        spacing.slider_rail_height = 4.0;
        spacing.tooltip_width = 300.0;

        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::TRANSPARENT;
        visuals.window_fill = CARD;
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.menu_corner_radius = CornerRadius::same(8);
        (visuals.window_shadow, visuals.popup_shadow) = (Shadow::NONE, Shadow::NONE);
        visuals.extreme_bg_color = WELL;
        visuals.weak_text_color = Some(MUTED);
        visuals.selection.bg_fill = CHOSEN;
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(0xcf, 0xe7, 0xff));
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Circle;
        visuals.indent_has_left_vline = false;
        // A blinking cursor would keep an idle window drawing.
        visuals.text_cursor.blink = false;

        let widgets = &mut visuals.widgets;
        let lit = Color32::from_rgb(0x31, 0x39, 0x4b);
        for (state, fill, text) in [
            (&mut widgets.noninteractive, CARD, TEXT),
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.hovered, lit, Color32::WHITE),
            (&mut widgets.active, CHOSEN, Color32::WHITE),
            (&mut widgets.open, lit, Color32::WHITE),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, Stroke::NONE);
            (state.fg_stroke.color, state.corner_radius, state.expansion) = (text, CornerRadius::same(5), 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    });
}

/// Around what floats over the view.
pub(super) fn glass() -> Frame {
    Frame::new().fill(GLASS).corner_radius(8).inner_margin(10)
}

/// Around one item of a list in the panel.
pub(super) fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(7).inner_margin(8)
}
