//! One view's camera, card and mean look.

use glam::{IVec2, Mat2, Vec2, Vec3, Vec3A};

use super::Impostors;
use super::camera::OrthoCamera;
use super::cell::{SAMPLES_PER_PIXEL, Texel};
use super::raster::Sample;

/// A steeper card would stretch too much between one view and the next.
const MAX_SLOPE: f32 = 6.0;

wgsl_struct! {
    /// What a shader needs to draw one cell of the atlases. Unused components are zero.
    ///
    /// The card is the quad `centre + across * u + down * v` in the drone's frame, where `u` and `v` run from -1 to 1
    /// over the cell. It lies along the visible surface, so that a flat drone stays right from nearby directions.
    #[derive(Debug, Default, PartialEq)]
    pub struct View {
        /// The middle of the card.
        pub centre: [f32; 4],
        /// From there to its right edge.
        pub across: [f32; 4],
        /// From there to its lower edge.
        pub down: [f32; 4],
        /// The least `u` and `v`, then the greatest, of the first level's covered texels. Zero if there are none.
        pub crop: [f32; 4],
        /// The mean base colour of what is covered, and its area in square metres.
        pub colour: [f32; 4],
        /// The mean normal, not renormalised.
        pub normal: [f32; 4],
        /// The mean emission, in full: `emission_scale` does not apply.
        pub emission: [f32; 4],
        /// The mean metalness and roughness.
        pub finish: [f32; 4],
    }
}

/// Sums over all the samples of a view.
pub(super) struct Summary {
    total: Texel,
    first_px: IVec2,
    last_px: IVec2,
    places: Vec3A,
    squares: Vec3A,
    /// xy, yz and zx.
    products: Vec3A,
}

impl Summary {
    pub fn new() -> Self {
        let (total, zero) = (Texel::default(), Vec3A::ZERO);
        Self { total, first_px: IVec2::MAX, last_px: IVec2::MIN, places: zero, squares: zero, products: zero }
    }

    pub fn add(&mut self, sample: &Sample, texel: &Texel) {
        self.total += texel;
        self.first_px = self.first_px.min(sample.pixel);
        self.last_px = self.last_px.max(sample.pixel);
        let place = Vec3A::from(sample.place);
        self.places += place;
        self.squares += place * place;
        self.products += place * glam::Vec3Swizzles::yzx(place);
    }

    pub fn view(&self, camera: &OrthoCamera) -> View {
        let Texel { colour, surface, emission, brightness, roughness } = self.total;
        let samples = colour.w;
        let (nearness, slope) = if samples > 0.0 { self.plane() } else { (0.0, Vec2::ZERO) };
        let metres = |vector: Vec3| (vector * camera.radius_m).extend(0.0).into();
        let card = View {
            centre: metres(camera.towards * nearness),
            across: metres(camera.right + camera.towards * slope.x),
            down: metres(camera.down + camera.towards * slope.y),
            ..View::default()
        };
        if samples == 0.0 {
            return card;
        }
        let radii_per_px = 2.0 / Impostors::CELL_PX as f32;
        let [first, last] = [self.first_px, self.last_px + 1].map(|edge| edge.as_vec2() * radii_per_px - 1.0);
        let area_m2 = samples / SAMPLES_PER_PIXEL * (radii_per_px * camera.radius_m).powi(2);
        View {
            crop: [first.x, first.y, last.x, last.y],
            colour: (colour / samples).with_w(area_m2).into(),
            normal: (surface / brightness).with_w(0.0).into(),
            emission: (emission / samples).extend(0.0).into(),
            finish: [surface.w / brightness, roughness / brightness, 0.0, 0.0],
            ..card
        }
    }

    /// The least-squares plane of the samples: its nearness in the middle of the cell, and its slopes.
    fn plane(&self) -> (f32, Vec2) {
        // Keeps the fit solvable when the samples lie in a line.
        const RIDGE: f32 = 1e-5;
        let samples = self.total.colour.w;
        let mean = self.places / samples;
        let variance = (self.squares / samples - mean * mean).max(Vec3A::ZERO) + RIDGE;
        let covariance = self.products / samples - mean * glam::Vec3Swizzles::yzx(mean);
        let with_nearness = Vec2::new(covariance.z, covariance.y);
        let slope =
            Mat2::from_cols_array(&[variance.x, covariance.x, covariance.x, variance.y]).inverse() * with_nearness;
        let explained = (slope.dot(with_nearness) / variance.z).clamp(0.0, 1.0);
        let slope = if slope.is_finite() { slope.clamp_length_max(MAX_SLOPE * explained) } else { Vec2::ZERO };
        (mean.z - slope.dot(mean.truncate()), slope)
    }
}
