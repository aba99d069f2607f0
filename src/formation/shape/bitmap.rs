//! Decodes a PNG, JPEG or WebP picture.

use std::error::Error;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};

/// The longest side at which a logo is examined.
pub(super) const WORKING_SIDE_PX: u32 = 2048;
/// The most pixels that a picture file may have.
const MAX_PIXELS: u64 = 120_000_000;

pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, Box<dyn Error>> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("{width}x{height} is more than {} million pixels", MAX_PIXELS / 1_000_000).into());
    }
    if is_cut_jpeg(bytes) {
        return Err("the JPEG is cut short".into());
    }
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    if width.max(height) > 2 * WORKING_SIDE_PX {
        image = image.thumbnail(WORKING_SIDE_PX, WORKING_SIDE_PX);
    }
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

/// The decoder would fill the missing part with grey.
fn is_cut_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    let Some(mut rest) = bytes.strip_prefix(b"\xFF\xD8") else { return false };
    // The headers are passed over, as a thumbnail among them has an end of its own.
    while let [0xFF, marker @ ..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::find(rest, b"\xFF\xD9").is_none()
}
