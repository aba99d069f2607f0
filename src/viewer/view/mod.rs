//! The view of the scene: it draws only what has changed, and takes the pointer's input.

mod instruments;
mod labels;
mod rig;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::{Pos2, Response, Sense, Ui};
use glam::{DVec2, DVec3, UVec2};
use web_time::Instant;

use super::ViewerOptions;
use super::messages::{Messages, Tone};
use crate::camera::Camera;
use crate::geodesy::Coordinates;
use crate::gpu::Gpu;
use crate::job::Waker;
use crate::render::{Culling, Detail, FrameStats, PendingPick, Quality, RenderError, Renderer, Settings, Shot};
use crate::scene::{Document, Scene, View};
use crate::swarm::Versions;
use crate::tiles::Loading;
use labels::Labels;
use rig::Rig;

const PICK_REACH_POINTS: f32 = 6.0;
/// A longer pause between frames is a stall, which playback does not make up for.
const LONGEST_STEP_S: f32 = 0.5;
/// Rotors are worth a frame of their own only from within so many radii of a drone.
const ROTORS_SHOW_WITHIN: f64 = 80.0;
/// After so many devices have failed without finishing a frame, the same picture is not tried again.
const MOST_FAILURES: u32 = 3;

/// All that a picture depends on, except newly arrived tiles and reloaded files.
#[derive(PartialEq)]
struct Drawn {
    camera: Camera,
    size_px: UVec2,
    versions: Versions,
    to_sun: DVec3,
    model_time_s: Option<f64>,
    settings: (Culling, Detail, Quality),
    document: Document,
}

pub(super) struct SceneView {
    pub rig: Rig,
    pub labels: Labels,
    /// Whether the next click on the ground moves the site there.
    pub is_placing_site: bool,
    pub renderer: Renderer,
    /// Of the last frame that the GPU has finished.
    pub stats: FrameStats,
    /// The smoothed time from frame to frame; `None` while nothing changes.
    pub interval_ms: Option<f64>,
    drawn: Option<Drawn>,
    /// `None` while the view has no room.
    corner_px: Option<UVec2>,
    waker: Waker,
    has_news: Arc<AtomicBool>,
    needs_drawing: bool,
    is_moving: bool,
    failures: u32,
    /// The pick under way, and whether to follow the drone that it finds.
    pick: Option<(PendingPick, bool)>,
    tile_problems_told: usize,
    pub advance_ms: f64,
    drawn_at: Option<Instant>,
}

impl SceneView {
    pub fn new(context: &egui::Context, gpu: &Gpu, scene: &mut Scene, options: ViewerOptions) -> Self {
        let has_news = Arc::new(AtomicBool::new(false));
        let (news, context) = (has_news.clone(), context.clone());
        let waker = Waker::new(move || {
            news.store(true, Ordering::Release);
            context.request_repaint();
        });
        scene.set_waker(&waker);
        let mut renderer = Renderer::new(gpu);
        let settings = &mut renderer.settings;
        settings.culling = options.culling.unwrap_or(settings.culling);
        settings.detail = options.detail.unwrap_or(settings.detail);
        settings.quality = options.quality.unwrap_or(settings.quality);
        let mut labels = Labels::default();
        labels.names_nearest = scene.player.live_fleet().is_some();
        Self {
            rig: Rig::new(*scene.swarm().site()),
            labels,
            is_placing_site: false,
            renderer,
            drawn: None,
            corner_px: None,
            waker,
            has_news,
            needs_drawing: true,
            is_moving: false,
            failures: 0,
            pick: None,
            tile_problems_told: 0,
            stats: FrameStats::default(),
            advance_ms: 0.0,
            drawn_at: None,
            interval_ms: None,
        }
    }

    pub fn replace_gpu(&mut self, gpu: &Gpu, messages: &mut Messages) {
        let (failure, settings) = (self.renderer.gpu().health().err(), self.renderer.settings);
        self.renderer = Renderer::new(gpu);
        (self.renderer.settings, self.pick, self.needs_drawing) = (settings, None, true);
        self.failures += 1;
        if self.failures >= MOST_FAILURES
            && let Some(failure) = failure
        {
            messages.add(Tone::Error, format!("{failure}; try fewer drones, or other settings under Speed"));
        }
    }

