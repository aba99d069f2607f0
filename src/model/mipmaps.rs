//! A picture at every power-of-two reduction.

use std::ops::Range;
use std::sync::LazyLock;

use image::RgbaImage;
use rayon::prelude::*;

/// A picture and its reductions, ready for a texture.
#[derive(Clone)]
pub struct Mipmaps {
    /// Largest first; each side is half the one before, rounded down, and at least 1.
    pub levels: Vec<RgbaImage>,
    /// Whether red, green and blue are sRGB. Alpha is always linear.
    pub srgb: bool,
}

impl Mipmaps {
    /// The longest side of a first level. Larger pictures lose their finest levels.
    pub const MAX_SIDE_PX: u32 = 4096;

    /// Reduces a picture down to one texel, averaging in linear light.
    pub fn new(picture: RgbaImage, srgb: bool) -> Self {
        Self::within(picture, srgb, Self::MAX_SIDE_PX)
    }

    pub(super) fn within(mut picture: RgbaImage, srgb: bool, max_side_px: u32) -> Self {
        let side = |picture: &RgbaImage| picture.width().max(picture.height());
        if picture.is_empty() {
            picture = RgbaImage::new(1, 1);
        }
        while side(&picture) > max_side_px {
            picture = halve(&picture, srgb);
        }
        let levels = std::iter::successors(Some(picture), |last| (side(last) > 1).then(|| halve(last, srgb)));
        Self { levels: levels.collect(), srgb }
    }
}

impl std::fmt::Debug for Mipmaps {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sizes: Vec<_> = self.levels.iter().map(RgbaImage::dimensions).collect();
        f.debug_struct("Mipmaps").field("levels", &sizes).field("srgb", &self.srgb).finish()
    }
}

/// Tables between 8-bit codes and linear values.
pub(super) struct Transfer {
    linear: [f32; 256],
    codes: Vec<u8>,
}

impl Transfer {
    /// Enough for five steps between the darkest sRGB codes.
    const STEPS: usize = 1 << 14;

    pub fn of(srgb: bool) -> &'static Self {
        static LINEAR: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(|v| v));
        static SRGB: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(crate::srgb::linear_from_srgb));
        if srgb { &SRGB } else { &LINEAR }
    }

    fn new(to_linear: fn(f32) -> f32) -> Self {
        let mut codes = Vec::with_capacity(Self::STEPS + 1);
        for code in 0..=255 {
            let next_begins = to_linear((f32::from(code) + 0.5) / 255.0) * Self::STEPS as f32;
            codes.resize((next_begins.ceil() as usize).min(Self::STEPS + 1), code);
        }
        Self { linear: std::array::from_fn(|code| to_linear(code as f32 / 255.0)), codes }
    }

    pub fn decode(&self, [r, g, b, a]: [u8; 4]) -> glam::Vec4 {
        let linear = |code: u8| self.linear[usize::from(code)];
        glam::vec4(linear(r), linear(g), linear(b), f32::from(a) * (1.0 / 255.0))
    }

    pub fn encode(&self, linear: glam::Vec4) -> [u8; 4] {
        let steps = Self::STEPS as f32;
        let scaled = (linear * glam::vec4(steps, steps, steps, 255.0) + 0.5).as_uvec4();
        let code = |step: u32| self.codes[(step as usize).min(Self::STEPS)];
        [code(scaled.x), code(scaled.y), code(scaled.z), scaled.w.min(255) as u8]
    }
}

fn halve(picture: &RgbaImage, srgb: bool) -> RgbaImage {
    /// The two texels under a reduced one; the last takes an odd one in as well.
    fn under(index: usize, side: usize) -> Range<usize> {
        2 * index..if 2 * index + 3 >= side { side } else { 2 * index + 2 }
    }
    let transfer = Transfer::of(srgb);
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let texels = picture.as_raw().as_chunks::<4>().0;
    let mut half = RgbaImage::new((picture.width() / 2).max(1), (picture.height() / 2).max(1));
    let half_width = half.width() as usize;
    let rows = half.par_chunks_mut(4 * half_width).with_min_len((1 << 16) / half_width + 1);
    rows.enumerate().for_each(|(y, row)| {
        for (x, texel) in row.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let (columns, rows) = (under(x, width), under(y, height));
            let count = columns.len() * rows.len();
            let mut sum = glam::Vec4::ZERO;
            for row in rows {
                for &source in &texels[row * width..][columns.clone()] {
                    sum += transfer.decode(source);
                }
            }
            *texel = transfer.encode(sum / count as f32);
        }
    });
    half
}
