//! The camera: it glides to preset views, follows a drone, and is moved by hand.

use egui::{PointerButton, Response};
use glam::{DVec2, UVec2};

use crate::camera::{Camera, Orbit};
use crate::geodesy::{EcefRay, Geodetic, SiteFrame};
use crate::scene::{Scene, Stage, View};
use crate::swarm::DroneId;

const GLIDE_S: f64 = 0.7;
const DEGREES_PER_POINT: f64 = 0.25;
const ZOOM_PER_POINT: f64 = 0.004;
const EYE_CLEARANCE_M: f64 = 0.3;
/// From this far, zooming closes in on the ground under the pointer.
const MAP_DISTANCE_M: f64 = 20_000.0;
/// A pointer that strays less than this has not chosen a new place to zoom in on.
const SAME_POINTER_PX: f64 = 30.0;

struct Glide {
    from: Orbit,
    to: Orbit,
    /// From 0 to 1.
    done: f64,
}

pub(in crate::viewer) struct Rig {
    /// `None` before the first frame.
    orbit: Option<Orbit>,
    site: SiteFrame,
    glide: Option<Glide>,
    /// The view that is kept as the scene changes, until the user moves the camera.
    preset: Option<View<'static>>,
    /// The subject's version and the picture's size for which the preset was last applied.
    framed: Option<(u64, UVec2)>,
    follows: Option<DroneId>,
    /// The orbit and pointer with which zooming out began. Zooming in again retraces the way.
    way_back: Option<(Orbit, DVec2)>,
}

impl Rig {
    pub fn new(site: SiteFrame) -> Self {
        Self {
            orbit: None,
            site,
            glide: None,
            preset: Some(View::Opening),
            framed: None,
            follows: None,
            way_back: None,
        }
    }

    pub fn orbit(&self) -> Option<Orbit> {
        self.orbit
    }

    pub fn preset(&self) -> Option<View<'static>> {
        self.preset
    }

    pub fn is_following(&self) -> bool {
        self.follows.is_some()
    }

    /// Glides to a view, and keeps to it.
    pub fn show(&mut self, view: View<'static>) {
        self.follows = if let View::Follow(id) = view { Some(id) } else { None };
        (self.preset, self.framed) = (Some(view), None);
    }

    /// Has the camera frame whatever is shown next, even if the user has moved it.
    pub fn await_subject(&mut self, view: View<'static>) {
        if !self.is_following() && !matches!(self.preset, Some(View::Audience | View::Top)) {
            self.preset = Some(view);
        }
    }

    pub fn toggle_following(&mut self, picked: Option<DroneId>) {
        if self.is_following() {
            self.let_go();
        } else if let Some(id) = picked {
            self.show(View::Follow(id));
        }
    }

    /// Glides to an orbit, and stays there.
    pub fn go_to(&mut self, to: Orbit) {
        self.let_go();
        self.glide_to(to);
    }

    pub fn face_north(&mut self) {
        self.preset = None;
        if let Some(orbit) = self.orbit {
            self.glide_to(Orbit { heading_deg: 0.0, ..orbit });
        }
    }

    fn let_go(&mut self) {
        (self.preset, self.follows, self.glide) = (None, None, None);
    }

    fn glide_to(&mut self, to: Orbit) {
        self.way_back = None;
        // Between places far apart there is nothing to see on the way.
        let is_near = |from: &Orbit| from.target.distance(to.target) < 50.0 * from.distance_m.max(to.distance_m);
        self.glide = self.orbit.filter(is_near).filter(|from| *from != to).map(|from| Glide { from, to, done: 0.0 });
        if self.glide.is_none() {
            self.orbit = Some(to);
        }
    }

    pub fn is_gliding(&self) -> bool {
        self.glide.is_some()
    }

    /// Moves on by `dt_s`, and returns the orbit for this frame.
    pub fn update(&mut self, scene: &Scene, size_px: UVec2, dt_s: f64) -> Orbit {
        let stage = scene.player.stage();
        let old_site = std::mem::replace(&mut self.site, *scene.swarm().site());
        if old_site != self.site
            && let Some(orbit) = &mut self.orbit
        {
            orbit.target = self.site.enu_from_ecef(old_site.ecef_from_enu(orbit.target));
            (self.glide, self.way_back) = (None, None);
        }
        if self.is_following() && self.follows != scene.player.picked() {
            match scene.player.picked() {
                Some(id) => self.show(View::Follow(id)),
                None => self.let_go(),
            }
        }
        let subject = (scene.player.subject_version(), size_px);
        let framed = self.framed.replace(subject);
        if framed != Some(subject)
            && let Some(view) = self.preset
        {
            // While the window is resized, the view jumps, as a glide would lag behind.
            if framed.is_some_and(|(version, _)| version == subject.0) && !self.is_gliding() {
                self.orbit = None;
            }
            self.glide_to(stage.orbit(view, size_px));
        }
        let mut orbit = self.orbit.unwrap_or_else(|| stage.orbit(View::Opening, size_px));
        let followed = self.follows.and_then(|id| scene.swarm().get(id)).filter(|drone| drone.present);
        if let Some(drone) = followed {
            self.glide.as_mut().map_or(&mut orbit, |glide| &mut glide.to).target = drone.position;
        }
        if let Some(glide) = &mut self.glide {
            glide.done += dt_s / GLIDE_S;
            orbit = glide.orbit();
            self.glide.take_if(|glide| glide.done >= 1.0);
        }
        // The coarse tiles that stand in fill valleys, so a lift over them is shown but not kept.
        let lifted = above_ground(orbit, stage);
        self.orbit = Some(if stage.scenery().ground.pending_tiles() > 0 { orbit } else { lifted });
        lifted
    }

    /// Orbits, pans and zooms as the pointer over the view says. `pointer_px` is its place in the picture.
    pub fn steer(&mut self, response: &Response, stage: &Stage, pointer_px: Option<DVec2>, size_px: UVec2) {
        let Some(mut orbit) = self.orbit else { return };
        let scroll = f64::from(response.ctx.input(|input| input.smooth_scroll_delta().y));
        let zoom = (-scroll * ZOOM_PER_POINT).exp() / f64::from(response.ctx.input(|input| input.zoom_delta()));
        let is_shifted = response.ctx.input(|input| input.modifiers.shift);
        let pixels_per_point = f64::from(response.ctx.pixels_per_point());
        let drag = DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into());
        if drag != DVec2::ZERO {
            self.way_back = None;
            // Seen from space, dragging turns the globe.
            if response.dragged_by(PointerButton::Primary) != (is_shifted || orbit.distance_m > 50.0 * MAP_DISTANCE_M) {
                orbit.turn(drag.x * DEGREES_PER_POINT, -drag.y * DEGREES_PER_POINT);
            } else {
                orbit.pan(drag * pixels_per_point, size_px, &self.site);
                self.follows = None;
            }
        }
        if zoom != 1.0
            && response.hovered()
            && let Some(pointer_px) = pointer_px
        {
            orbit = self.zoomed(orbit, zoom, stage, pointer_px, size_px);
        }
        if self.orbit.replace(orbit) != Some(orbit) {
            (self.preset, self.glide) = (None, None);
        }
    }

    fn zoomed(&mut self, mut orbit: Orbit, zoom: f64, stage: &Stage, pointer_px: DVec2, size_px: UVec2) -> Orbit {
        let (before_m, is_following) = (orbit.distance_m, self.is_following());
        self.way_back.take_if(|(from, from_px)| {
            is_following || before_m * zoom < from.distance_m || from_px.distance(pointer_px) > SAME_POINTER_PX
        });
        if zoom > 1.0 {
            self.way_back.get_or_insert((orbit, pointer_px));
        }
        if let Some((mut from, _)) = self.way_back {
            from.zoom(before_m * zoom / from.distance_m);
            return from;
        }
        let camera = orbit.camera(&self.site);
        let ray = camera.ray_through(pointer_px, size_px);
        let focus = match before_m > MAP_DISTANCE_M {
            true => ground_at(&camera, pointer_px, size_px, stage).map(|place| self.site.enu_from_geodetic(place)),
            false => Some(camera.eye + ray * before_m / ray.dot(camera.forward())),
        };
        orbit.zoom(zoom);
        if !is_following && let Some(focus) = focus {
            orbit.target = focus.lerp(orbit.target, orbit.distance_m / before_m);
        }
        orbit
    }
}

