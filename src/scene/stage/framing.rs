//! Where to stand to see the drones well.

use glam::{DQuat, DVec2, DVec3, UVec2};
use rayon::prelude::*;

use crate::camera::{Bounds, Camera, Orbit};
use crate::formation::{Plane, Step};
use crate::scene::content::{Content, Motion};
use crate::swarm::{DroneId, Swarm};

const EYE_HEIGHT_M: f64 = 1.7;
/// How much of the picture's width or height the subject takes.
const FILL: f64 = 0.86;

/// A way to look at a [`Stage`](super::Stage).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View<'a> {
    /// The document's camera, or else the one that the show opens with, or else [`View::Whole`].
    Opening,
    /// The drones as they are now, or as they will be on arrival, from their best side.
    All,
    /// All that a show flies through; the same as [`View::All`] without a show.
    Whole,
    /// The same, from eye level on the audience's side.
    Audience,
    /// The same, from straight above.
    Top,
    /// Close to one drone. To follow it, keep the orbit's target on its position.
    Follow(DroneId),
    /// Some drones, such as a pair that is too close.
    Drones(&'a [DroneId]),
    /// One of the show's own cameras.
    ShowCamera(usize),
}

/// Points to be seen, in metres right of, ahead of and above the site for someone who faces `heading_deg`.
struct Extent {
    bounds: Bounds,
    heading_deg: f64,
}

/// All that the choice of a camera depends on.
pub(super) struct Framing<'a> {
    pub content: &'a Content,
    pub swarm: &'a Swarm,
    pub show_bounds: Option<Bounds>,
    pub time_s: f64,
}

