//! Reads a logo, and tells its ink from its background.

use std::error::Error;
use std::io::Cursor;
use std::path::Path;

use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use resvg::{tiny_skia, usvg};

use super::picture::{INK, LogoColours, Picture};
use super::read_file;
use crate::formation::FormationError;

/// The longest side at which a logo is examined.
const WORKING_SIDE_PX: u32 = 2048;
/// The most pixels that a picture file may have.
const MAX_PIXELS: u64 = 120_000_000;
/// A pixel is ink once a channel differs this much from the background.
const CONTRAST: u8 = 48;

/// Draws a logo, cropped to its ink, on about so many pixels.
pub(super) fn picture(path: &Path, pixels: f32) -> Result<Picture, FormationError> {
    let bytes = read_file(path)?;
    let decoded = if image::guess_format(&bytes).is_ok() { decode(&bytes) } else { render_svg(&bytes) };
    let mut image = decoded.map_err(|problem| FormationError::in_file(path, problem))?;
    clear_background(&mut image);
    resampled(&image, pixels).ok_or_else(|| FormationError::in_file(path, "the picture is blank"))
}

fn decode(bytes: &[u8]) -> Result<RgbaImage, Box<dyn Error>> {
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

fn render_svg(bytes: &[u8]) -> Result<RgbaImage, Box<dyn Error>> {
    let holds = |tag: &str| memchr::memmem::find(bytes, tag.as_bytes()).is_some();
    if !holds("svg") {
        return Err("not a PNG, JPEG, WebP or SVG picture".into());
    }
    // Neither would be drawn, and a logo must not lose a part unnoticed.
    if holds("<text") || holds("<image") {
        return Err("the SVG holds text or a bitmap; convert it to paths, or save a PNG".into());
    }
    let image_href = usvg::ImageHrefResolver { resolve_string: Box::new(|_, _, _| None), ..Default::default() };
    let tree = usvg::Tree::from_data(bytes, &usvg::Options::default(), &usvg::Resolvers { image_href })?;
    let zoom = WORKING_SIDE_PX as f32 / tree.size().width().max(tree.size().height());
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * zoom).round().max(1.0) as u32);
    let mut pixmap = tiny_skia::Pixmap::new(width, height).ok_or("the picture is blank")?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(zoom, zoom), &mut pixmap.as_mut());
    Ok(RgbaImage::from_raw(width, height, pixmap.take_demultiplied()).ok_or("the picture is blank")?)
}

/// Makes the plain background of an opaque picture transparent. One with none, such as a flag, stays whole.
fn clear_background(image: &mut RgbaImage) {
    let (width, height) = image.dimensions();
    let clear = image.pixels().filter(|pixel| pixel[3] < INK).count();
    if clear * 100 >= image.len() / 4 {
        return;
    }
    let rows = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
    let columns = (0..height).flat_map(|y| [(0, y), (width - 1, y)]);
    let mut border: Vec<_> = rows.chain(columns).map(|place| image[place]).collect();
    let background = [0, 1, 2].map(|channel| {
        border.sort_by_key(|pixel| pixel[channel]);
        border[border.len() / 2][channel]
    });
    let contrast = |pixel: &Rgba<u8>| (0..3).map(|c| pixel[c].abs_diff(background[c])).fold(0, u8::max);
    let plain = border.iter().filter(|pixel| contrast(pixel) < CONTRAST).count();
    // A logo that is cropped tightly touches the border, but white or black beside it is still background.
    let is_paper = background.iter().all(|&c| c > 255 - CONTRAST) || background.iter().all(|&c| c < CONTRAST);
    if is_paper || (plain * 10 > border.len() * 9 && image.pixels().any(|pixel| contrast(pixel) > CONTRAST)) {
        for pixel in image.pixels_mut() {
            pixel[3] = pixel[3].min((u32::from(contrast(pixel)) * u32::from(INK) / u32::from(CONTRAST)).min(255) as u8);
        }
    }
}

fn resampled(image: &RgbaImage, pixels: f32) -> Option<Picture> {
    let is_photo = image.pixels().all(|pixel| pixel[3] >= INK);
    let ink = image.enumerate_pixels().filter(|(.., pixel)| pixel[3] >= INK).map(|(x, y, _)| (x, y, x, y));
    let (left, top, right, bottom) = ink.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1), a.2.max(b.2), a.3.max(b.3)))?;
    // Weighted by alpha, so that the colour of transparent pixels does not creep in.
    let cropped = RgbaImage::from_fn(right - left + 1, bottom - top + 1, |x, y| {
        let pixel = image[(left + x, top + y)];
        let [r, g, b] = [0, 1, 2].map(|c| (u16::from(pixel[c]) * u16::from(pixel[3]) / 255) as u8);
        Rgba([r, g, b, pixel[3]])
    });
    let zoom = (pixels / (cropped.width() * cropped.height()) as f32).sqrt();
    let [width, height] = [cropped.width(), cropped.height()].map(|side| (side as f32 * zoom).ceil() as u32);
    let resized = imageops::resize(&cropped, width, height, FilterType::Triangle);
    let mask = GrayImage::from_fn(width, height, |x, y| Luma([resized[(x, y)][3]]));
    let colours = RgbImage::from_fn(width, height, |x, y| {
        let pixel = resized[(x, y)];
        Rgb([0, 1, 2].map(|c| (u16::from(pixel[c]) * 255 / u16::from(pixel[3].max(1))).min(255) as u8))
    });
    let bleed_px = 2 + (2.0 * zoom) as usize;
    let mut picture = Picture::new(&mask, Some(LogoColours { colours, bleed_px, is_photo }))?;
    if !is_photo {
        picture.replace_black();
    }
    Some(picture)
}
