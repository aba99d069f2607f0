//! The colours of sky and light for any height of the sun. They are chosen by eye, for a display.

use glam::Vec3;

/// Linear colours; `shaders/common/frame.wgsl` says what each does.
#[derive(Clone, Copy)]
pub(super) struct Daylight {
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub sun_glow: Vec3,
    pub key_light: Vec3,
    pub sky_light: Vec3,
    pub ground_light: Vec3,
}

/// The sun's elevation in degrees, and [`Daylight`]'s fields in order. Key and sky light add up to less
/// than 1: a white mesh that clipped would be darker than its impostor, whose mean does not.
#[rustfmt::skip]
const PALETTES: [(f32, [[f32; 3]; 6]); 6] = [
    (-16.0, [[0.0012, 0.002, 0.008], [0.007, 0.011, 0.026], [0.002, 0.002, 0.003], [0.09, 0.11, 0.17], [0.03, 0.04, 0.07], [0.012, 0.014, 0.02]]),
    (-9.0, [[0.003, 0.007, 0.032], [0.016, 0.026, 0.08], [0.1, 0.035, 0.02], [0.11, 0.12, 0.19], [0.05, 0.06, 0.12], [0.016, 0.018, 0.028]]),
    (-4.0, [[0.005, 0.012, 0.058], [0.035, 0.045, 0.14], [0.55, 0.15, 0.01], [0.3, 0.21, 0.22], [0.1, 0.12, 0.24], [0.035, 0.03, 0.04]]),
    (1.0, [[0.04, 0.09, 0.26], [0.3, 0.27, 0.38], [0.7, 0.3, 0.04], [0.7, 0.37, 0.18], [0.17, 0.19, 0.31], [0.08, 0.06, 0.055]]),
    (7.0, [[0.07, 0.18, 0.48], [0.48, 0.53, 0.66], [0.42, 0.25, 0.06], [0.78, 0.6, 0.4], [0.21, 0.25, 0.35], [0.1, 0.09, 0.07]]),
    (22.0, [[0.08, 0.22, 0.6], [0.47, 0.62, 0.82], [0.14, 0.12, 0.06], [0.74, 0.7, 0.63], [0.24, 0.28, 0.36], [0.13, 0.12, 0.1]]),
];

impl Daylight {
    pub fn at(sun_elevation_deg: f32) -> Self {
        let next = PALETTES.partition_point(|(deg, _)| *deg < sun_elevation_deg).clamp(1, PALETTES.len() - 1);
        let ((low_deg, low), (high_deg, high)) = (PALETTES[next - 1], PALETTES[next]);
        let share = ((sun_elevation_deg - low_deg) / (high_deg - low_deg)).clamp(0.0, 1.0);
        let [zenith, horizon, sun_glow, key_light, sky_light, ground_light] =
            std::array::from_fn(|i| Vec3::from(low[i]).lerp(high[i].into(), share));
        Self { zenith, horizon, sun_glow, key_light, sky_light, ground_light }
    }
}
