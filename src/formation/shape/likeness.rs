//! How much some lights look like a logo, when both are blurred as they are from afar.

use glam::{Vec2, Vec3};
use image::{Rgb32FImage, imageops};

use super::picture::{INK, Picture};

/// The blur's standard deviation in cells, and the margin that holds it.
const BLUR_CELLS: f32 = 1.5;
const MARGIN_CELLS: f32 = 3.0 * BLUR_CELLS;

pub(super) struct Likeness<'a> {
    picture: &'a Picture,
    cell_px: f32,
    wanted: Vec<f32>,
}

impl<'a> Likeness<'a> {
    pub fn to(picture: &'a Picture, blur_px: f32) -> Self {
        let mut likeness = Self { picture, cell_px: (blur_px / BLUR_CELLS).max(1.0), wanted: Vec::new() };
        let ink = (0..picture.coverage.len()).filter(|&pixel| picture.coverage[pixel] >= INK);
        likeness.wanted = likeness.blurred(ink.map(|pixel| (picture.point(pixel), picture.colour_of(pixel).0)));
        likeness
    }

    /// From 0 to 1, whatever the number of lights.
    pub fn of(&self, points: &[Vec2]) -> f32 {
        let lights = points.iter().filter_map(|&point| Some((point, self.picture.colour_at(point)?.0)));
        self.blurred(lights).iter().zip(&self.wanted).map(|(found, wanted)| found * wanted).sum()
    }

    /// As a vector of length 1.
    fn blurred(&self, lights: impl Iterator<Item = (Vec2, [u8; 3])>) -> Vec<f32> {
        let cell_of = |point: Vec2| (point / self.cell_px + MARGIN_CELLS).as_uvec2();
        let size = cell_of(self.picture.size()) + MARGIN_CELLS as u32 + 1;
        let mut cells = Rgb32FImage::new(size.x, size.y);
        // Small, because the blur clamps at 1.
        let unit = 1e-9;
        for (point, colour) in lights {
            let cell = &mut cells[cell_of(point).min(size - 1).into()];
            cell.0 = (Vec3::from(cell.0) + Vec3::from(colour.map(f32::from)) * unit).into();
        }
        let blurred = imageops::blur(&cells, BLUR_CELLS).into_raw();
        let length = blurred.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        blurred.into_iter().map(|value| value / length).collect()
    }
}
