//! Names beside drones.

use egui::{Align2, FontId, Painter, Rect, vec2};

use crate::render::Shot;
use crate::scene::Scene;
use crate::swarm::DroneId;
use crate::viewer::theme;

const MOST_LABELS: usize = 12;
/// Of the nearest drones, many are out of view or would have their labels covered.
const CANDIDATES: usize = 64;
/// Finding the nearest looks at every drone, and labels that change each frame cannot be read.
const SEARCH_EVERY_S: f64 = 0.3;

#[derive(Default)]
pub(in crate::viewer) struct Labels {
    pub names_nearest: bool,
    /// Drones that are named along with the picked one, while it is one of them.
    pub involved: Vec<DroneId>,
    nearest: Vec<DroneId>,
    search_due_s: f64,
    /// Whether the picture has changed since the nearest were searched for.
    needs_search: bool,
}

impl Labels {
    /// `has_changed` says whether `shot` differs from the last one.
    pub(super) fn paint(&mut self, painter: &Painter, view: Rect, scene: &Scene, shot: &Shot, has_changed: bool) {
        self.needs_search |= has_changed;
        let now_s = painter.ctx().time();
        if !self.names_nearest {
            (self.nearest, self.needs_search) = (Vec::new(), true);
        } else if self.needs_search && now_s < self.search_due_s {
            painter.ctx().request_repaint_after_secs((self.search_due_s - now_s) as f32);
        } else if self.needs_search {
            self.nearest = scene.swarm().nearest(shot.camera.eye, CANDIDATES).into_iter().map(|(id, _)| id).collect();
            (self.search_due_s, self.needs_search) = (now_s + SEARCH_EVERY_S, false);
        }
        if scene.player.picked().is_none_or(|id| !self.involved.contains(&id)) {
            self.involved.clear();
        }

        let mut labelled: Vec<(DroneId, Rect)> = Vec::new();
        for &id in scene.player.picked().iter().chain(&self.involved).chain(&self.nearest) {
            let Some(drone) = shot.swarm.get(id).filter(|drone| drone.present) else { continue };
            let Some(at_px) = shot.camera.project(drone.position, shot.size_px) else { continue };
            let radius_px = f64::from(shot.swarm.airframe().radius_m()) * shot.camera.focal_length_px(shot.size_px)
                / drone.position.distance(shot.camera.eye);
            let [x, y, radius] = [at_px.x, at_px.y, radius_px].map(|px| px as f32 / painter.pixels_per_point());
            if !view.contains(view.min + vec2(x, y)) || labelled.iter().any(|(other, _)| *other == id) {
                continue;
            }
            let is_stale =
                scene.player.live_fleet().and_then(|fleet| fleet.status(id.0 as usize)).is_some_and(|it| it.stale);
            let is_picked = scene.player.picked() == Some(id);
            let (name, colour) = match is_stale {
                true => (format!("{} · stale", scene.player.name_of(id)), theme::WARNING),
                false => (scene.player.name_of(id), if is_picked { theme::ACCENT } else { theme::TEXT }),
            };
            let text = painter.layout_no_wrap(name, FontId::proportional(11.0), colour);
            let above = view.min + vec2(x, y - (1.2 * radius).max(if is_picked { 12.0 } else { 3.0 }) - 6.0);
            let place = Align2::CENTER_BOTTOM.anchor_size(above, text.size());
            if labelled.len() < MOST_LABELS && !labelled.iter().any(|(_, other)| other.expand(12.0).intersects(place)) {
                painter.rect_filled(place.expand2(vec2(5.0, 2.0)), 4.0, theme::GLASS);
                painter.galley(place.min, text, colour);
                labelled.push((id, place));
            }
        }
    }
}
