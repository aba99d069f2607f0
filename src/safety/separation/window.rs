//! What every drone does in one short stretch of time: exactly, and as a sketch that is quick to compare.

use std::ops::Range;

use glam::{DVec3, Vec3A};

use crate::safety::Subject;
use crate::safety::absences::Absence;
use crate::safety::pads::Phase;
use crate::show::Piece;

/// Over shares `s` of the window, a drone stays within `slack_m` of `start + s travel + 4 s (1 - s) bulge`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sketch {
    pub start: Vec3A,
    pub travel: Vec3A,
    pub bulge: Vec3A,
    pub slack_m: f32,
    pub is_present: bool,
    /// The furthest from the ground that it is at any time of the window.
    pub phase: Phase,
}

#[derive(Default)]
pub(super) struct Window {
    /// By drone id, like `legs_of` and `cursors`.
    pub sketches: Vec<Sketch>,
    legs_of: Vec<Range<u32>>,
    cursors: Vec<usize>,
    phase_pieces: Vec<PhasePiece>,
    points: Vec<DVec3>,
}

/// A piece that lies wholly in one phase.
struct PhasePiece {
    start_s: f64,
    end_s: f64,
    first_point: u32,
    len: u8,
    state: PieceState,
}

#[derive(Clone, Copy)]
pub(super) struct PieceState {
    pub phase: Phase,
    /// False where a vehicle is only taken to stand where its log begins or ends.
    pub is_seen: bool,
}

impl Window {
    /// Takes in all drones between two times, unless that makes more than `max_legs`.
    pub fn fill(&mut self, subject: &Subject, from_s: f64, to_s: f64, max_legs: usize) -> bool {
        /// Each drone's data lies elsewhere in memory. Read in one short loop, the cache misses of so many overlap.
        const PREFETCHED: usize = 32;
        self.cursors.resize(subject.show.tracks.len(), 0);
        self.sketches.clear();
        self.legs_of.clear();
        self.phase_pieces.clear();
        self.points.clear();
        for (id, track) in subject.show.tracks.iter().enumerate() {
            if id % PREFETCHED == 0 {
                for id in id..self.cursors.len().min(id + PREFETCHED) {
                    subject.show.tracks[id].path.prefetch(self.cursors[id]);
                    subject.phases[id].prefetch();
                }
            }
            let (first_leg, mut cursor) = (self.phase_pieces.len() as u32, self.cursors[id]);
            let [before, after] = subject.absences(&track.path);
            self.push_parked(before, from_s, to_s);
            for (from_s, to_s, phase) in subject.phases[id].between(from_s, to_s) {
                track.path.for_each_piece(from_s, to_s, &mut cursor, |piece| {
                    self.push(piece, PieceState { phase, is_seen: true })
                });
            }
            self.push_parked(after, from_s, to_s);
            self.cursors[id] = cursor;
            self.legs_of.push(first_leg..self.phase_pieces.len() as u32);
            self.sketches.push(self.sketch(id, from_s, to_s).unwrap_or_default());
            if self.phase_pieces.len() > max_legs {
                return false;
            }
        }
        true
    }

    pub fn leg_count(&self) -> usize {
        self.phase_pieces.len()
    }

    /// A drone's pieces in order, each with its state.
    pub fn phase_pieces(&self, id: usize) -> impl DoubleEndedIterator<Item = (Piece<'_>, PieceState)> {
        let Range { start, end } = self.legs_of[id];
        self.phase_pieces[start as usize..end as usize].iter().map(|phase_piece| {
            let points = &self.points[phase_piece.first_point as usize..][..phase_piece.len.into()];
            (Piece { start_s: phase_piece.start_s, end_s: phase_piece.end_s, points }, phase_piece.state)
        })
    }

    #[inline]
    fn push(&mut self, Piece { start_s, end_s, points }: Piece, state: PieceState) {
        let (first_point, len) = (self.points.len() as u32, points.len() as u8);
        self.phase_pieces.push(PhasePiece { start_s, end_s, first_point, len, state });
        points.iter().for_each(|&point| self.points.push(point));
    }

    /// A vehicle whose log starts or ends on the ground is still in the others' way.
    #[inline]
    fn push_parked(&mut self, absence: Option<Absence>, from_s: f64, to_s: f64) {
        if let Some(parked) =
            absence.filter(|absence| absence.is_parked && absence.from_s < to_s && absence.to_s > from_s)
        {
            let (start_s, end_s) = (parked.from_s.max(from_s), parked.to_s.min(to_s));
            let state = PieceState { phase: Phase::Low, is_seen: false };
            self.push(Piece { start_s, end_s, points: &[parked.point] }, state);
        }
    }

    #[inline]
    fn sketch(&self, id: usize, from_s: f64, to_s: f64) -> Option<Sketch> {
        let start = self.phase_pieces(id).next()?.0.first();
        let travel = self.phase_pieces(id).next_back()?.0.last() - start;
        let middle_s = from_s.midpoint(to_s);
        let middle = self.phase_pieces(id).find(|(piece, _)| piece.start_s <= middle_s && middle_s <= piece.end_s);
        let bulge = middle.map_or(DVec3::ZERO, |(piece, _)| piece.position(middle_s) - start - 0.5 * travel);

        // The difference of two Bézier curves of one degree is no longer than that of their controls.
        let (linear, square, per_s) = (travel + 4.0 * bulge, -4.0 * bulge, (to_s - from_s).recip());
        let (mut slack_squared, mut widest_line, mut furthest) = (0.0f64, 0.0f64, Phase::Low);
        for (piece, state) in self.phase_pieces(id) {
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
            furthest = furthest.max(state.phase);
        }
        let f32_rounding_m = 4e-7 * (start.abs() + travel.abs() + bulge.abs()).max_element();
        let slack_m = (slack_squared.sqrt() + bulge.length() * widest_line * widest_line + f32_rounding_m) as f32;
        let [start, travel, bulge] = [start, travel, bulge].map(|vector| vector.as_vec3a());
        Some(Sketch { start, travel, bulge, slack_m, is_present: true, phase: furthest })
    }
}
