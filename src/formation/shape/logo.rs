//! Reads a logo, and tells its ink from its background.

use std::path::Path;

use image::imageops::{self, FilterType};
use image::{GrayImage, Luma, Pixel, Rgb, RgbImage, Rgba, RgbaImage};

use super::darkness::{DARK, as_lights, value};
use super::picture::{INK, LogoColours, Picture};
use super::{bitmap, read_file, svg};
use crate::formation::FormationError;

/// A pixel is ink once a channel differs this much from the background.
const CONTRAST: u8 = 48;

/// Draws a logo, cropped to its ink, on about so many pixels.
pub(super) fn picture(path: &Path, pixels: f32) -> Result<Picture, FormationError> {
    let bytes = read_file(path)?;
    let decoded = if image::guess_format(&bytes).is_ok() { bitmap::decode(&bytes) } else { svg::render(&bytes) };
    let mut image = decoded.map_err(|problem| FormationError::in_file(path, problem))?;
    clear_background(&mut image);
    resampled(&image, pixels).ok_or_else(|| FormationError::in_file(path, "the picture is blank"))
}

/// Makes the paper of an opaque picture transparent: white, black, a plain grey, or any plain colour under dark ink.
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
    let is_grey = |colour: &[u8]| colour[1..3].iter().all(|code| code.abs_diff(colour[0]) < CONTRAST);
    let ink = image.pixels().filter(|pixel| contrast(pixel) > CONTRAST);
    let (inked, dark) = (ink.clone().count(), ink.filter(|pixel| value(&pixel.to_rgb()) < DARK).count());
    let is_plain =
        inked > 0 && border.iter().filter(|pixel| contrast(pixel) < CONTRAST).count() * 10 > border.len() * 9;
    // A logo that is cropped tightly touches the border, but white or black beside it is still paper.
    let is_white_or_black = background.iter().all(|&c| c > 255 - CONTRAST) || background.iter().all(|&c| c < CONTRAST);
    // Unless colours fill a whole side and much of the picture: then they are a band of a flag.
    let fills_side = [0, height - 1].into_iter().any(|y| (0..width).all(|x| !is_grey(&image[(x, y)].0)))
        || [0, width - 1].into_iter().any(|x| (0..height).all(|y| !is_grey(&image[(x, y)].0)));
    let is_flag = fills_side && (inked - dark) * 10 > 4 * (width * height) as usize;
    if (is_plain && (is_grey(&background) || 2 * dark > inked)) || (is_white_or_black && !is_flag) {
        for pixel in image.pixels_mut() {
            pixel[3] = pixel[3].min((u32::from(contrast(pixel)) * u32::from(INK) / u32::from(CONTRAST)).min(255) as u8);
        }
    }
}

fn resampled(image: &RgbaImage, pixels: f32) -> Option<Picture> {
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
    let (mask, colours) = as_lights(mask, colours, bleed_px);
    Picture::new(&mask, Some(LogoColours { colours, bleed_px }))
}
