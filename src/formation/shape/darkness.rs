//! A light cannot be dark, so each dark part of a logo is either left to the night or made bright.

use image::{GrayImage, Rgb, RgbImage};

use super::picture::{INK, regions};

/// A colour is dark if no channel reaches this code.
const DARK: u8 = 70;
/// A dark region with more than this share of its edge against bright ink is a backdrop or a detail of that ink.
const LEAST_BRIGHT_EDGE: f32 = 0.25;
/// Dimmer colours are lifted towards this code.
const CLEARLY_LIT: f32 = 200.0;

/// The coverage and the colours with which a logo is flown.
pub(super) fn as_lights(mut mask: GrayImage, mut colours: RgbImage) -> (GrayImage, RgbImage) {
    let width = mask.width() as usize;
    let values: Vec<_> = colours.pixels().map(value).collect();
    let is_ink: Vec<_> = mask.iter().map(|&coverage| coverage >= INK).collect();
    let is_dark: Vec<_> = is_ink.iter().zip(&values).map(|(&is_ink, &value)| is_ink && value < DARK).collect();
    let sides = |pixel: usize| {
        let (left, right) = (!pixel.is_multiple_of(width), !(pixel + 1).is_multiple_of(width));
        let below = Some(pixel + width).filter(|&below| below < values.len());
        [left.then(|| pixel - 1), right.then(|| pixel + 1), pixel.checked_sub(width), below]
    };
    colours.pixels_mut().filter(|colour| value(colour) >= DARK).for_each(|colour| {
        *colour = scaled_to(colour.0.map(f32::from), CLEARLY_LIT * (f32::from(value(colour)) / CLEARLY_LIT).powf(0.25))
    });
    let pixels = colours.as_chunks_mut::<3>().0;
    for region in regions(is_dark.clone(), |pixel| sides(pixel).into_iter().flatten()) {
        let edge = region.iter().flat_map(|&pixel| sides(pixel)).filter(|side| side.is_none_or(|side| !is_dark[side]));
        let bright = edge.clone().flatten().filter(|&side| is_ink[side]).count();
        if bright as f32 > LEAST_BRIGHT_EDGE * edge.count() as f32 {
            region.into_iter().for_each(|pixel| (*mask)[pixel] = 0);
        } else {
            // A little grey makes black white, and keeps its noise from becoming a hue.
            let bright = |dark: [u8; 3]| scaled_to(dark.map(|code| f32::from(code) + 24.0), 255.0).0;
            region.into_iter().for_each(|pixel| pixels[pixel] = bright(pixels[pixel]));
        }
    }
    (mask, colours)
}

fn value(colour: &Rgb<u8>) -> u8 {
    colour.0.into_iter().fold(0, u8::max)
}

/// The same hue, no dimmer than it was, with its greatest channel at `least`.
fn scaled_to(colour: [f32; 3], least: f32) -> Rgb<u8> {
    let scale = (least / colour.into_iter().fold(1.0, f32::max)).max(1.0);
    Rgb(colour.map(|code| (code * scale).round() as u8))
}