impl Glide {
    fn orbit(&self) -> Orbit {
        let Self { from, to, done } = *self;
        if done >= 1.0 {
            return to;
        }
        let share = done * done * (3.0 - 2.0 * done);
        let distance_m = from.distance_m * (to.distance_m / from.distance_m).powf(share);
        // The target keeps pace with the distance, so that what is closed in on stays in view.
        let change_m = to.distance_m - from.distance_m;
        let closed = if change_m.abs() > 1e-3 { (distance_m - from.distance_m) / change_m } else { share };
        let turn_deg = (to.heading_deg - from.heading_deg + 180.0).rem_euclid(360.0) - 180.0;
        Orbit {
            target: from.target.lerp(to.target, closed),
            heading_deg: from.heading_deg + turn_deg * share,
            pitch_deg: from.pitch_deg + (to.pitch_deg - from.pitch_deg) * share,
            distance_m,
        }
    }
}

/// The place on the last drawn ground that shows at a pixel.
pub(super) fn ground_at(camera: &Camera, at_px: DVec2, size_px: UVec2, stage: &Stage) -> Option<Geodetic> {
    let (site, ray) = (stage.swarm().site(), camera.ray_through(at_px, size_px));
    let ray = EcefRay { origin: site.ecef_from_enu(camera.eye), direction: site.ecef_from_enu_axes() * ray };
    stage.scenery().ground.hit(ray, site)
}

/// The same orbit, with neither its target nor its eye under the ground.
fn above_ground(mut orbit: Orbit, stage: &Stage) -> Orbit {
    let site = stage.swarm().site();
    let Some(mut target) = site.geodetic_from_enu(orbit.target) else { return orbit };
    let ground_m = stage.scenery().ground.height_m(target, site);
    if target.height_m < ground_m - 1e-3 {
        target.height_m = ground_m;
        orbit.target = site.enu_from_geodetic(target);
    }
    let Some(eye) = site.geodetic_from_enu(orbit.camera(site).eye) else { return orbit };
    let ground_m = stage.scenery().ground.height_m(eye, site);
    match eye.height_m < ground_m + EYE_CLEARANCE_M - 1e-3 {
        true => orbit.above_ground(target.height_m - ground_m, EYE_CLEARANCE_M),
        false => orbit,
    }
}
