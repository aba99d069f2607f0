//! Sums samples into the texels of one view, at every level.

use std::ops::AddAssign;

use glam::{IVec2, Vec3, Vec4};

use super::{Impostors, MIP_LEVELS};
use crate::model::mipmaps::Transfer;

pub const SAMPLES_PER_PIXEL: f32 = 5.0;
const SIDE: usize = Impostors::CELL_PX as usize;

/// A sum of samples.
#[derive(Clone, Copy, Default)]
pub struct Texel {
    /// Base colour, and the number of samples.
    pub colour: Vec4,
    /// Normal and metalness, times brightness.
    pub surface: Vec4,
    pub emission: Vec3,
    pub brightness: f32,
    /// Times brightness.
    pub roughness: f32,
}

impl AddAssign<&Texel> for Texel {
    fn add_assign(&mut self, other: &Texel) {
        self.colour += other.colour;
        self.surface += other.surface;
        self.emission += other.emission;
        self.brightness += other.brightness;
        self.roughness += other.roughness;
    }
}

/// One row of cells in each level of each atlas.
pub struct Bands<'a> {
    pub colour: Vec<&'a mut [[u8; 4]]>,
    pub surface: Vec<&'a mut [[u8; 4]]>,
    pub emission: Option<Vec<&'a mut [[u8; 4]]>>,
    pub emission_scale: f32,
}

pub struct Cell(Vec<Texel>);

impl Cell {
    pub fn new() -> Self {
        Self(vec![Texel::default(); SIDE * SIDE])
    }

    pub fn add(&mut self, pixel: IVec2, sample: &Texel) {
        self.0[pixel.y as usize * SIDE + pixel.x as usize] += sample;
    }

    /// Writes the cell's place in the atlases, and leaves it empty.
    pub fn move_into(&mut self, bands: &mut Bands, column: usize) {
        let (srgb, linear) = (Transfer::of(true), Transfer::of(false));
        for level in 0..MIP_LEVELS {
            let side = SIDE >> level;
            let share = 1.0 / (SAMPLES_PER_PIXEL * (1 << (2 * level)) as f32);
            for y in 0..side {
                for x in 0..side {
                    if self.0[y * SIDE + x].colour.w == 0.0 {
                        continue;
                    }
                    let sum = std::mem::take(&mut self.0[y * SIDE + x]);
                    let at = (y * Impostors::AZIMUTHS as usize + column) * side + x;
                    let coverage = sum.colour.w * share;
                    let surface = sum.surface * (coverage / sum.brightness);
                    bands.colour[level][at] = srgb.encode(sum.colour * share);
                    bands.surface[level][at] = linear.encode((surface * 0.5 + 0.5).with_w(surface.w));
                    if let Some(emission) = &mut bands.emission {
                        emission[level][at] =
                            srgb.encode((sum.emission * (share / bands.emission_scale)).extend(coverage));
                    }
                    // The next level grows in the corner that this one has already left.
                    if level + 1 < MIP_LEVELS {
                        self.0[y / 2 * SIDE + x / 2] += &sum;
                    }
                }
            }
        }
    }
}
