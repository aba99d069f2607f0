//! Reducing pictures.

use geoswarm::model::Mipmaps;
use image::{Rgba, RgbaImage};

#[test]
fn sides_halve_down_to_one_texel() {
    let sizes = |width, height| -> Vec<_> {
        Mipmaps::new(RgbaImage::new(width, height), true).levels.iter().map(RgbaImage::dimensions).collect()
    };
    assert_eq!(sizes(11, 3), [(11, 3), (5, 1), (2, 1), (1, 1)]);
    assert_eq!(sizes(9000, 8)[0], (2250, 2));
    assert_eq!(sizes(0, 5), [(1, 1)]);
}

#[test]
fn colour_is_averaged_in_linear_light() {
    let thirds = RgbaImage::from_fn(3, 1, |x, _| Rgba([if x == 2 { 255 } else { 0 }; 4]));
    // 1.055 * (1/3)^(1/2.4) - 0.055 = 0.6125
    assert_eq!(Mipmaps::new(thirds.clone(), true).levels[1][(0, 0)].0, [156, 156, 156, 85]);
    assert_eq!(Mipmaps::new(thirds, false).levels[1][(0, 0)].0, [85; 4]);
}

#[test]
fn a_plain_colour_stays_what_it_is() {
    for (code, srgb) in (0..=255).flat_map(|code| [(code, true), (code, false)]) {
        assert_eq!(Mipmaps::new(RgbaImage::from_pixel(4, 4, Rgba([code; 4])), srgb).levels[2][(0, 0)].0, [code; 4]);
    }
}
