use glam::{FloatExt, IVec2, Vec2};
use image::{GrayImage, RgbImage};

use crate::formation::Colour;

/// Blank pixels on every side, so that each inked pixel has all its neighbours.
const BORDER: usize = 2;
/// Coverage from which a pixel counts as ink.
pub(super) const INK: u8 = 128;

/// Text or a logo in pixels, with x to the right, y down, and pixel centres at whole numbers.
pub(super) struct Picture {
    pub width: usize,
    pub height: usize,
    pub coverage: Vec<u8>,
    /// How far each pixel is from the nearest blank one.
    pub depth: Vec<f32>,
    paint: Option<LogoColours>,
}

pub(super) struct LogoColours {
    pub colours: RgbImage,
    /// How far into the ink the background's colour bleeds.
    pub bleed_px: usize,
}

impl Picture {
    /// `None` if there is no ink.
    pub fn new(mask: &GrayImage, paint: Option<LogoColours>) -> Option<Self> {
        let (width, height) = (mask.width() as usize + 2 * BORDER, mask.height() as usize + 2 * BORDER);
        let mut coverage = vec![0; width * height];
        for (x, y, pixel) in mask.enumerate_pixels() {
            coverage[(y as usize + BORDER) * width + x as usize + BORDER] = pixel[0];
        }
        let has_ink = coverage.iter().any(|&coverage| coverage >= INK);
        has_ink.then(|| Self { width, height, depth: depths(&coverage, width), coverage, paint })
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// The size in pixels of the stair steps in its edges, which is larger for an enlarged logo.
    pub fn grain(&self) -> f32 {
        self.paint.as_ref().map_or(4.0, |paint| 2.0 * paint.bleed_px as f32)
    }

    pub fn is_logo(&self) -> bool {
        self.paint.is_some()
    }

    pub fn point(&self, pixel: usize) -> Vec2 {
        Vec2::new((pixel % self.width) as f32, (pixel / self.width) as f32)
    }

    pub fn pixel(&self, point: Vec2) -> usize {
        let at = (point + 0.5).as_ivec2().min(IVec2::new(self.width as i32, self.height as i32) - 2).max(IVec2::ONE);
        at.y as usize * self.width + at.x as usize
    }

    pub fn depth_at(&self, point: Vec2) -> f32 {
        self.depth[self.pixel(point)]
    }

    /// Coverage, blended between pixels: positive in the ink, and negative outside.
    #[inline]
    pub fn ink_at(&self, point: Vec2) -> f32 {
        // Casts, because `floor` is a call on x86-64.
        let whole = point.as_ivec2().as_vec2();
        let corner = Vec2::select(whole.cmpgt(point), whole - 1.0, whole);
        let (pixel, share) = (self.pixel(corner), point - corner);
        let along =
            |left: usize| FloatExt::lerp(f32::from(self.coverage[left]), f32::from(self.coverage[left + 1]), share.x);
        FloatExt::lerp(along(pixel), along(pixel + self.width), share.y) - f32::from(INK) + 0.5
    }

    /// Clockwise from above, so that those at even places share a side with the pixel.
    pub fn neighbours(&self, pixel: usize) -> [usize; 8] {
        let (up, down) = (pixel - self.width, pixel + self.width);
        [up, up + 1, pixel + 1, down + 1, down, down - 1, pixel - 1, up - 1]
    }

    /// The pixels of each connected piece of ink.
    pub fn pieces(&self) -> Vec<Vec<usize>> {
        regions(self.coverage.iter().map(|&coverage| coverage >= INK).collect(), |pixel| self.neighbours(pixel))
    }

    /// A logo's colour at a point, or a little further in if that is on the edge.
    pub fn colour_at(&self, point: Vec2) -> Option<Colour> {
        let paint = self.paint.as_ref()?;
        let mut pixel = self.pixel(point);
        for _ in 0..=paint.bleed_px {
            let deepest = self.neighbours(pixel).into_iter().max_by_key(|&near| self.depth[near].to_bits())?;
            if self.depth[pixel] <= paint.bleed_px as f32 && self.depth[deepest] > self.depth[pixel] {
                pixel = deepest;
            }
        }
        Some(self.colour_of(pixel))
    }

    /// A logo's colour at a pixel, and white for text.
    pub fn colour_of(&self, pixel: usize) -> Colour {
        let (x, y) = self.unbordered(pixel);
        let colour = self.paint.as_ref().and_then(|paint| paint.colours.get_pixel_checked(x, y));
        Colour(colour.map_or([255; 3], |colour| colour.0))
    }

    fn unbordered(&self, pixel: usize) -> (u32, u32) {
        ((pixel % self.width).saturating_sub(BORDER) as u32, (pixel / self.width).saturating_sub(BORDER) as u32)
    }
}

/// The connected regions of the pixels that are set.
pub(super) fn regions<N: IntoIterator<Item = usize>>(
    mut unseen: Vec<bool>,
    neighbours: impl Fn(usize) -> N,
) -> Vec<Vec<usize>> {
    let mut regions = Vec::new();
    for seed in 0..unseen.len() {
        if std::mem::take(&mut unseen[seed]) {
            let (mut region, mut next) = (vec![seed], 0);
            while let Some(&pixel) = region.get(next) {
                region.extend(neighbours(pixel).into_iter().filter(|&near| std::mem::take(&mut unseen[near])));
                next += 1;
            }
            regions.push(region);
        }
    }
    regions
}

/// The exact distance transform: down each column, then the lower envelope of parabolas along each row.
fn depths(coverage: &[u8], width: usize) -> Vec<f32> {
    let mut depth = vec![0.0_f32; coverage.len()];
    for pixel in (width..depth.len()).filter(|&pixel| coverage[pixel] >= INK) {
        depth[pixel] = depth[pixel - width] + 1.0;
    }
    for pixel in (0..depth.len() - width).rev() {
        depth[pixel] = depth[pixel].min(depth[pixel + width] + 1.0);
    }
    // Each parabola's place, its height there, and where it becomes the lowest.
    let mut envelope: Vec<(f64, f64, f64)> = Vec::new();
    for row in depth.chunks_mut(width) {
        envelope.clear();
        for (x, squared) in row.iter().enumerate().map(|(x, &depth)| (x as f64, f64::from(depth * depth))) {
            let mut from = f64::NEG_INFINITY;
            while let Some(&(last_x, last_squared, last_from)) = envelope.last() {
                from = (squared - last_squared + x * x - last_x * last_x) / (2.0 * (x - last_x));
                if from > last_from {
                    break;
                }
                envelope.pop();
            }
            envelope.push((x, squared, from));
        }
        let mut lowest = 0;
        for (x, depth) in row.iter_mut().enumerate().filter(|(_, depth)| **depth > 0.0) {
            while envelope.get(lowest + 1).is_some_and(|next| next.2 < x as f64) {
                lowest += 1;
            }
            *depth = ((x as f64 - envelope[lowest].0).powi(2) + envelope[lowest].1).sqrt() as f32;
        }
    }
    depth
}
