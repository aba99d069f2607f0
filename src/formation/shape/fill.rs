//! A picture for many drones: crisp edges, rows that follow them, and an even lattice within.

use glam::Vec2;
use rayon::prelude::*;

use super::contour;
use super::dots::Dots;
use super::picture::Picture;
use super::stroke::{Stroke, dot_strokes};
use crate::job::{Cancelled, Progress};

/// The distance between rows of a triangular lattice, in pitches.
const ROW: f32 = 0.866;
/// Rows that follow the edge, inside the edge's own.
const INNER_ROWS: usize = 2;
/// Dots push each other away within this many pitches.
const REACH: f32 = 1.2;
/// The least distance between dots, in pitches.
const GAP: f32 = 0.75;
const TRIES: usize = 6;

pub(super) struct Fill<'a> {
    picture: &'a Picture,
    edges: Vec<Stroke>,
    area: f32,
    perimeter: f32,
}

/// Dots of which the first are on the edges, and stay there.
struct Seeds {
    dots: Dots,
    on_edges: usize,
    pitch: f32,
}

impl<'a> Fill<'a> {
    pub fn of(picture: &'a Picture) -> Self {
        let edges = Stroke::between_corners(contour::edges(picture), picture.grain());
        let area = picture.depth.iter().filter(|&&depth| depth > 0.0).count() as f32;
        Self { picture, area, perimeter: edges.iter().map(Stroke::length).sum(), edges }
    }

    /// How many dots lie across a typical stroke.
    pub fn rows_in_stroke(&self, count: usize) -> f32 {
        1.0 + 2.0 * self.area / self.perimeter / (ROW * self.pitch(count))
    }

    /// Whether its edges are those of dither or noise: several times as long as the longest text's.
    pub fn is_grainy(&self) -> bool {
        self.perimeter > 1e6
    }

    /// Whether so many dots make three rows in a stroke, and leave most gaps between strokes visibly open.
    pub fn is_legible(&self, count: usize) -> bool {
        let pitch = self.pitch(count);
        let is_ink = |point: Vec2| self.picture.depth_at(point) > 0.0;
        let crossings = self.edges.iter().flat_map(|edge| edge.crossings(pitch / 2.0));
        let choked =
            crossings.filter(|&(at, across)| is_ink(at + across * 1.3 * pitch) && is_ink(at - across * 1.3 * pitch));
        self.rows_in_stroke(count) >= 2.8 && choked.count() as f32 * pitch / 2.0 < 0.2 * self.perimeter
    }

    /// Solves count = area / (ROW * pitch²) + perimeter / (2 * pitch).
    pub fn pitch(&self, count: usize) -> f32 {
        let (count, quarter) = (count as f32, self.perimeter / 4.0);
        (quarter + (quarter * quarter + count * self.area / ROW).sqrt()) / count
    }

    /// `count` dots, or very nearly.
    pub fn dots(&self, count: usize, progress: &Progress) -> Result<Dots, Cancelled> {
        // In a large fill, the few dots that need to move are too small to see.
        let rounds = (2_000_000 / count).clamp(8, 60);
        progress.begin("Drawing the shape", (TRIES + rounds) as u64);
        let misfit = |seeds: &Seeds| (seeds.dots.len() < count, seeds.dots.len().abs_diff(count));
        let mut best = self.seeds(self.pitch(count));
        let (mut pitch, mut found) = (best.pitch, best.dots.len());
        for _ in 0..TRIES {
            progress.advance(1)?;
            if (count..=count + count / 200).contains(&found) {
                break;
            }
            pitch *= (found as f32 / count as f32 / 1.002).powf(0.55);
            let seeds = self.seeds(pitch);
            found = seeds.dots.len();
            best = std::cmp::min_by_key(best, seeds, misfit);
        }
        best.thin_to(count);
        for _ in 0..rounds {
            progress.advance(1)?;
            best.relax(self.picture);
        }
        Ok(best.dots)
    }

    fn seeds(&self, pitch: f32) -> Seeds {
        let picture = self.picture;
        let mut dots = Dots::new(picture.size(), REACH * pitch);
        dot_strokes(self.edges.iter(), pitch, GAP * pitch, &mut dots);
        let on_edges = dots.len();
        // Insets are only as smooth as the pixels are small.
        let rows = if pitch > 4.0 { INNER_ROWS } else { 0 };
        for row in 1..=rows {
            let strokes = Stroke::between_corners(contour::insets(picture, row as f32 * ROW * pitch), picture.grain());
            dot_strokes(strokes.iter(), pitch, GAP * pitch, &mut dots);
        }
        let mut offer_lattice = |step: f32, least_depth: f32| {
            for row in 0..(picture.size().y / (ROW * step)) as usize {
                for column in 0..(picture.size().x / step) as usize {
                    let point = Vec2::new(column as f32 + 0.5 * (row % 2) as f32, row as f32 * ROW) * step;
                    if picture.depth_at(point) > least_depth {
                        dots.offer(point, GAP * pitch);
                    }
                }
            }
        };
        offer_lattice(pitch, (rows as f32 + 0.5) * ROW * pitch);
        // Holes remain where rows meet each other or the lattice.
        if rows > 0 {
            offer_lattice(pitch / 4.0, 0.5 * pitch);
        }
        Seeds { dots, on_edges, pitch }
    }
}

impl Seeds {
    /// Removes the most crowded dots, those off the edges first, and no two neighbours at once.
    fn thin_to(&mut self, count: usize) {
        while self.dots.len() > count {
            let points = self.dots.points().to_vec();
            let mut order: Vec<_> =
                (if points.len() > self.on_edges { self.on_edges } else { 0 }..points.len()).collect();
            order.par_sort_by_cached_key(|&index| self.dots.gap(index).to_bits());
            let (mut keep, mut spared) = (vec![true; points.len()], vec![false; points.len()]);
            let mut surplus = points.len() - count;
            for index in order {
                if surplus > 0 && !spared[index] {
                    keep[index] = false;
                    surplus -= 1;
                    self.dots.for_each_near(points[index], |near, _| spared[near] = true);
                }
            }
            self.dots.replace(points.into_iter().zip(keep).filter_map(|(point, keep)| keep.then_some(point)));
            self.on_edges = self.on_edges.min(self.dots.len());
        }
    }

    /// Moves each inner dot a little away from those that crowd it.
    fn relax(&mut self, picture: &Picture) {
        let reach = REACH * self.pitch;
        let moved = |(index, &point): (usize, &Vec2)| {
            let mut push = Vec2::ZERO;
            if index >= self.on_edges {
                self.dots.for_each_near(point, |_, other| {
                    let distance = point.distance(other);
                    if distance > 0.0 && distance < reach {
                        push += (point - other) * (reach - distance).powi(2) / (distance * self.pitch);
                    }
                });
            }
            let moved = point + 0.45 * push;
            if picture.depth_at(moved) > 0.0 { moved } else { point }
        };
        let points: Vec<_> = self.dots.points().par_iter().enumerate().with_min_len(2048).map(moved).collect();
        self.dots.replace(points);
    }
}
