use std::f64::consts::TAU;
use std::sync::OnceLock;

use glam::{DVec2, Vec3};
use image::RgbaImage;

use super::TileId;
use super::id::degrees_from_square;
use super::pyramid::{Fetched, Pyramid};
use super::raster::{Pixel, Raster};
use super::water::flood;
use crate::geodesy::{EQUATORIAL_RADIUS_M, GroundRange};
use crate::model::Mipmaps;

/// Metres above sea level, of the water where there is any; NaN where the tile has no data.
impl Pixel for f32 {
    const EMPTY: Self = Self::NAN;

    fn mean([a, b, c, d]: [Self; 4]) -> Self {
        (a + b + c + d) / 4.0
    }

    /// Over the heights that Earth has, red is 0 to 3 in Terrain-RGB and 84 to 175 in Terrarium,
    /// so the two cannot be mistaken for each other.
    fn from_image(image: &RgbaImage, id: TileId) -> Result<Vec<Self>, String> {
        let pixels: &[[u8; 4]] = image.as_chunks().0;
        let has_data = |&[r, g, b, a]: &[u8; 4]| a > 0 && [r, g, b] != [0; 3];
        let count =
            |reds: &std::ops::RangeInclusive<u8>| pixels.iter().filter(|p| has_data(p) && reds.contains(&p[0])).count();
        let with_data = count(&(0..=255));
        let encodings = [(84..=175, 1.0 / 256.0, -32_768.0), (0..=3, 0.1, -10_000.0)];
        let (reds, step_m, zero_m) = encodings
            .into_iter()
            .find(|(reds, ..)| count(reds) * 100 >= with_data * 99)
            .ok_or("it is a picture, not Terrarium or Terrain-RGB heights")?;
        let height = |pixel @ &[r, g, b, _]: &[u8; 4]| match has_data(pixel) && reds.contains(&r) {
            true => (f64::from(u32::from_be_bytes([0, r, g, b])) * step_m + zero_m) as f32,
            false => Self::EMPTY,
        };
        let (mut heights, side) = (pixels.iter().map(height).collect::<Vec<_>>(), image.width() as usize);
        let degrees_of = |x: usize, y: usize| {
            degrees_from_square(id.square_from_tile((DVec2::new(x as f64, y as f64) + 0.5) / side as f64))
        };
        let lons_deg: Vec<_> = (0..side).map(|x| degrees_of(x, 0).1).collect();
        heights.chunks_mut(side.max(1)).enumerate().for_each(|(y, row)| flood(row, degrees_of(0, y).0, &lons_deg));
        Ok(heights)
    }
}

/// A terrain tile with a border of one pixel from its neighbours, so that the surface is continuous.
pub(super) struct Heights {
    pub id: TileId,
    /// A neighbour is missing, so the ground ends in a cliff.
    pub has_open_edge: bool,
    bordered: Raster<f32>,
    /// The range of each square of `BLOCK` bordered pixels, in rows from the top.
    blocks: OnceLock<Vec<GroundRange>>,
}

const BLOCK: usize = 8;

impl Heights {
    pub fn load(pyramid: &Pyramid<f32>, id: TileId) -> Fetched<Self> {
        let Some(tile) = pyramid.get(id)? else { return Ok(None) };
        let side = tile.width;
        let around = [-1, 0, 1].map(|south| {
            [-1, 0, 1].map(|east| pyramid.get(id.neighbour(east, south)?).ok()?.filter(|other| other.width == side))
        });
        // Which of three tiles a bordered index falls in, and where in it.
        let locate = |index: usize| (index.div_ceil(side), (index + side - 1) % side);
        let pixel = |x: usize, y: usize| {
            let (inner_x, inner_y) = (x.clamp(1, side), y.clamp(1, side));
            let from = |(x, y): (usize, usize)| {
                let ((column, x), (row, y)) = (locate(x), locate(y));
                around[row][column].as_ref().map(|tile| tile.at(x, y))
            };
            let border =
                ((x, y) != (inner_x, inner_y)).then(|| [(x, y), (inner_x, y), (x, inner_y)].into_iter().find_map(from));
            border.flatten().unwrap_or_else(|| tile.at(inner_x - 1, inner_y - 1))
        };
        let has_open_edge = around.iter().flatten().any(Option::is_none);
        Ok(Some(Self { id, has_open_edge, bordered: Raster::from_fn(side + 2, pixel), blocks: OnceLock::new() }))
    }