impl Framing<'_> {
    pub fn orbit(&self, view: View, size_px: UVec2) -> Orbit {
        let (size_px, site) = (size_px.max(UVec2::ONE), self.swarm.site());
        let cameras = self.content.show().map_or(&[][..], |show| &show.cameras);
        let orbit = match view {
            View::Opening => self.content.document.camera.or_else(|| {
                let own = cameras.iter().position(|camera| camera.opens_show);
                Some(self.orbit(own.map_or(View::Whole, View::ShowCamera), size_px))
            }),
            View::All => None,
            View::Whole => self.whole().map(|extent| self.best_view(&extent, self.lies_flat_throughout(), size_px)),
            View::Audience => {
                let extent = self.whole().unwrap_or_else(|| self.present());
                let eye = self.content.document.site.audience.map(|eye| self.content.placement().enu_from_show(eye));
                let target = extent.enu_from_own() * extent.bounds.centre();
                let stated = eye.filter(|&eye| eye != target).map(|eye| Orbit::from_eye(eye, target, site));
                stated.or_else(|| Some(self.seen_from_ground(&extent, size_px)))
            }
            View::Top => Some(self.seen_at(&self.whole().unwrap_or_else(|| self.present()), -90.0, size_px)),
            View::Follow(id) => self.swarm.get(id).filter(|drone| drone.present).map(|drone| Orbit {
                target: drone.position,
                heading_deg: self.bearing_deg() + 25.0,
                pitch_deg: -12.0,
                distance_m: 8.0 * self.radius_m(),
            }),
            View::Drones(ids) => {
                let drones = ids.iter().filter_map(|&id| self.swarm.get(id)).filter(|drone| drone.present);
                let extent = Extent::around(drones.map(|drone| drone.position), self.bearing_deg());
                extent.map(|extent| self.seen_at(&extent.grown(8.0 * self.radius_m()), -20.0, size_px))
            }
            View::ShowCamera(index) => cameras.get(index).map(|camera| {
                let forward = camera.orientation * DVec3::NEG_Z;
                let ahead_m = self.show_bounds.map_or(0.0, |all| (all.centre() - camera.position).dot(forward));
                let [eye, target] = [0.0, ahead_m.max(5.0)]
                    .map(|along_m| self.content.placement().enu_from_show(camera.position + forward * along_m));
                Orbit::from_eye(eye, target, site)
            }),
        };
        orbit.unwrap_or_else(|| {
            self.best_view(&self.present(), self.step().is_some_and(|step| step.plane == Plane::Flat), size_px)
        })
    }

    fn bearing_deg(&self) -> f64 {
        self.content.placement().bearing_deg()
    }

    fn radius_m(&self) -> f64 {
        self.swarm.airframe().radius_m().into()
    }

    /// The step that stands formed now, or that a flight is on its way to.
    fn step(&self) -> Option<&Step> {
        let mut formed = self.content.steps().iter().zip(self.content.cues());
        let formed = formed.find(|(step, cue)| (cue.time_s..=cue.time_s + step.hold_s).contains(&self.time_s));
        formed.map(|(step, _)| step).or(self.content.target.as_ref())
    }

    fn lies_flat_throughout(&self) -> bool {
        let steps = self.content.steps();
        !steps.is_empty() && steps.iter().all(|step| step.plane == Plane::Flat)
    }

    fn whole(&self) -> Option<Extent> {
        self.in_show_axes(self.show_bounds?, self.bearing_deg())
    }

    fn present(&self) -> Extent {
        let heading_deg = self.bearing_deg() + self.step().map_or(0.0, |step| step.facing_deg);
        let extent = match self.content.free_flight() {
            Some(flight) => {
                let (min, max) = flight.bounds();
                self.in_show_axes(Bounds { min, max }, heading_deg)
            }
            _ => Extent::around(self.swarm.positions().iter().filter_map(|position| position.enu()), heading_deg),
        };
        let nothing = Extent { bounds: Bounds { min: DVec3::ZERO, max: DVec3::Z * 30.0 }, heading_deg };
        extent.or_else(|| self.whole()).unwrap_or(nothing).grown(3.0 * self.radius_m())
    }

    fn in_show_axes(&self, bounds: Bounds, heading_deg: f64) -> Option<Extent> {
        let placement = self.content.placement();
        Extent::around(bounds.corners().map(|corner| placement.enu_from_show(corner)), heading_deg)
    }

    fn best_view(&self, extent: &Extent, is_flat_shape: bool, size_px: UVec2) -> Orbit {
        let Bounds { min, max } = extent.bounds;
        let size = max - min;
        let is_low = size.y > 4.0 * max.z.max(size.z);
        let is_measured = self.content.place().is_surveyed() || matches!(self.content.motion, Motion::Live);
        if is_flat_shape || size.max_element() > 100_000.0 {
            self.seen_at(extent, -90.0, size_px)
        } else if is_measured || self.swarm.len() == 1 {
            self.seen_at(extent, if is_low { -35.0 } else { -18.0 }, size_px)
        } else if size.y > 2.0 * size.x && !self.content.document.files.is_empty() {
            // Some shows are drawn to be seen along +Y, as from the front in Blender.
            self.best_view(&extent.seen_from_its_right(), false, size_px)
        } else if is_low {
            // From the ground, a wide, low swarm is only a line.
            self.seen_at(extent, -15.0, size_px)
        } else {
            self.seen_from_ground(extent, size_px)
        }
    }

    fn seen_at(&self, extent: &Extent, pitch_deg: f64, size_px: UVec2) -> Orbit {
        let site = self.swarm.site();
        let north = Orbit { target: DVec3::ZERO, heading_deg: 0.0, pitch_deg, distance_m: 1.0 };
        let framed = north.framing(extent.bounds, size_px, site);
        Orbit { target: extent.enu_from_own() * framed.target, heading_deg: extent.heading_deg, ..framed }
    }

    /// From eye level, as near as shows both the subject and the horizon.
    fn seen_from_ground(&self, extent: &Extent, size_px: UVec2) -> Orbit {
        let (Bounds { min, max }, centre) = (extent.bounds, extent.bounds.centre());
        let half_height = (Camera::DEFAULT_FOV_Y_DEG / 2.0).to_radians().tan() * FILL;
        let half_width = half_height * f64::from(size_px.x) / f64::from(size_px.y);
        let stand = |back_m: f64| {
            let eye = DVec3::new(centre.x, min.y - back_m, EYE_HEIGHT_M.max(back_m / 60.0));
            let angles = extent.bounds.corners().map(|corner| (corner.z - eye.z).atan2(corner.y - eye.y));
            let (low, high) = angles.into_iter().fold((-0.03_f64, 0.0_f64), |(low, high), a| (low.min(a), high.max(a)));
            // The horizon stays low in the picture, but in it.
            let pitch = (low + half_height.atan() * 0.72).min(high).max(low.midpoint(high));
            let target = eye + DVec3::new(0.0, 1.0, pitch.tan()) * (centre.y - eye.y);
            let camera = Camera::look_at(eye, target);
            let fits = extent.bounds.corners().into_iter().all(|corner| {
                let seen = camera.enu_from_view.transpose() * (corner - eye);
                seen.truncate().abs().cmple(DVec2::new(half_width, half_height) * -seen.z).all()
            });
            (fits && high - low <= 2.0 * half_height.atan(), eye, target)
        };
        let reach_m = (max - min).max_element().max(max.z.abs()).max(1.0);
        let mut tries = (0..200).map(|step| stand(0.2 * reach_m * 1.02_f64.powi(step)));
        match tries.find(|(fits, ..)| *fits) {
            Some((_, eye, target)) => {
                let [eye, target] = [eye, target].map(|point| extent.enu_from_own() * point);
                Orbit::from_eye(eye, target, self.swarm.site())
            }
            None => self.seen_at(extent, 0.0, size_px),
        }
    }
}

impl Extent {
    fn around(points: impl IntoIterator<Item = DVec3>, heading_deg: f64) -> Option<Self> {
        let own_from_enu = DQuat::from_rotation_z(heading_deg.to_radians());
        Some(Self { bounds: Bounds::around(points.into_iter().map(|point| own_from_enu * point))?, heading_deg })
    }

    fn grown(self, margin_m: f64) -> Self {
        Self { bounds: self.bounds.grown(margin_m), ..self }
    }

    fn seen_from_its_right(&self) -> Self {
        let Bounds { min, max } = self.bounds;
        let bounds = Bounds { min: DVec3::new(min.y, -max.x, min.z), max: DVec3::new(max.y, -min.x, max.z) };
        Self { bounds, heading_deg: self.heading_deg - 90.0 }
    }

    fn enu_from_own(&self) -> DQuat {
        DQuat::from_rotation_z(-self.heading_deg.to_radians())
    }
}

/// The box around all that a storyboard or show does, in its own axes.
pub(super) fn bounds_of(content: &Content) -> Option<Bounds> {
    match &content.motion {
        Motion::Flight(flight) => flight.storyboard_bounds(),
        Motion::Show(show) => {
            show.tracks.par_iter().filter_map(|track| Bounds::around(track.path.hull())).reduce_with(Bounds::union)
        }
        Motion::Live => None,
    }
}
