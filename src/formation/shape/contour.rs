//! Marching squares.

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
    let width = picture.width;
    // A crossing is numbered by the pixel inside it and the way out of that. None is 0, which is on the border.
    let ways_out = [-(width as isize), -1, 1, width as isize];
    let crossing = |inner: usize, outer: usize| {
        4 * inner + ways_out.iter().take_while(|&&way| inner.wrapping_add_signed(way) != outer).count()
    };
    let (mut crossings, mut next) = (Vec::new(), vec![0_u32; 4 * picture.coverage.len()]);
    for pixel in 0..picture.coverage.len() - width - 1 {
        let corners = [pixel, pixel + 1, pixel + width + 1, pixel + width];
        let inside = corners.map(|corner| field(corner) > 0.0);
        if inside == [inside[0]; 4] {
            continue;
        }
        for side in (0..4).filter(|&side| inside[side] && !inside[(side + 1) % 4]) {
            if let Some(back_in) = (side + 2..side + 5).find(|&corner| inside[corner % 4]) {
                let from = crossing(corners[side], corners[(side + 1) % 4]);
                next[from] = crossing(corners[back_in % 4], corners[(back_in - 1) % 4]) as u32;
                crossings.push(from);
            }
        }
    }
    crossings.sort_unstable();
    let point = |crossing: usize| {
        let (inner, outer) = (crossing / 4, (crossing / 4).wrapping_add_signed(ways_out[crossing % 4]));
        picture.point(inner).lerp(picture.point(outer), field(inner) / (field(inner) - field(outer)))
    };
    let loop_from = |first: usize| {
        let mut follow = |from: &usize| Some(std::mem::take(&mut next[*from]) as usize).filter(|&to| to != 0);
        let second = follow(&first)?;
        Some([first].into_iter().chain(std::iter::successors(Some(second), follow)).map(point).collect())
    };
    crossings.into_iter().filter_map(loop_from).collect()
}
