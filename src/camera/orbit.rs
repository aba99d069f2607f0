use glam::{DMat3, DVec2, DVec3, UVec2};
use serde::{Deserialize, Serialize};

use super::{Bounds, Camera};
use crate::geodesy::{EQUATORIAL_RADIUS_M, Geodetic, SiteFrame};

const MIN_DISTANCE_M: f64 = 0.3;
const MAX_DISTANCE_M: f64 = 12.0 * EQUATORIAL_RADIUS_M;

/// A camera that circles a target, upright at the target's own place on Earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Orbit {
    /// What it looks at, in the site's frame.
    pub target: DVec3,
    /// The compass direction that it faces.
    pub heading_deg: f64,
    /// How far it looks above the level; -90 is straight down.
    pub pitch_deg: f64,
    /// From the eye to the target.
    pub distance_m: f64,
}

impl Orbit {
    /// The orbit whose camera stands at `eye`.
    pub fn from_eye(eye: DVec3, target: DVec3, site: &SiteFrame) -> Self {
        let forward = (local_axes(site, target).transpose() * (target - eye)).normalize_or(DVec3::Y);
        let level = forward.truncate().length() > 1e-9;
        Self {
            target,
            heading_deg: if level { forward.x.atan2(forward.y).to_degrees() } else { 0.0 },
            pitch_deg: forward.z.clamp(-1.0, 1.0).asin().to_degrees(),
            distance_m: eye.distance(target).max(MIN_DISTANCE_M),
        }
    }

    /// The camera.
    pub fn camera(&self, site: &SiteFrame) -> Camera {
        let enu_from_view = local_axes(site, self.target)
            * DMat3::from_rotation_z(-self.heading_deg.to_radians())
            * DMat3::from_rotation_x((90.0 + self.pitch_deg).to_radians());
        Camera::at_distance(self.target + enu_from_view.z_axis * self.distance_m, enu_from_view, self.distance_m)
    }

    /// The same direction of view, from where `bounds` just fits a picture of this shape.
    pub fn framing(self, bounds: Bounds, size_px: UVec2, site: &SiteFrame) -> Self {
        const FILL: f64 = 0.9;
        let aimed = Self { target: bounds.centre(), ..self };
        let camera = aimed.camera(site);
        let size_px = size_px.max(UVec2::ONE);
        let half_tangents = FILL * size_px.as_dvec2() / 2.0 / camera.focal_length_px(size_px);
        let needed_m = bounds.corners().map(|corner| {
            let in_view = camera.enu_from_view.transpose() * (corner - aimed.target);
            in_view.z + (in_view.truncate().abs() / half_tangents).max_element()
        });
        Self { distance_m: needed_m.into_iter().fold(MIN_DISTANCE_M, f64::max), ..aimed }
    }

    /// Turns right and looks up by these angles.
    pub fn turn(&mut self, heading_deg: f64, pitch_deg: f64) {
        self.heading_deg = (self.heading_deg + heading_deg).rem_euclid(360.0);
        self.pitch_deg = (self.pitch_deg + pitch_deg).clamp(-90.0, 89.0);
    }

    /// Multiplies the distance. Far out it tips downwards, so that the globe ends up in the middle.
    pub fn zoom(&mut self, factor: f64) {
        const TIPS_FROM_M: f64 = 200_000.0;
        let before_m = self.distance_m;
        self.distance_m = (before_m * factor).clamp(MIN_DISTANCE_M, MAX_DISTANCE_M);
        if self.distance_m > before_m.max(TIPS_FROM_M) {
            self.pitch_deg = -90.0 + (self.pitch_deg + 90.0) * (before_m.max(TIPS_FROM_M) / self.distance_m).powf(0.7);
        }
    }

    /// Drags the scene by pixels, right and down. Far out the target stays level, and so rolls the globe.
    pub fn pan(&mut self, by_px: DVec2, size_px: UVec2, site: &SiteFrame) {
        const LEVEL_FROM_M: f64 = 20_000.0;
        let camera = self.camera(site);
        let by_m = by_px * self.distance_m / camera.focal_length_px(size_px.max(UVec2::ONE));
        let right = camera.enu_from_view.x_axis;
        if self.distance_m < LEVEL_FROM_M {
            self.target += camera.enu_from_view.y_axis * by_m.y - right * by_m.x;
            return;
        }
        let ahead = local_axes(site, self.target).z_axis.cross(right);
        let moved = self.target + ahead * by_m.y - right * by_m.x;
        if let (Some(from), Some(to)) = (site.geodetic_from_enu(self.target), site.geodetic_from_enu(moved)) {
            self.target = site.enu_from_geodetic(Geodetic { height_m: from.height_m, ..to });
            let right = local_axes(site, self.target).transpose() * right;
            self.heading_deg = (-right.y).atan2(right.x).to_degrees().rem_euclid(360.0);
        }
    }

    /// The same orbit, tipped down just enough for the eye to be `clearance_m` above the level of a
    /// ground that lies `target_above_ground_m` below the target.
    pub fn above_ground(self, target_above_ground_m: f64, clearance_m: f64) -> Self {
        let highest_deg = ((target_above_ground_m - clearance_m) / self.distance_m).clamp(-1.0, 1.0).asin();
        Self { pitch_deg: self.pitch_deg.min(highest_deg.to_degrees()), ..self }
    }
}

/// Up is the target's own. North is the site's, carried over the globe by the shortest way, because
/// true north would spin the view around a target that drifts past a pole.
fn local_axes(site: &SiteFrame, target: DVec3) -> DMat3 {
    DMat3::from_quat(glam::DQuat::from_rotation_arc(DVec3::Z, site.local_axes_at(target).z_axis))
}
