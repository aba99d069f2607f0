//! The maps' credit, written into a corner of a picture.

use image::RgbaImage;

use crate::formation::FontFace;

const FONT: &[u8] = include_bytes!("../../assets/Inter-Bold.otf");
/// Credits come from tile files, and could be of any length.
const MAX_CHARS: usize = 300;

/// Writes each credit on a line of its own at the bottom right, light on a darkened strip.
pub(super) fn burn(credits: &[String], picture: &mut RgbaImage) {
    let (width, mut bottom) = picture.dimensions();
    let height_px = (bottom as f32 / 64.0).max(11.0);
    let lettering = |credit: &String| {
        let line: String = credit.chars().filter(|character| !character.is_control()).take(MAX_CHARS).collect();
        FontFace::draw_line(FONT, &line, height_px, width)
    };
    for strip in credits.iter().rev().filter_map(lettering) {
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
