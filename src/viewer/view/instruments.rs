//! The compass, the scale bar and the map's credit.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, pos2, vec2};
use glam::DMat3;

use crate::camera::Camera;
use crate::viewer::fonts::bold;
use crate::viewer::theme;
use crate::viewer::widgets::grouped;

/// Shows where north is at a place whose east, north and up are `axes`. Returns whether it was clicked.
pub(super) fn compass(ui: &mut Ui, view: Rect, camera: &Camera, axes: DMat3) -> bool {
    const RADIUS: f32 = 22.0;
    let right = axes.transpose() * camera.enu_from_view.x_axis;
    let heading_deg = (-right.y).atan2(right.x).to_degrees().round() + 360.0;
    let centre = view.right_bottom() - vec2(14.0 + RADIUS, 26.0 + RADIUS);
    let dial = Rect::from_center_size(centre, Vec2::splat(2.0 * RADIUS));
    let response = ui.interact(dial, ui.scope_id().with("compass"), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Face north"));
    let north = Vec2::angled(-(heading_deg as f32 + 90.0).to_radians());
    let painter = ui.painter_at(view);
    let rim = if response.hovered() { theme::MUTED } else { theme::LINE };
    painter.circle(centre, RADIUS, theme::GLASS, Stroke::new(1.0, rim));
    let base = centre + north * 11.0;
    let needle = vec![centre + north * (RADIUS - 2.0), base - north.rot90() * 4.5, base + north.rot90() * 4.5];
    painter.add(Shape::convex_polygon(needle, theme::BAD, Stroke::NONE));
    for tick in [north.rot90(), -north, -north.rot90()] {
        painter.line_segment([centre + tick * 14.0, centre + tick * 18.0], Stroke::new(1.5, theme::MUTED));
    }
    painter.text(centre, Align2::CENTER_CENTER, "N", bold(11.0), theme::TEXT);
    response.on_hover_text(format!("Facing {:.0}°. Click to face north.", heading_deg % 360.0)).clicked()
}

/// A bar of a round length, true at the distance of what the camera looks at.
pub(super) fn scale_bar(painter: &Painter, view: Rect, metres_per_point: f64) {
    const LONGEST: f64 = 120.0;
    let decade_m = 10_f64.powf((LONGEST * metres_per_point).log10().floor());
    let fits = |length_m: &f64| *length_m <= LONGEST * metres_per_point;
    let length_m = [5.0 * decade_m, 2.0 * decade_m].into_iter().find(fits).unwrap_or(decade_m);
    let label = match length_m {
        1000.0.. => format!("{} km", grouped((length_m / 1000.0).round())),
        1.0.. => format!("{length_m:.0} m"),
        _ => format!("{:.0} mm", length_m * 1000.0),
    };
    let (start, width) = (view.left_bottom() + vec2(16.0, -14.0), (length_m / metres_per_point) as f32);
    let bar = [vec2(0.0, -5.0), Vec2::ZERO, vec2(width, 0.0), vec2(width, -5.0)].map(|offset| start + offset);
    painter.line(bar.into(), Stroke::new(3.0, Color32::from_black_alpha(110)));
    painter.line(bar.into(), Stroke::new(1.0, theme::TEXT));
    shadowed(painter, start + vec2(width / 2.0, -5.0), Align2::CENTER_BOTTOM, &label);
}

pub(super) fn credit(painter: &Painter, view: Rect, credits: &[&str]) {
    if credits.is_empty() {
        return;
    }
    let text = painter.layout(credits.join(" · "), FontId::proportional(10.0), theme::MUTED, 0.7 * view.width());
    let place = Align2::RIGHT_BOTTOM.anchor_size(pos2(view.right() - 5.0, view.bottom() - 2.0), text.size());
    painter.rect_filled(place.expand2(vec2(5.0, 2.0)), 0.0, theme::GLASS);
    painter.galley(place.min, text, theme::MUTED);
}

/// Small text that can be read on sky and ground alike.
fn shadowed(painter: &Painter, at: Pos2, anchor: Align2, text: &str) {
    painter.text(at + Vec2::splat(1.0), anchor, text, FontId::proportional(11.0), Color32::from_black_alpha(200));
    painter.text(at, anchor, text, FontId::proportional(11.0), theme::TEXT);
}