    pub fn bytes(&self) -> usize {
        4 * self.bordered.pixels.len()
    }

    /// The height at a point of Web Mercator's unit square, bilinear between the pixels' centres.
    pub fn above_sea_m(&self, point: DVec2) -> Option<f64> {
        self.blended_m(self.pixel_from_square(point))
    }

    /// The ground between two corners in the unit square; exact unless the box is larger than a block.
    pub fn range(&self, north_west: DVec2, south_east: DVec2) -> GroundRange {
        let [from, to] = [north_west, south_east].map(|corner| self.pixel_from_square(corner));
        let range = if (to - from).max_element() <= BLOCK as f64 {
            // A bilinear surface has its extremes where the lines of its grid and the box's sides meet.
            let lines =
                |from: f64, to: f64| (from as usize..=to.ceil() as usize).map(move |at| (at as f64).max(from).min(to));
            let points = lines(from.y, to.y).flat_map(|y| lines(from.x, to.x).map(move |x| DVec2::new(x, y)));
            points.map(|at| GroundRange::at(self.blended_m(at))).fold(GroundRange::NOWHERE, GroundRange::union)
        } else {
            let (blocks, across) =
                (self.blocks.get_or_init(|| self.ranges_of_blocks()), self.bordered.width.div_ceil(BLOCK));
            let spanned = |from: f64, to: f64| from as usize / BLOCK..=(to as usize + 1) / BLOCK;
            let within = spanned(from.y, to.y).flat_map(|y| spanned(from.x, to.x).map(move |x| blocks[y * across + x]));
            within.fold(GroundRange::NOWHERE, GroundRange::union)
        };
        GroundRange { resolution_m: self.pixel_m(north_west), ..range }
    }

    fn ranges_of_blocks(&self) -> Vec<GroundRange> {
        let (width, across) = (self.bordered.width, self.bordered.width.div_ceil(BLOCK));
        let mut blocks = vec![GroundRange::NOWHERE; across * across];
        for (index, &height_m) in self.bordered.pixels.iter().enumerate() {
            let block = &mut blocks[index / width / BLOCK * across + index % width / BLOCK];
            *block = block.union(GroundRange::at((!height_m.is_nan()).then_some(height_m.into())));
        }
        blocks
    }

    /// A pixel's width at a point of the unit square.
    fn pixel_m(&self, point: DVec2) -> f64 {
        let pixels_round_earth = ((self.bordered.width - 2) << self.id.z) as f64;
        TAU * EQUATORIAL_RADIUS_M * degrees_from_square(point).0.to_radians().cos() / pixels_round_earth
    }

    /// In bordered pixels, whose centres are whole numbers.
    fn pixel_from_square(&self, point: DVec2) -> DVec2 {
        self.id.tile_from_square(point).clamp(DVec2::ZERO, DVec2::ONE) * (self.bordered.width - 2) as f64 + 0.5
    }

    fn blended_m(&self, at: DVec2) -> Option<f64> {
        let (x, y) = (at.x as usize, at.y as usize);
        let (east, south) = (at.x - x as f64, at.y - y as f64);
        let along = |y| f64::from(self.bordered.at(x, y)) * (1.0 - east) + f64::from(self.bordered.at(x + 1, y)) * east;
        Some(along(y) * (1.0 - south) + along(y + 1) * south).filter(|height| !height.is_nan())
    }

    /// East-north-up normals at the pixels' corners, so that neighbours agree along their edges.
    pub fn normals(&self) -> Mipmaps {
        let width = self.bordered.width - 1;
        let mut pixels = Vec::with_capacity(width * width);
        for y in 0..width {
            let pixel_m = self.pixel_m(self.id.square_from_tile(DVec2::splat(y as f64 / (width - 1) as f64)));
            pixels.extend((0..width).map(|x| {
                let [nw, ne, sw, se] =
                    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| self.bordered.at(x + dx, y + dy));
                let normal = Vec3::new(nw + sw - ne - se, sw + se - nw - ne, 2.0 * pixel_m as f32).try_normalize();
                let code = normal.unwrap_or(Vec3::Z) * 127.0 + 128.5;
                [code.x as u8, code.y as u8, code.z as u8, 255]
            }));
        }
        Raster { width, pixels }.to_mipmaps()
    }
}
