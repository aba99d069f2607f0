//! A picture for few drones: the centre lines of its strokes, and the outlines of its solid parts.

use glam::Vec2;

use super::contour;
use super::dots::Dots;
use super::picture::Picture;
use super::skeleton::Skeleton;
use super::stroke::{Stroke, dot_strokes};
use crate::job::{Cancelled, Progress};

/// Dots may be this much of the pitch apart, where lines meet.
const GAP: f32 = 0.72;

pub(super) struct LineDrawing {
    size: Vec2,
    pieces: Vec<Piece>,
}

/// A connected piece of ink.
struct Piece {
    centre_lines: Vec<Stroke>,
    /// Empty unless the piece is solid, such as a heart, rather than made of strokes.
    outline: Vec<Stroke>,
    depth: f32,
}

impl LineDrawing {
    pub fn of(picture: &Picture) -> Self {
        let mut skeleton = Skeleton::of(picture);
        let inks = picture.pieces();
        let mut piece_at = vec![0; picture.coverage.len()];
        let mut edges = vec![Vec::new(); inks.len() + 1];
        inks.iter().zip(1_u32..).for_each(|(ink, number)| ink.iter().for_each(|&pixel| piece_at[pixel] = number));
        for edge in contour::edges(picture) {
            let beside = picture.neighbours(picture.pixel(edge[0])).map(|near| piece_at[near]);
            edges[beside.into_iter().fold(piece_at[picture.pixel(edge[0])], u32::max) as usize].push(edge);
        }
        let piece = |(ink, edges): (&Vec<usize>, Vec<Vec<Vec2>>)| {
            let mut depths: Vec<_> =
                ink.iter().filter(|&&at| skeleton.contains(at)).map(|&at| picture.depth[at]).collect();
            depths.sort_by(f32::total_cmp);
            let usual = depths.get(depths.len() / 2).copied().unwrap_or(1.0);
            let depth = ink.iter().map(|&pixel| picture.depth[pixel]).fold(0.0, f32::max);
            let is_solid = (ink.len() as f32) < 8.0 * depth * depth || depth > 2.2 * usual;
            let strokes = |lines: Vec<Vec<Vec2>>, window: f32| {
                lines.into_iter().flat_map(|line| Stroke::between_corners(line, window.max(4.0))).collect()
            };
            let outline = if is_solid { strokes(edges, 0.1 * depth) } else { Vec::new() };
            Piece { centre_lines: strokes(skeleton.lines(ink), usual), outline, depth }
        };
        Self { size: picture.size(), pieces: inks.iter().zip(edges.drain(1..)).map(piece).collect() }
    }

    /// As many evenly spaced dots as possible, up to `count`.
    pub fn dots(&self, count: usize, progress: &Progress) -> Result<Dots, Cancelled> {
        const HALVINGS: u64 = 18;
        progress.begin("Drawing the shape", HALVINGS);
        let (mut fine, mut coarse) = (0.05, 2.0 * self.size.length());
        let mut best = self.dots_at(coarse);
        for _ in 0..HALVINGS {
            progress.advance(1)?;
            let pitch = (fine * coarse).sqrt();
            let dots = self.dots_at(pitch);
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

    fn dots_at(&self, pitch: f32) -> Dots {
        let lines = |piece: &'_ Piece| {
            let outlined = !piece.outline.is_empty() && piece.depth > pitch;
            if outlined { piece.outline.clone() } else { piece.centre_lines.clone() }
        };
        let strokes: Vec<_> = self.pieces.iter().flat_map(lines).collect();
        let mut dots = Dots::new(self.size, 1.5 * pitch);
        dot_strokes(&strokes, pitch, GAP * pitch, &mut dots);
        dots
    }
}
