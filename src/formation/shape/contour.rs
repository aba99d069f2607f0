//! Marching squares.

use std::collections::BTreeMap;

use glam::Vec2;

use super::picture::{INK, Picture};

/// The closed edges of a picture's ink, to a fraction of a pixel. Each ends on its first point.
pub(super) fn edges(picture: &Picture) -> Vec<Vec<Vec2>> {
    loops(picture, |pixel| f32::from(picture.coverage[pixel]) - f32::from(INK) + 0.5)
}

/// The closed lines that run `inset` pixels inside the edges.
pub(super) fn insets(picture: &Picture, inset: f32) -> Vec<Vec<Vec2>> {
    loops(picture, |pixel| picture.depth[pixel] - 0.5 - inset)
}

/// Where a field, negative on the border, crosses zero.
fn loops(picture: &Picture, field: impl Fn(usize) -> f32) -> Vec<Vec<Vec2>> {
    // A crossing is named by the pixels inside and outside it. This leads from each to the next.
    let mut next = BTreeMap::new();
    let width = picture.width;
    for pixel in 0..picture.coverage.len() - width - 1 {
        let corners = [pixel, pixel + 1, pixel + width + 1, pixel + width];
        let inside = corners.map(|corner| field(corner) > 0.0);
        if inside == [inside[0]; 4] {
            continue;
        }
        for side in (0..4).filter(|&side| inside[side] && !inside[(side + 1) % 4]) {
            if let Some(back_in) = (side + 2..side + 5).find(|&corner| inside[corner % 4]) {
                next.insert(
                    (corners[side], corners[(side + 1) % 4]),
                    (corners[back_in % 4], corners[(back_in - 1) % 4]),
                );
            }
        }
    }
    let point = |(inner, outer): (usize, usize)| {
        picture.point(inner).lerp(picture.point(outer), field(inner) / (field(inner) - field(outer)))
    };
    let mut loops = Vec::new();
    while let Some((first, mut crossing)) = next.pop_first() {
        let mut points = vec![point(first), point(crossing)];
        while let Some(following) = next.remove(&crossing) {
            crossing = following;
            points.push(point(crossing));
        }
        loops.push(points);
    }
    loops
}
