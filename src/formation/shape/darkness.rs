//! A light cannot be dark, so each dark part of a logo is either left to the night or made bright.

use image::{GrayImage, Rgb, RgbImage};

use super::picture::{INK, regions};

/// A colour is dark if no channel reaches this code.
pub(super) const DARK: u8 = 70;
/// Ink is bright from this code. The gap keeps noise around either from cutting holes.
const BRIGHT: u8 = 110;
/// A dark region with more than this share of its edge against bright ink is a backdrop or a detail of that ink.
const LEAST_BRIGHT_EDGE: f32 = 0.25;
/// Dimmer colours are lifted towards this code.
const CLEARLY_LIT: f32 = 200.0;

/// The coverage and the colours with which a logo is flown.
pub(super) fn as_lights(mut mask: GrayImage, mut colours: RgbImage, bleed_px: usize) -> (GrayImage, RgbImage) {
    let width = mask.width() as usize;
    let is_ink: Vec<_> = mask.iter().map(|&coverage| coverage >= INK).collect();
    let pixels = colours.as_chunks_mut::<3>().0;
    let rows = (0..is_ink.len()).step_by(width).map(|first| (first..first + width).step_by(1));
    for line in rows.chain((0..width).map(|first| (first..is_ink.len()).step_by(width))) {
        darken_fringes(&Vec::from_iter(line), &is_ink, pixels, bleed_px);
    }
    let values: Vec<_> = colours.pixels().map(value).collect();
    let is_dark: Vec<_> = is_ink.iter().zip(&values).map(|(&is_ink, &value)| is_ink && value < DARK).collect();
    // The pixel so many steps to the left, right, top or bottom.
    let beside = |pixel: usize, side: usize, steps: usize| match side {
        0 => (pixel % width >= steps).then(|| pixel - steps),
        1 => (pixel % width + steps < width).then(|| pixel + steps),
        2 => pixel.checked_sub(steps * width),
        _ => Some(pixel + steps * width).filter(|&below| below < values.len()),
    };
    for region in regions(is_dark.clone(), |pixel| (0..4).filter_map(move |side| beside(pixel, side, 1))) {
        let sides = region.iter().flat_map(|&pixel| (0..4).map(move |side| (pixel, side)));
        let edge = sides.filter(|&(pixel, side)| beside(pixel, side, 1).is_none_or(|next| !is_dark[next]));
        let beyond = edge.clone().filter_map(|(pixel, side)| beside(pixel, side, bleed_px));
        let bright = beyond.filter(|&pixel| is_ink[pixel] && values[pixel] >= BRIGHT).count();
        if bright as f32 > LEAST_BRIGHT_EDGE * edge.count() as f32 {
            region.into_iter().for_each(|pixel| (*mask)[pixel] = 0);
        }
    }
    colours.pixels_mut().for_each(|colour| *colour = lifted(*colour));
    (mask, colours)
}

/// Where dark ink met paper, their blend is left as a thin bright fringe. Along a line of pixels, this gives it the
/// ink's colour.
fn darken_fringes(line: &[usize], is_ink: &[bool], pixels: &mut [[u8; 3]], bleed_px: usize) {
    for stroke in line.split(|&pixel| !is_ink[pixel]) {
        let mut darken = |from_edge: &mut dyn Iterator<Item = &usize>| {
            let fringe: Vec<_> = from_edge.take(bleed_px + 1).copied().collect();
            if let Some(dark) = fringe.iter().position(|&pixel| value(&Rgb(pixels[pixel])) < DARK) {
                fringe[..dark].iter().for_each(|&pixel| pixels[pixel] = pixels[fringe[dark]]);
            }
        };
        darken(&mut stroke.iter());
        darken(&mut stroke.iter().rev());
    }
}

pub(super) fn value(colour: &Rgb<u8>) -> u8 {
    colour.0.into_iter().fold(0, u8::max)
}

/// A dim colour made clearly lit, and black made white. It has no step, which noise or a gradient would show.
fn lifted(colour: Rgb<u8>) -> Rgb<u8> {
    let own = f32::from(value(&colour));
    let wanted = own.max(CLEARLY_LIT * (own / CLEARLY_LIT).sqrt().sqrt()).max(255.0 * (1.0 - own / CLEARLY_LIT));
    // A little grey keeps the noise in black from becoming a hue.
    let grey = 24.0 * (1.0 - own / f32::from(DARK)).max(0.0);
    Rgb(colour.0.map(|code| ((f32::from(code) + grey) * wanted / (own + grey)).round() as u8))
}
