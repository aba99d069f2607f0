//! The sRGB curve, in which files and people give colours.

/// The linear value of an encoded one; both run from 0 to 1.
pub(crate) fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// A channel of a drone's light, from an encoded value of 0 to 1.
pub(crate) fn light_from_srgb(encoded: f32) -> u8 {
    (linear_from_srgb(encoded) * 255.0).round() as u8
}
