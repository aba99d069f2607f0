//! The uniforms that every pass shares, in bind group 0.

use glam::{DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::daylight::Daylight;
use super::shaders::{MAX_TILES, TILE_SIDE};
use super::{Quality, Shot};
use crate::geodesy::EQUATORIAL_RADIUS_M;
use crate::gpu::{Binding, Bound, Gpu};

/// The height at which the sky ends, as seen from above.
const AIR_HEIGHT_M: f64 = 110_000.0;
/// Above this height the haze thins, and the globe's edge shows.
pub(super) const SPACE_FROM_M: f64 = 8_000.0;

wgsl_struct! {
    /// `shaders/common/frame.wgsl` explains each field.
    pub(super) struct FrameUniform {
        clip_from_eye: Mat4,
        view_from_enu: [Vec4; 3],
        crop: Vec4,
        pub size_px: Vec2,
        pixel_scale: f32,
        ceiling: f32,
        eye_high: Vec3,
        focal_px: f32,
        eye_low: Vec3,
        near_m: f32,
        up: Vec3,
        horizon_sin: f32,
        to_sun: Vec3,
        air_depth: f32,
        to_key: Vec3,
        space: f32,
        key_light: Vec3,
        drone_radius_m: f32,
        sky_light: Vec3,
        led_gain: f32,
        ground_light: Vec3,
        night: f32,
        zenith: Vec3,
        cell_px: f32,
        horizon: Vec3,
        tile_columns: u32,
        sun_glow: Vec3,
        tile_rows: u32,
    }
}

impl FrameUniform {
    pub fn new(shot: &Shot, quality: Quality) -> Self {
        let (camera, site) = (&shot.camera, shot.swarm.site());
        let (size_px, focal_px) = (shot.size_px.as_vec2(), camera.focal_length_px(shot.size_px) as f32);
        let view_from_enu = camera.view_from_enu();
        // Depth is the near plane's distance over the point's: reversed, and with no far plane.
        let scale = 2.0 * focal_px / size_px;
        let clip_from_view =
            Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, Vec4::W, Vec4::Z * camera.near_m as f32);

        let (horizon_sin, air_depth, space) = air_seen_from(shot.eye_height_m().max(0.0));
        let up = site.local_axes_at(camera.eye).z_axis.as_vec3();
        let to_sun = shot.to_sun.normalize_or(DVec3::Z).as_vec3();
        let sun_elevation_deg = to_sun.dot(up).clamp(-1.0, 1.0).asin().to_degrees();
        let daylight = Daylight::at(sun_elevation_deg);
        // After sunset the key light climbs back into the sky, so that drones and hills keep their form.
        let lift = (0.1 - to_sun.dot(up)).max(0.0) + (-sun_elevation_deg / 12.0).clamp(0.0, 1.0);
        let grid = CrowdGrid::of(shot.size_px);
        let (ceiling, led_gain) = match quality {
            Quality::Fast => (1.0, 2.5),
            Quality::Full => (32.0, 4.5),
        };
        Self {
            clip_from_eye: clip_from_view * Mat4::from_mat3(view_from_enu),
            view_from_enu: [0, 1, 2].map(|column| view_from_enu.col(column).extend(0.0)),
            crop: Vec4::new(1.0, 1.0, 0.0, 0.0),
            size_px,
            pixel_scale: pixel_scale(shot),
            ceiling,
            eye_high: camera.eye.as_vec3(),
            focal_px,
            eye_low: (camera.eye - camera.eye.as_vec3().as_dvec3()).as_vec3(),
            near_m: camera.near_m as f32,
            up,
            horizon_sin,
            to_sun,
            air_depth,
            to_key: (to_sun + up * lift).normalize_or(up),
            space,
            key_light: daylight.key_light,
            drone_radius_m: shot.swarm.airframe().radius_m(),
            sky_light: daylight.sky_light,
            led_gain,
            ground_light: daylight.ground_light,
            night: ((-sun_elevation_deg - 3.0) / 10.0).clamp(0.0, 1.0),
            zenith: daylight.zenith,
            cell_px: grid.cell_px as f32,
            horizon: daylight.horizon,
            tile_columns: grid.tiles.x,
            sun_glow: daylight.sun_glow,
            tile_rows: grid.tiles.y,
        }
    }

    /// The same view, with only a square of `side_px` around `centre_px` (from the top left) on the target.
    pub fn cropped(self, centre_px: Vec2, side_px: f32) -> Self {
        let scale = self.size_px / side_px;
        let shift = (self.size_px - 2.0 * centre_px) / side_px * Vec2::new(1.0, -1.0);
        let crop_from_clip = Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale(scale.extend(1.0));
        let crop = Vec4::new(scale.x, scale.y, shift.x, shift.y);
        Self { clip_from_eye: crop_from_clip * self.clip_from_eye, crop, ..self }
    }
}

/// The cells in which crowds are summed: single pixels, unless there would be too many.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CrowdGrid {
    cell_px: u32,
    pub tiles: UVec2,
}

impl CrowdGrid {
    pub fn of(size_px: UVec2) -> Self {
        let grid = |cell_px| Self { cell_px, tiles: size_px.map(|side_px| side_px.div_ceil(cell_px * TILE_SIDE)) };
        (1..)
            .map(grid)
            .find(|grid| grid.tiles.element_product() <= MAX_TILES)
            .expect("large enough cells make one tile")
    }
}

/// How much larger than on a 1080-line picture glows and rings are drawn.
pub(super) fn pixel_scale(shot: &Shot) -> f32 {
    (shot.size_px.y as f32 / 1080.0).max(0.6)
}

/// `horizon_sin`, `air_depth` and `space` at a height above the site.
fn air_seen_from(height_m: f64) -> (f32, f32, f32) {
    let edge_sin = |of_height_m: f64| {
        let ratio = (EQUATORIAL_RADIUS_M + of_height_m) / (EQUATORIAL_RADIUS_M + height_m);
        -(1.0 - ratio * ratio).max(0.0).sqrt()
    };
    let space = ((height_m / SPACE_FROM_M).ln() / (2.0 * AIR_HEIGHT_M / SPACE_FROM_M).ln()).clamp(0.0, 1.0);
    let top_sin = edge_sin(AIR_HEIGHT_M) + (1.0 - space).powi(2);
    (edge_sin(0.0) as f32, (top_sin - edge_sin(0.0)).max(1e-6) as f32, space as f32)
}

/// The buffer of a [`FrameUniform`], and its bind group.
pub(super) struct Frame {
    buffer: wgpu::Buffer,
    pub bound: Bound,
}

impl Frame {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = gpu.buffer("frame", size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM);
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        Self { bound: gpu.bind(stages, &[Binding::Uniform(&buffer)]), buffer }
    }

    /// Sets the uniforms for the next submission.
    pub fn write(&self, gpu: &Gpu, uniform: &FrameUniform) {
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(uniform));
    }
}
