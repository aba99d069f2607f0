//! What every drone does in one short stretch of time: exactly, and as a sketch that is quick to compare.

use std::ops::Range;

use glam::{DVec3, Vec3A};

use crate::safety::Subject;
use crate::safety::polynomial::Polynomial;
use crate::show::{Piece, Points};

/// Over shares `s` of the window, a drone stays within `slack_m` of `start + s travel + 4 s (1 - s) bulge`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sketch {
    pub start: Vec3A,
    pub travel: Vec3A,
    pub bulge: Vec3A,
    pub slack_m: f32,
    pub is_present: bool,
    /// Whether it is airborne at any time of the window.
    pub is_airborne: bool,
}

#[derive(Default)]
pub(super) struct Window {
    /// By drone id, like `legs_of` and `cursors`.
    pub sketches: Vec<Sketch>,
    legs_of: Vec<Range<u32>>,
    cursors: Vec<usize>,
    legs: Vec<Leg>,
    points: Vec<DVec3>,
}

/// A piece that is wholly airborne or wholly not.
struct Leg {
    start_s: f64,
    end_s: f64,
    first_point: u32,
    len: u8,
    is_airborne: bool,
}

impl Window {
    /// Takes in all drones between two times, unless that makes more than `max_legs`.
    pub fn fill(&mut self, subject: &Subject, from_s: f64, to_s: f64, max_legs: usize) -> bool {
        self.cursors.resize(subject.show.tracks.len(), 0);
        self.sketches.clear();
        self.legs_of.clear();
        self.legs.clear();
        self.points.clear();
        for (id, track) in subject.show.tracks.iter().enumerate() {
            let (first_leg, mut cursor) = (self.legs.len() as u32, self.cursors[id]);
            let airborne_from_m = subject.vertical.airborne_from_m(id);
            track.path.for_each_piece(from_s, to_s, &mut cursor, |piece| {
                let heights = || piece.points.iter().map(|&point| subject.vertical.level.height_m(point));
                match heights().filter(|&height_m| height_m < airborne_from_m).count() {
                    0 => self.push(piece, true),
                    low if low == piece.points.len() => self.push(piece, false),
                    _ => self.push_split(piece, &Polynomial::new(heights()), airborne_from_m),
                }
            });
            self.cursors[id] = cursor;
            self.legs_of.push(first_leg..self.legs.len() as u32);
            self.sketches.push(self.sketch(id, from_s, to_s).unwrap_or_default());
            if self.legs.len() > max_legs {
                return false;
            }
        }
        true
    }

    pub fn leg_count(&self) -> usize {
        self.legs.len()
    }

    /// A drone's pieces in order, each with whether it is airborne.
    pub fn legs(&self, id: usize) -> impl DoubleEndedIterator<Item = (Piece<'_>, bool)> {
        let Range { start, end } = self.legs_of[id];
        self.legs[start as usize..end as usize].iter().map(|leg| {
            let points = &self.points[leg.first_point as usize..][..leg.len.into()];
            (Piece { start_s: leg.start_s, end_s: leg.end_s, points }, leg.is_airborne)
        })
    }

    #[inline]
    fn push(&mut self, Piece { start_s, end_s, points }: Piece, is_airborne: bool) {
        let (first_point, len) = (self.points.len() as u32, points.len() as u8);
        self.legs.push(Leg { start_s, end_s, first_point, len, is_airborne });
        points.iter().for_each(|&point| self.points.push(point));
    }

    #[cold]
    fn push_split(&mut self, piece: Piece, height: &Polynomial, airborne_from_m: f64) {
        // Between these shares the drone is airborne, then low, then airborne, and so on.
        let mut cuts = vec![0.0];
        height.for_each_span_under(airborne_from_m, &mut |from, to| match cuts.as_mut_slice() {
            [_, .., last] if *last == from => *last = to,
            _ => cuts.extend([from, to]),
        });
        cuts.push(1.0);
        let mut room: Points = [DVec3::ZERO; _];
        for (turn, cut) in cuts.windows(2).enumerate().filter(|(_, cut)| cut[0] < cut[1]) {
            self.push(piece.part(piece.time_at(cut[0]), piece.time_at(cut[1]), &mut room), turn % 2 == 0);
        }
    }

    #[inline]
    fn sketch(&self, id: usize, from_s: f64, to_s: f64) -> Option<Sketch> {
        let start = self.legs(id).next()?.0.first();
        let travel = self.legs(id).next_back()?.0.last() - start;
        let middle_s = from_s.midpoint(to_s);
        let middle = self.legs(id).find(|(piece, _)| piece.start_s <= middle_s && middle_s <= piece.end_s);
        let bulge = middle.map_or(DVec3::ZERO, |(piece, _)| piece.position(middle_s) - start - 0.5 * travel);

        // The difference of two Bézier curves of one degree is no longer than that of their controls.
        let (linear, square, per_s) = (travel + 4.0 * bulge, -4.0 * bulge, (to_s - from_s).recip());
        let (mut slack_squared, mut widest_line, mut is_airborne) = (0.0f64, 0.0f64, false);
        for (piece, airborne) in self.legs(id) {
            let (first, width) = ((piece.start_s - from_s) * per_s, piece.duration_s() * per_s);
            let mut compare = |point: DVec3, share: f64, squared: f64| {
                let off_squared = (start + linear * share + square * squared).distance_squared(point);
                slack_squared = if off_squared > slack_squared { off_squared } else { slack_squared };
            };
            if piece.points.len() <= 2 {
                compare(piece.first(), first, first * first);
                compare(piece.last(), first + width, (first + width) * (first + width));
                widest_line = widest_line.max(width);
            } else {
                let degree = (piece.points.len() - 1) as f64;
                let (step, sag) = (width / degree, (degree - 1.0).recip());
                for (k, &point) in (0..).map(f64::from).zip(piece.points) {
                    let share = first + k * step;
                    compare(point, share, share * share - step * step * k * (degree - k) * sag);
                }
            }
            is_airborne |= airborne;
        }
        let f32_rounding_m = 4e-7 * (start.abs() + travel.abs() + bulge.abs()).max_element();
        let slack_m = (slack_squared.sqrt() + bulge.length() * widest_line * widest_line + f32_rounding_m) as f32;
        let [start, travel, bulge] = [start, travel, bulge].map(|vector| vector.as_vec3a());
        Some(Sketch { start, travel, bulge, slack_m, is_present: true, is_airborne })
    }
}
