//! Tests with real pixels.

mod bench;
mod crowds;
mod detail;
mod hosted;
mod instancing;
mod picking;
mod playing;
mod precision;
mod uploads;

use geoswarm::render::{FrameStats, Quality, Renderer, Shot};
use image::RgbaImage;

/// A renderer that draws straight into the picture, whatever the adapter.
fn renderer() -> Renderer {
    let mut renderer = Renderer::new(&crate::gpu());
    renderer.settings.quality = Quality::Fast;
    renderer
}

fn draw(renderer: &mut Renderer, shot: &Shot) -> (RgbaImage, FrameStats) {
    renderer.render(shot).unwrap();
    (renderer.read_picture().unwrap().wait().unwrap(), renderer.finish().unwrap())
}

/// IEC 61966-2-1.
fn linear_from_srgb(code: u8) -> f64 {
    let value = f64::from(code) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The sum of a picture's linear light.
fn ink(picture: &RgbaImage) -> f64 {
    picture.pixels().flat_map(|pixel| pixel.0.into_iter().take(3)).map(linear_from_srgb).sum()
}
