//! What a frame costs, and the settings that change it.

use egui::{RichText, Ui};

use crate::bench::{BenchError, Comparison, compare_culling};
use crate::job::Task;
use crate::render::{Culling, Detail, FrameStats, Quality, Shot};
use crate::scene::Scene;
use crate::viewer::view::SceneView;
use crate::viewer::widgets::{self, choice, figure, grouped, note, row, section};
use crate::viewer::{theme, waker};

const VISIBLE_MEANS: &str = "Visible means inside the camera's frustum, even where something hides it.";

#[derive(Default)]
pub(in crate::viewer) struct SpeedPanel {
    comparing: Option<Task<Result<Comparison, BenchError>>>,
    compared: Option<Result<Comparison, BenchError>>,
}

impl SpeedPanel {
    /// Whether a comparison is running, whose times the window's own drawing would spoil.
    pub fn is_comparing(&mut self) -> bool {
        if let Some(result) = self.comparing.as_mut().and_then(Task::take) {
            (self.compared, self.comparing) = (result.ok(), None);
        }
        self.comparing.is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &Scene, view: &mut SceneView) {
        let stats = view.stats;
        section(ui, "Last frame drawn");
        figure(ui, "Total", grouped(stats.total));
        figure(ui, "Visible", grouped(stats.visible));
        figure(ui, "Visible ratio", ratio(&stats));
        note(ui, format!("{VISIBLE_MEANS} With culling off, every drone counts."));
        figure(ui, "Draw calls", grouped(stats.draw_calls));
        figure(ui, "Upload", format!("{} bytes", grouped(stats.upload.bytes)));
        figure(ui, "Upload calls", grouped(stats.upload.calls));
        figure(ui, "CPU time", milliseconds(view.cpu_ms())).on_hover_text("Moving the drones and submitting the frame");
        figure(ui, "GPU time", stats.gpu_ms.map_or("unavailable".into(), milliseconds));
        figure(ui, "Frame interval", view.interval_ms.map_or("idle".into(), milliseconds));

        section(ui, "Drawing");
        let settings = &mut view.renderer.settings;
        let cullings = [(Culling::Off, "Off"), (Culling::Cpu, "CPU"), (Culling::Gpu, "GPU")];
        row(ui, "Culling", |ui| choice(ui, &mut settings.culling, &cullings));
        row(ui, "Detail", |ui| {
            choice(ui, &mut settings.detail, &[(Detail::Auto, "By size"), (Detail::Off, "Full mesh")])
        });
        row(ui, "Quality", |ui| choice(ui, &mut settings.quality, &[(Quality::Fast, "Fast"), (Quality::Full, "Glow")]));
        note(ui, view.renderer.gpu().name());

        section(ui, "Culling on this view");
        if let Some(progress) = self.comparing.as_ref().and_then(Task::progress) {
            if widgets::progress(ui, "Comparing", progress) {
                self.comparing = None;
            }
        } else if let Some(shot) = view.shot(scene)
            && ui.button("Compare").clicked()
        {
            let Shot { camera, size_px, to_sun, model_time_s, .. } = shot;
            let (swarm, gpu, settings) = (shot.swarm.clone(), view.renderer.gpu().clone(), view.renderer.settings);
            self.compared = None;
            self.comparing = Some(Task::started(&waker(ui.ctx()), move |progress| {
                let shot = Shot { to_sun, model_time_s, ..Shot::new(&swarm, camera, size_px) };
                compare_culling(&gpu, settings, &shot, progress)
            }));
        }
        match &self.compared {
            Some(Ok(comparison)) => table(ui, comparison),
            Some(Err(error)) => _ = ui.colored_label(theme::BAD, error.to_string()),
            None => note(ui, "Times the drones alone under each setting, once the pictures are found to be the same."),
        }
    }
}

fn table(ui: &mut Ui, comparison: &Comparison) {
    egui::Grid::new("comparison").min_col_width(50.0).min_row_height(14.0).show(ui, |ui| {
        for heading in ["Culling", "Visible", "Median", "p10 to p90", "Speed"] {
            ui.label(RichText::new(heading).small().weak());
        }
        ui.end_row();
        for contender in &comparison.contenders {
            for cell in [
                contender.name.into(),
                ratio(&contender.stats),
                milliseconds(contender.median_ms),
                format!("{:.1}–{:.1}", contender.p10_ms, contender.p90_ms),
                contender.speedup.map_or("–".into(), |speedup| format!("{speedup:.2}×")),
            ] {
                ui.small(cell);
            }
            ui.end_row();
        }
    });
}

/// The chief figures on one line.
pub(in crate::viewer) fn summary(ui: &mut Ui, view: &SceneView) {
    let stats = view.stats;
    let visible = format!("{} of {} visible", grouped(stats.visible), grouped(stats.total));
    ui.label(RichText::new(visible).small().weak()).on_hover_text(VISIBLE_MEANS);
    let pace = view.interval_ms.map_or("idle".into(), |interval_ms| format!("{:.0} fps", 1e3 / interval_ms));
    widgets::on_the_right(ui, |ui| ui.label(RichText::new(pace).small().weak()));
}

fn ratio(stats: &FrameStats) -> String {
    format!("{:.1}%", 100.0 * stats.visible as f64 / stats.total.max(1) as f64)
}

fn milliseconds(ms: f64) -> String {
    format!("{ms:.2} ms")
}
