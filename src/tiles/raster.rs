use std::io::Cursor;

use image::{ImageFormat, ImageReader, Limits, RgbaImage};

use super::TileId;
use crate::model::Mipmaps;

/// The largest tile file that is read.
pub(super) const MAX_TILE_BYTES: u64 = 16 << 20;
/// The widest tile that is decoded.
const MAX_TILE_SIDE_PX: u32 = 1024;

/// A tile file's pixels; the error is a cause.
pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("it is not a PNG, JPEG or WebP picture")?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_TILE_SIDE_PX), Some(MAX_TILE_SIDE_PX));
    reader.limits(limits);
    match reader.decode() {
        Ok(image) if image.width() == image.height() => Ok(image.into_rgba8()),
        Ok(_) => Err("it is not square".to_owned()),
        Err(image::ImageError::Limits(_)) => Err(format!("it is more than {MAX_TILE_SIDE_PX} pixels wide")),
        Err(_) => Err("the picture is damaged".to_owned()),
    }
}

/// What a tile's pixels are decoded to.
pub(super) trait Pixel: Copy + Send + Sync + 'static {
    /// Where there is no data.
    const EMPTY: Self;
    fn mean(four: [Self; 4]) -> Self;
    fn from_image(image: &RgbaImage, id: TileId) -> Result<Vec<Self>, String>;
}

/// sRGB with premultiplied alpha.
impl Pixel for [u8; 4] {
    const EMPTY: Self = [0; 4];

    fn mean(four: [Self; 4]) -> Self {
        std::array::from_fn(|channel| (four.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() / 4) as u8)
    }

    fn from_image(image: &RgbaImage, _: TileId) -> Result<Vec<Self>, String> {
        let premultiplied = |&[r, g, b, a]: &Self| {
            let scale = |channel: u8| (u16::from(channel) * u16::from(a) / 255) as u8;
            [scale(r), scale(g), scale(b), a]
        };
        Ok(image.as_chunks().0.iter().map(premultiplied).collect())
    }
}

/// A square of pixels, in rows from the top.
pub(super) struct Raster<P> {
    pub width: usize,
    pub pixels: Vec<P>,
}

impl<P: Pixel> Raster<P> {
    pub fn from_fn(width: usize, pixel: impl Fn(usize, usize) -> P) -> Self {
        let mut pixels = Vec::with_capacity(width * width);
        (0..width).for_each(|y| pixels.extend((0..width).map(|x| pixel(x, y))));
        Self { width, pixels }
    }

    pub fn at(&self, x: usize, y: usize) -> P {
        self.pixels[y * self.width + x]
    }
}

impl Raster<[u8; 4]> {
    pub fn to_image(&self) -> RgbaImage {
        RgbaImage::from_raw(self.width as u32, self.width as u32, self.pixels.as_flattened().to_vec())
            .unwrap_or_default()
    }

    /// Not marked as sRGB: software rasterisers filter plain bytes several times faster, so shaders decode.
    pub fn to_mipmaps(&self) -> Mipmaps {
        Mipmaps::new(self.to_image(), false)
    }
}
