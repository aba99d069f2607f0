//! A picture for few drones: the centre lines of its strokes, and the outlines of its solid parts.

use glam::Vec2;

use super::centre_lines::centre_lines;
use super::contour;
use super::dots::Dots;
use super::picture::Picture;
use super::skeleton::Skeleton;
use super::stroke::{Stroke, dot_strokes};
use crate::job::{Cancelled, Progress};

/// Dots may be this much of the pitch apart, where lines meet.
const GAP: f32 = 0.72;

/// How the parts that are made of strokes are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pen {
    CentreLine,
    Outline,
}

pub(super) struct LineDrawing {
    size: Vec2,
    pieces: Vec<InkPiece>,
}

/// A connected piece of ink.
struct InkPiece {
    centre_lines: Vec<Stroke>,
    outline: Vec<Stroke>,
    depth: f32,
    /// Like a heart, rather than made of strokes.
    is_solid: bool,
}

impl LineDrawing {
    pub fn of(picture: &Picture) -> Self {
        let skeleton = Skeleton::of(picture);
        let inks = picture.pieces();
        let mut piece_at = vec![0; picture.coverage.len()];
        let mut edges = vec![Vec::new(); inks.len() + 1];
        inks.iter().zip(1_u32..).for_each(|(ink, number)| ink.iter().for_each(|&pixel| piece_at[pixel] = number));
        for edge in contour::edges(picture) {
            let beside = picture.neighbours(picture.pixel(edge[0])).map(|near| piece_at[near]);
            edges[beside.into_iter().fold(piece_at[picture.pixel(edge[0])], u32::max) as usize].push(edge);
        }
        let piece = |(ink, edges): (&Vec<usize>, Vec<Vec<Vec2>>)| {
            let spine: Vec<_> = ink.iter().copied().filter(|&pixel| skeleton.contains(pixel)).collect();
            let usual = median(spine.iter().map(|&pixel| picture.depth[pixel]).collect());
            let depth = ink.iter().map(|&pixel| picture.depth[pixel]).fold(0.0, f32::max);
            let (lines, share_in_runs) = centre_lines(&skeleton, &spine);
            let is_solid = (ink.len() as f32) < 8.0 * depth * depth || depth > 2.2 * usual || share_in_runs < 0.4;
            InkPiece {
                centre_lines: Stroke::between_corners(lines, usual.max(picture.grain())),
                outline: Stroke::between_corners(edges, (0.1 * depth).max(picture.grain())),
                depth,
                is_solid,
            }
        };
        let mut pieces: Vec<_> = inks.iter().zip(edges.drain(1..)).map(piece).collect();
        // Where there are strokes, only what is far thicker than they are counts as solid, so a full stop does not.
        let stroke = median(pieces.iter().filter(|piece| !piece.is_solid).map(|piece| piece.depth).collect());
        if stroke > 0.0 {
            for piece in &mut pieces {
                piece.is_solid = piece.depth > if piece.is_solid { 1.6 } else { 2.5 } * stroke;
            }
        }
        Self { size: picture.size(), pieces }
    }

    /// As many evenly spaced dots as possible, up to `count`.
    pub fn dots(&self, pen: Pen, count: usize, progress: &Progress) -> Result<Dots, Cancelled> {
        const HALVINGS: u64 = 18;
        progress.begin("Drawing the shape", HALVINGS);
        let (mut fine, mut coarse) = (0.05, 2.0 * self.size.length());
        let mut best = self.dots_at(pen, coarse);
        for _ in 0..HALVINGS {
            progress.advance(1)?;
            let pitch = (fine * coarse).sqrt();
            let dots = self.dots_at(pen, pitch);
            if dots.len() > count {
                fine = pitch;
            } else {
                coarse = pitch;
                if dots.len() > best.len() {
                    best = dots;
                }
            }
        }
        Ok(best)
    }

    fn dots_at(&self, pen: Pen, pitch: f32) -> Dots {
        let strokes = self.pieces.iter().flat_map(|piece| {
            let outlined = (piece.is_solid || pen == Pen::Outline) && piece.depth > 0.8 * pitch;
            if outlined { &piece.outline } else { &piece.centre_lines }
        });
        let mut dots = Dots::new(self.size, 1.5 * pitch);
        dot_strokes(strokes, pitch, GAP * pitch, &mut dots);
        dots
    }
}

/// Zero if there are no values.
fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}
