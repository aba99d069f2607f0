//! The maps' credit, written into a corner of a picture.

use image::{GrayImage, RgbaImage};
use rusttype::{Font, Scale, point};

const FONT: &[u8] = include_bytes!("../../assets/Inter-Bold.otf");
/// Credits come from tile files, and could be of any length.
const MAX_CHARS: usize = 300;

/// Writes each credit on a line of its own at the bottom right, light on a darkened strip.
pub(super) fn burn(credits: &[String], picture: &mut RgbaImage) {
    let (width, mut bottom) = picture.dimensions();
    let height_px = (bottom as f32 / 64.0).max(11.0);
    for strip in credits.iter().rev().filter_map(|credit| lettering(credit, height_px, width)) {
        let Some(top) = bottom.checked_sub(strip.height()) else { return };
        for (x, y, ink) in strip.enumerate_pixels() {
            let (pixel, ink) = (&mut picture[(width - strip.width() + x, top + y)], f32::from(ink[0]) / 255.0);
            pixel.0[..3]
                .iter_mut()
                .for_each(|code| *code = (f32::from(*code) * 0.45 * (1.0 - ink) + 225.0 * ink) as u8);
        }
        bottom = top;
    }
}

/// One line with a margin, made smaller where it would be too wide.
fn lettering(text: &str, height_px: f32, max_width_px: u32) -> Option<GrayImage> {
    let font = Font::try_from_bytes(FONT)?;
    let text: String = text.chars().filter(|character| !character.is_control()).take(MAX_CHARS).collect();
    let lay_out = |height_px: f32| font.layout(&text, Scale::uniform(height_px), point(0.4 * height_px, height_px));
    let last = lay_out(1.0).last()?;
    let width_in_heights = last.position().x + last.unpositioned().h_metrics().advance_width + 0.4;
    let height_px = height_px.min(max_width_px as f32 / width_in_heights);
    let mut strip = GrayImage::new(((width_in_heights * height_px) as u32).min(max_width_px), (1.4 * height_px) as u32);
    for glyph in lay_out(height_px) {
        let Some(corner) = glyph.pixel_bounding_box().map(|bounds| bounds.min) else { continue };
        glyph.draw(|x, y, coverage| {
            let (x, y) = (x.wrapping_add_signed(corner.x), y.wrapping_add_signed(corner.y));
            if let Some(pixel) = strip.get_pixel_mut_checked(x, y) {
                pixel[0] = pixel[0].saturating_add((coverage * 255.0) as u8);
            }
        });
    }
    Some(strip)
}
