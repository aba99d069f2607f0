//! Frustum culling of bounding spheres on the CPU. `shaders/sort.wgsl` makes the same test on the GPU.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{Mat3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::camera::Camera;
use crate::swarm::Position;

/// Fewer spheres than this are done before a second thread has woken.
const SPHERES_PER_TASK: usize = 128 * 1024;

/// The region in which the centre of a visible sphere lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    pub(crate) eye: Vec3,
    /// Its rows point right, up and ahead.
    pub(crate) view_from_enu: Mat3,
    /// A centre may lie `slope * ahead + reach_m` to either side.
    pub(crate) slope: Vec2,
    pub(crate) reach_m: Vec2,
    pub(crate) least_ahead_m: f32,
}

impl Frustum {
    /// For spheres of `radius_m` that touch the picture or come within `margin_px` of it.
    pub fn new(camera: &Camera, size_px: UVec2, radius_m: f32, margin_px: f32) -> Self {
        let eye = camera.eye.as_vec3();
        // Far from the site, the rounded eye and centres are each off by up to half a step.
        let radius_m = radius_m + 2.0 * f32::EPSILON * eye.length();
        let slope = (size_px.as_vec2() / 2.0 + margin_px) / camera.focal_length_px(size_px) as f32;
        Self {
            eye,
            view_from_enu: camera.view_from_enu(),
            slope,
            reach_m: (slope * slope + 1.0).map(f32::sqrt) * radius_m,
            least_ahead_m: camera.near_m as f32 - radius_m,
        }
    }

    /// The test for one sphere, in plain scalar code. [`spheres`] gives exactly the same answers.
    #[inline]
    pub fn contains(&self, centre: Position) -> bool {
        let from_eye = Vec3::from(centre.rounded_m) - self.eye;
        let along = |axis| self.view_from_enu.row(axis).dot(from_eye);
        let ahead = along(2);
        ahead >= self.least_ahead_m
            && along(0).abs() <= ahead * self.slope.x + self.reach_m.x
            && along(1).abs() <= ahead * self.slope.y + self.reach_m.y
    }

    /// [`Frustum::contains`] for sixteen spheres, as a bit each.
    #[inline(always)]
    fn contains_16<S: Simd>(&self, simd: S, centres: &[Position; 16]) -> u32 {
        let [a, b, c, d] = bytemuck::cast_ref::<_, [[f32; 16]; 4]>(centres);
        let (xz_low, y_low) = f32x16::from_slice(simd, a).deinterleave(f32x16::from_slice(simd, b));
        let (xz_high, y_high) = f32x16::from_slice(simd, c).deinterleave(f32x16::from_slice(simd, d));
        let (x, z) = xz_low.deinterleave(xz_high);
        let (x, y, z) = (x - self.eye.x, y_low.unzip_low(y_high) - self.eye.y, z - self.eye.z);
        let Mat3 { x_axis, y_axis, z_axis } = self.view_from_enu;
        let right = x * x_axis.x + y * y_axis.x + z * z_axis.x;
        let up = x * x_axis.y + y * y_axis.y + z * z_axis.y;
        let ahead = x * x_axis.z + y * y_axis.z + z * z_axis.z;
        let inside = ahead.simd_ge(self.least_ahead_m)
            & right.abs().simd_le(ahead * self.slope.x + self.reach_m.x)
            & up.abs().simd_le(ahead * self.slope.y + self.reach_m.y);
        inside.to_bitmask() as u32
    }
}

/// Fills `mask` so that bit `i % 32` of word `i / 32` says whether sphere `i` is visible.
pub fn spheres(frustum: &Frustum, centres: &[Position], mask: &mut Vec<u32>) {
    mask.resize(centres.len().div_ceil(32), 0);
    let level = Level::new();
    let tasks = centres.par_chunks(SPHERES_PER_TASK).zip(mask.par_chunks_mut(SPHERES_PER_TASK / 32));
    tasks.for_each(|(centres, mask)| dispatch!(level, simd => fill_mask(simd, *frustum, centres, mask)));
}

#[inline(always)]
fn fill_mask<S: Simd>(simd: S, frustum: Frustum, centres: &[Position], mask: &mut [u32]) {
    let (words, _) = centres.as_chunks::<16>().0.as_chunks::<2>();
    for ([low, high], word) in words.iter().zip(&mut *mask) {
        *word = frustum.contains_16(simd, low) | frustum.contains_16(simd, high) << 16;
    }
    if let Some(word) = mask.get_mut(words.len()) {
        let rest = centres[32 * words.len()..].iter().rev();
        *word = rest.fold(0, |word, &centre| word << 1 | u32::from(frustum.contains(centre)));
    }
}
