//! Play, pause, rate, and for a show a bar to scrub along.

use egui::{Align2, Label, Rect, RichText, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::scene::Scene;
use crate::viewer::fonts::in_reading_order;
use crate::viewer::theme;
use crate::viewer::widgets::{self, Icon, clock, icon_button};

const HEIGHT: f32 = 32.0;
const RATES: [f64; 8] = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 60.0];

pub(super) fn ui(ui: &mut Ui, scene: &mut Scene) {
    ui.set_height(HEIGHT);
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let (is_playing, end_s) = (scene.player.clock.is_playing(), scene.player.clock.end_s());
        let (icon, name) = if is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
        if icon_button(ui, icon, name).clicked() {
            scene.player.clock.set_playing(!is_playing);
        }
        if let Some(end_s) = end_s {
            for (icon, name, frames) in [(Icon::Previous, "One frame back", -1), (Icon::Next, "One frame on", 1)] {
                if icon_button(ui, icon, name).clicked() {
                    scene.player.clock.step(frames);
                }
            }
            let time = format!("{} / {}", clock(scene.player.clock.time_s()), clock(end_s));
            ui.add_sized([112.0, HEIGHT], Label::new(time).extend());
        }
        ui.spacing_mut().item_spacing.x = 10.0;
        widgets::on_the_right(ui, |ui| {
            rate(ui, scene);
            match end_s {
                Some(end_s) => bar(ui, scene, end_s),
                None => flight(ui, scene),
            }
        });
    });
}

fn rate(ui: &mut Ui, scene: &mut Scene) {
    let mut rate = scene.player.clock.rate();
    ui.allocate_ui(vec2(68.0, theme::ROW_HEIGHT), |ui| {
        ui.name_inputs("Playback rate", |ui| {
            widgets::menu(ui, &mut rate, &RATES.map(|rate| (rate, format!("{rate}×"))))
        });
    });
    scene.player.clock.set_rate(rate);
}

fn flight(ui: &mut Ui, scene: &mut Scene) {
    ui.checkbox(&mut scene.player.previews_flights, "Quick preview")
        .on_hover_text("Plays a long flight in a few seconds");
    let doing = scene.player.target().map_or("Cruise".into(), |step| format!("“{}”", step.name()));
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
        ui.add_space(6.0);
        let text = match scene.player.preview_rate() {
            Some((rate, flight_s)) => {
                let preview = format!("{doing}: previewed {rate:.1}× faster. The real flight takes {flight_s:.0} s.");
                RichText::new(preview).color(theme::WARNING)
            }
            None => RichText::new(doing).weak(),
        };
        ui.add(Label::new(text).truncate());
    });
}

fn bar(ui: &mut Ui, scene: &mut Scene, end_s: f64) {
    const SNAP: f32 = 5.0;
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(1.0), HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, scene.player.clock.time_s(), "Timeline"));
    let x_of = |time_s: f64| rect.left() + rect.width() * (time_s / end_s.max(1e-9)) as f32;
    if let Some(pointer) = response.interact_pointer_pos() {
        let snaps = |cue_s: f64| !response.dragged() && (x_of(cue_s) - pointer.x).abs() < SNAP;
        let cue = scene.content().cues().iter().find(|cue| snaps(cue.time_s));
        let time_s = cue.map_or(end_s * f64::from((pointer.x - rect.left()) / rect.width()), |cue| cue.time_s);
        scene.player.clock.seek(time_s);
    }

    let (painter, now_x) = (ui.painter_at(rect.expand(7.0)), x_of(scene.player.clock.time_s()));
    let cues = scene.content().cues();
    let y = if cues.is_empty() { rect.center().y } else { rect.bottom() - 10.0 };
    let track = |to_x| Rect::from_x_y_ranges(rect.left()..=to_x, y - 2.0..=y + 2.0);
    painter.rect_filled(track(rect.right()), 2.0, theme::LINE);
    painter.rect_filled(track(now_x), 2.0, theme::ACCENT);
    let (mut marked_x, mut free_x) = (f32::MIN, f32::MIN);
    for cue in cues {
        let x = x_of(cue.time_s);
        if x >= marked_x + 2.0 {
            painter.vline(x, y - 7.0..=y + 2.0, (1.0, theme::MUTED));
            marked_x = x;
        }
        if x >= free_x {
            let name: String = cue.name.chars().take(24).collect();
            let name = painter.layout_job(in_reading_order(&name, 10.5));
            let left = x.min(rect.right() - name.size().x).max(free_x).max(rect.left());
            let place = Align2::LEFT_BOTTOM.anchor_size(pos2(left, y - 8.0), name.size());
            painter.galley(place.min, name, theme::MUTED);
            free_x = place.right() + 8.0;
        }
    }
    painter.circle_filled(pos2(now_x, y), if response.hovered() { 6.5 } else { 5.5 }, theme::TEXT);
}
