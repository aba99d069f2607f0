//! Screenshots, videos, show files and reports, each made in the background from the scene as it was asked for.

use std::error::Error;
use std::path::{Path, PathBuf};

use egui::{DragValue, Ui};
use glam::UVec2;

use super::hints::hinted;
use super::messages::{Messages, Tone};
use super::view::SceneView;
use super::widgets::{self, choice, number, row};
use super::{main_file, theme, waker};
use crate::export::{ExportError, Span, save_picture, save_report, save_video};
use crate::gpu::Gpu;
use crate::job::{Progress, Task, Warning};
use crate::render::{Quality, Renderer, Settings};
use crate::scene::{self, Scene};

const MAX_SIDE_PX: u32 = 8192;
const MAX_OBJECTIONS: usize = 4;

type ExportResult = Result<Done, Box<dyn Error + Send + Sync>>;

enum Done {
    /// With these warnings.
    Written(Vec<Warning>),
    /// The show does not pass, so the user is asked before it is written.
    Held(Box<scene::Export>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExportKind {
    Screenshot,
    Video,
    Show,
    Report,
}

/// What the user sets for a picture or video.
#[derive(Clone, Copy)]
struct Format {
    size_px: UVec2,
    quality: Quality,
    span: Span,
}

#[derive(Default)]
pub(super) struct Exports {
    format: Option<Format>,
    running: Vec<(PathBuf, Task<ExportResult>)>,
    /// Each with why it does not pass.
    held: Vec<(scene::Export, Vec<String>)>,
}

impl Exports {
    /// Starts the options of a new export from what suits the scene.
    pub fn suggest(&mut self, export: ExportKind, scene: &Scene, view: &SceneView) {
        let size_px = if export == ExportKind::Video { UVec2::new(1920, 1080) } else { view.size_px() };
        let span = Span::of(scene.player.stage(), scene.player.clock.time_s());
        self.format = Some(Format { size_px, quality: Quality::Full, span });
    }

    pub fn options(&mut self, ui: &mut Ui, export: ExportKind) {
        let Some(Format { size_px, quality, span }) = &mut self.format else { return };
        if matches!(export, ExportKind::Show | ExportKind::Report) {
            return;
        }
        row(ui, "Size", |ui| {
            ui.add(DragValue::new(&mut size_px.x).range(1..=MAX_SIDE_PX).update_while_editing(false));
            ui.weak("×");
            ui.add(DragValue::new(&mut size_px.y).range(1..=MAX_SIDE_PX).update_while_editing(false));
            let sizes = [(1280, 720, "720p"), (1920, 1080, "1080p"), (3840, 2160, "4K")];
            choice(ui, size_px, &sizes.map(|(width, height, name)| (UVec2::new(width, height), name)));
        });
        row(ui, "Quality", |ui| choice(ui, quality, &[(Quality::Fast, "Fast"), (Quality::Full, "Glow")]));
        if export == ExportKind::Video {
            row(ui, "From", |ui| ui.add(number(&mut span.from_s, 0.0..=f64::MAX, " s")));
            row(ui, "To", |ui| ui.add(number(&mut span.to_s, 0.0..=f64::MAX, " s")));
            row(ui, "Frame rate", |ui| ui.add(number(&mut span.fps, 1.0..=240.0, " a second")));
        }
    }

    pub fn start(&mut self, context: &egui::Context, kind: ExportKind, path: PathBuf, scene: &Scene, view: &SceneView) {
        let (mut stage, to) = (scene.player.snapshot(), path.clone());
        let (format, settings) = (self.format, view.renderer.settings);
        let camera = view.shot(scene).map(|shot| shot.camera);
        let subject = main_file(scene).map_or("Storyboard".into(), widgets::file_name);
        let work = move |progress: &Progress| -> ExportResult {
            match kind {
                ExportKind::Show => match stage.content().prepare_export(&to, progress)? {
                    export if export.report().passed => Ok(Done::Written(export.write(progress)?)),
                    export => Ok(Done::Held(Box::new(export))),
                },
                ExportKind::Report => {
                    let report = stage.content().check_for_report(progress)?;
                    save_report(&report, &subject, &to).map_err(|error| ExportError::Write(to, error))?;
                    Ok(Done::Written(Vec::new()))
                }
                ExportKind::Screenshot | ExportKind::Video => {
                    let (camera, Format { size_px, quality, span }) =
                        camera.zip(format).ok_or("nothing has been drawn yet")?;
                    // A device of its own: the window's could not be resized while another thread draws on it.
                    let renderer = &mut Renderer::new(&Gpu::headless()?);
                    renderer.settings = Settings { quality, ..settings };
                    Ok(Done::Written(match kind {
                        ExportKind::Video => save_video(renderer, &mut stage, (camera, size_px), span, &to, progress)?,
                        _ => save_picture(renderer, &mut stage, (camera, size_px), &to, progress)?,
                    }))
                }
            }
        };
        self.running.push((path, Task::started(&waker(context), work)));
    }

    pub fn are_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Tells the user of those that have ended.
    pub fn collect(&mut self, messages: &mut Messages) {
        self.running.retain_mut(|(path, task)| {
            let was_cancelled = task.progress().is_some_and(|progress| progress.advance(0).is_err());
            let Some(outcome) = task.take() else { return true };
            match outcome.unwrap_or_else(|panicked| Err(panicked.into())) {
                Ok(Done::Held(export)) => {
                    let report = export.report().clone().with_hints(|remedy, settings| hinted(remedy, settings));
                    self.held.push((*export, report.objections().take(MAX_OBJECTIONS).collect()));
                }
                Ok(Done::Written(warnings)) => {
                    warnings.iter().for_each(|warning| messages.warn(warning));
                    messages.add(Tone::News, saved(path));
                }
                Err(_) if was_cancelled => {}
                Err(error) => messages.add(Tone::Error, error),
            }
            false
        });
    }

    /// Asks whether to write a show that does not pass.
    pub fn ask_to_force(&mut self, context: &egui::Context) {
        let Some((export, objections)) = self.held.last() else { return };
        let modal = widgets::dialog(context, "force", 440.0, |ui| {
            ui.heading("This show does not pass the check");
            widgets::note(ui, format!("{} is not written yet.", widgets::file_name(export.path())));
            let colour = if export.report().violations.is_empty() { theme::WARNING } else { theme::BAD };
            ui.colored_label(colour, export.report().verdict());
            objections.iter().for_each(|why| _ = ui.label(why));
            ui.add_space(8.0);
            let buttons = ui.horizontal(|ui| {
                let is_forced = ui.button("Export anyway").clicked();
                if widgets::on_the_right(ui, |ui| ui.add(widgets::primary("Do not export"))).clicked() {
                    ui.close();
                }
                is_forced
            });
            buttons.inner
        });
        if modal.inner
            && let Some((export, _)) = self.held.pop()
        {
            let path = export.path().to_owned();
            let work = move |progress: &Progress| -> ExportResult { Ok(Done::Written(export.write(progress)?)) };
            self.running.push((path, Task::started(&waker(context), work)));
        } else if modal.should_close() {
            self.held.pop();
        }
    }

    pub fn show_progress(&self, ui: &mut Ui) {
        for (path, progress) in self.running.iter().filter_map(|(path, task)| Some((path, task.progress()?))) {
            if theme::glass().show(ui, |ui| widgets::progress(ui, &widgets::file_name(path), progress)).inner {
                progress.cancel();
            }
        }
    }

    /// Cancels them all, and waits until they have removed what they had written.
    pub fn stop(self) {
        self.running.iter().filter_map(|(_, task)| task.progress()).for_each(Progress::cancel);
        self.running.iter().for_each(|(_, task)| task.wait());
    }
}

pub(super) fn saved(path: &Path) -> String {
    format!("Saved {}", path.display())
}