    /// Moves the scene on by the time since the last frame, and collects the GPU's figures.
    pub fn advance(&mut self, context: &egui::Context, scene: &mut Scene) {
        let start = Instant::now();
        self.needs_drawing |= self.has_news.swap(false, Ordering::Acquire);
        let near_m = ROTORS_SHOW_WITHIN * f64::from(scene.swarm().airframe().radius_m());
        let shows_rotors =
            scene.player.clock.is_playing() && self.rig.orbit().is_some_and(|orbit| orbit.distance_m < near_m);
        scene.player.turns_rotors = self.is_moving || shows_rotors;
        scene.set_max_drones(self.renderer.max_drones());
        let next_frame = scene.advance(step_s(context));
        self.is_moving = next_frame.is_some_and(|wait| wait.is_zero());
        if let Some(wait) = next_frame {
            context.request_repaint_after(wait);
        }
        if shows_rotors && self.corner_px.is_some() {
            context.request_repaint();
        }
        self.advance_ms = start.elapsed().as_secs_f64() * 1e3;
        if let Some(stats) = self.renderer.stats().ok().filter(|stats| stats.draw_calls > 0) {
            (self.stats, self.failures) = (stats, 0);
        }
    }

    /// Fills `ui`. While `is_held`, the last picture stays.
    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene, messages: &mut Messages, is_held: bool) {
        let (view, scale) = (ui.max_rect().intersect(ui.content_rect()), ui.pixels_per_point());
        let limit_px = UVec2::splat(self.renderer.gpu().device.limits().max_texture_dimension_2d);
        let [corner_px, end_px] = [view.min, view.max].map(|at| pixel(at, scale).round().as_uvec2().min(limit_px));
        let size_px = end_px.saturating_sub(corner_px);
        self.corner_px = (size_px.min_element() > 0).then_some(corner_px);
        if self.corner_px.is_none() || is_held {
            return;
        }
        // The strip along the panel is its handle for resizing.
        let handle = ui.style().interaction.resize_grab_radius_side;
        let sensed = view.with_min_x((view.left() + handle).min(view.right()));
        let response = ui.interact(sensed, ui.scope_id().with("view"), Sense::CLICK | Sense::DRAG);
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let pointer_px = pointer.map(|at| pixel(at, scale) - corner_px.as_dvec2());
        // Before the next frame is drawn, as a click is meant for what the user saw.
        self.handle_click(&response, scene, pointer_px);
        self.rig.steer(&response, scene.player.stage(), pointer_px, size_px);
        let orbit = self.rig.update(scene, size_px, step_s(ui));
        let camera = orbit.camera(scene.swarm().site());
        // Small triangles are what a software rasteriser is worst at.
        let has_coarse_terrain = self.renderer.gpu().is_software();
        let loading = Loading::InBackground { waker: self.waker.clone(), has_coarse_terrain };
        scene.player.load_tiles(camera, size_px, &loading);
        let shot = scene.player.stage().shot(camera, size_px);
        // The panel comes before the view, so it learns a frame late that drawing has stopped.
        let was_drawing = self.drawn_at.is_some();
        let has_changed = self.draw(scene, &shot, messages);
        if self.rig.is_gliding() {
            ui.request_repaint();
        } else if has_changed || was_drawing || self.pick.is_some() || self.renderer.is_busy() {
            ui.request_repaint_after_secs(0.03);
        }

        let problems = scene.player.stage().scenery().ground.problems();
        problems.iter().skip(self.tile_problems_told).for_each(|problem| messages.warn(problem));
        self.tile_problems_told = problems.len();
        let painter = ui.painter_at(view);
        self.labels.paint(&painter, view, scene, &shot, has_changed);
        let metres_per_point = orbit.distance_m / shot.camera.focal_length_px(size_px) * f64::from(scale);
        instruments::scale_bar(&painter, view, metres_per_point);
        instruments::credit(&painter, view, &shot.credits());
        if instruments::compass(ui, view, &shot.camera, scene.swarm().site().local_axes_at(orbit.target)) {
            self.rig.face_north();
        }
    }

    fn handle_click(&mut self, response: &Response, scene: &mut Scene, pointer_px: Option<DVec2>) {
        if self.is_placing_site && response.hovered() {
            response.ctx.set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        if let (true, Some(at_px), Some(Drawn { camera, size_px, .. })) = (response.clicked(), pointer_px, &self.drawn)
        {
            if !self.is_placing_site {
                let reach_px = (PICK_REACH_POINTS * response.ctx.pixels_per_point()) as u32;
                let pick = self.renderer.pick(at_px.as_uvec2(), reach_px).ok();
                self.pick = pick.map(|pick| (pick, response.double_clicked()));
            } else if let Some(place) = rig::ground_at(camera, at_px, *size_px, scene.player.stage()) {
                let [lat_deg, lon_deg] = [place.lat_deg, place.lon_deg].map(|deg| (deg * 1e7).round() / 1e7);
                scene.edit(|document| document.site.origin = Some(Coordinates { lat_deg, lon_deg, height_m: None }));
                self.is_placing_site = false;
            }
        }
        if let Some((pick, follows)) = self.pick.take_if(|(pick, _)| pick.is_ready())
            && let Ok(id) = pick.wait()
        {
            scene.player.pick(id);
            if follows && let Some(id) = id {
                self.rig.show(View::Follow(id));
            }
        }
    }

    /// Draws `shot` unless the last picture shows it already. Returns whether it did.
    fn draw(&mut self, scene: &Scene, shot: &Shot, messages: &mut Messages) -> bool {
        let Shot { camera, size_px, to_sun, model_time_s, .. } = *shot;
        let Settings { culling, detail, quality, .. } = self.renderer.settings;
        let (versions, document) = (shot.swarm.versions(), scene.content().document().clone());
        let drawn =
            Drawn { camera, size_px, versions, to_sun, model_time_s, settings: (culling, detail, quality), document };
        let is_other_scene =
            self.drawn.as_ref().is_none_or(|old| (old.settings, &old.document) != (drawn.settings, &drawn.document));
        let is_due = std::mem::take(&mut self.needs_drawing) || self.drawn.as_ref() != Some(&drawn);
        if !is_due || self.failures >= MOST_FAILURES && !is_other_scene {
            (self.drawn_at, self.interval_ms) = (None, None);
            return false;
        }
        // A failed device is the caller's to notice and replace.
        if let (Err(error @ RenderError::TooManyDrones(_)), true) = (self.renderer.render(shot), is_other_scene) {
            messages.add(Tone::Error, error.to_string());
        }
        self.drawn = Some(drawn);
        if let Some(last) = self.drawn_at.replace(Instant::now()) {
            let interval_ms = last.elapsed().as_secs_f64() * 1e3;
            self.interval_ms =
                Some(self.interval_ms.map_or(interval_ms, |mean_ms| mean_ms + 0.1 * (interval_ms - mean_ms)));
        }
        true
    }

    pub fn picture(&self) -> Option<(&wgpu::TextureView, UVec2)> {
        self.renderer.picture().zip(self.corner_px)
    }

    /// The scene from where it was last drawn.
    pub fn shot<'a>(&self, scene: &'a Scene) -> Option<Shot<'a>> {
        self.drawn.as_ref().map(|drawn| scene.player.stage().shot(drawn.camera, drawn.size_px))
    }

    pub fn size_px(&self) -> UVec2 {
        self.drawn.as_ref().map_or(UVec2::ONE, |drawn| drawn.size_px)
    }

    /// The time to move the drones and submit a frame.
    pub fn cpu_ms(&self) -> f64 {
        self.advance_ms + self.stats.cpu_ms
    }
}

/// The time that this pass stands for: none when egui lays the same frame out again.
fn step_s(context: &egui::Context) -> f64 {
    let step_s = context.input(|input| input.stable_dt.min(LONGEST_STEP_S));
    if context.current_pass_index() == 0 { step_s.into() } else { 0.0 }
}

fn pixel(point: Pos2, pixels_per_point: f32) -> DVec2 {
    DVec2::new(point.x.into(), point.y.into()) * f64::from(pixels_per_point)
}
