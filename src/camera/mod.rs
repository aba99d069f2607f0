//! Where the picture is taken from, in f64 metres of the site's frame.

mod bounds;
mod orbit;

use glam::{DMat3, DVec2, DVec3, Mat3, UVec2};

pub use bounds::Bounds;
pub use orbit::Orbit;

/// A perspective camera with no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// Its right, up and backward directions, as columns.
    pub enu_from_view: DMat3,
    /// The angle from the picture's bottom edge to its top.
    pub fov_y_deg: f64,
    /// Nothing closer than this is drawn.
    pub near_m: f64,
}

impl Camera {
    /// The vertical field of view unless one is set.
    pub const DEFAULT_FOV_Y_DEG: f64 = 45.0;

    /// An upright camera. Looking straight down or up, or at its own place, it faces north.
    pub fn look_at(eye: DVec3, target: DVec3) -> Self {
        let forward = (target - eye).normalize_or(DVec3::Y);
        let right = forward.cross(DVec3::Z).normalize_or(DVec3::X);
        Self::at_distance(eye, DMat3::from_cols(right, right.cross(forward), -forward), eye.distance(target))
    }

    /// The near plane follows the subject's distance, which keeps depth precise on OpenGL too.
    fn at_distance(eye: DVec3, enu_from_view: DMat3, distance_m: f64) -> Self {
        Self { eye, enu_from_view, fov_y_deg: Self::DEFAULT_FOV_Y_DEG, near_m: (distance_m / 2000.0).max(0.02) }
    }

    /// Whether it can take a picture.
    pub fn is_valid(&self) -> bool {
        let has_lens = self.fov_y_deg > 0.0 && self.fov_y_deg < 180.0 && self.near_m > 0.0 && self.near_m.is_finite();
        has_lens && self.eye.as_vec3().is_finite() && self.enu_from_view.is_finite()
    }

    /// The direction it looks in.
    pub fn forward(&self) -> DVec3 {
        -self.enu_from_view.z_axis
    }

    /// Turns site directions into right, up and ahead, as culling and the shaders take them.
    pub(crate) fn view_from_enu(&self) -> Mat3 {
        let axes = self.enu_from_view.as_mat3();
        Mat3::from_cols(axes.x_axis, axes.y_axis, -axes.z_axis).transpose()
    }

    /// How many pixels a metre covers one metre ahead.
    pub fn focal_length_px(&self, size_px: UVec2) -> f64 {
        f64::from(size_px.y) / 2.0 / (self.fov_y_deg.to_radians() / 2.0).tan()
    }

    /// Where a point appears, in pixels from the top left; `None` behind the camera.
    pub fn project(&self, point: DVec3, size_px: UVec2) -> Option<DVec2> {
        let in_view = self.enu_from_view.transpose() * (point - self.eye);
        let from_centre = DVec2::new(in_view.x, -in_view.y) * self.focal_length_px(size_px) / -in_view.z;
        (-in_view.z >= self.near_m).then(|| size_px.as_dvec2() / 2.0 + from_centre)
    }

    /// The unit direction from the eye through a pixel.
    pub fn ray_through(&self, pixel: DVec2, size_px: UVec2) -> DVec3 {
        let from_centre = pixel - size_px.as_dvec2() / 2.0;
        (self.enu_from_view * DVec3::new(from_centre.x, -from_centre.y, -self.focal_length_px(size_px))).normalize()
    }
}
