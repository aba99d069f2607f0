//! When a drone takes off or lands, which is the only time that it may be close to another.

use glam::DVec3;

use super::polynomial::Polynomial;
use super::vertical::Level;
use crate::show::{Basis, Path, Piece, Points};

/// How far from its first or last point a drone may be, sideways or downwards, and still be straight above it.
const TOLERANCE_M: f64 = 0.1;
/// The same for a logged point on the ground, as a measured position wanders while the vehicle stands.
const WANDER_M: f64 = 0.5;
/// A log that begins or ends higher than this does so in flight.
const MAX_STANDING_M: f64 = 1.0;

/// What a drone is doing, in order of its distance from the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// Straight above its first or last point, and under the navigation altitude.
    #[default]
    Low,
    /// Straight above that point, but higher.
    AbovePad,
    /// Anywhere else, at any height.
    Flying,
}

impl Phase {
    /// Two drones must keep apart if their phases add up to this: if either flies, or neither is low.
    pub const APART_FROM_SUM: u8 = 2;

    #[inline]
    pub fn keeps_apart_from(self, other: Self) -> bool {
        self as u8 + other as u8 >= Self::APART_FROM_SUM
    }
}

/// The times at which one drone enters each phase, ascending.
pub(super) struct PhaseChanges(Vec<(f64, Phase)>);

/// What decides the phases of all drones.
pub(super) struct Rule {
    pub level: Level,
    pub ground_m: f64,
    pub nav_altitude_m: f64,
    pub basis: Basis,
}

struct Pad {
    point: DVec3,
    up: DVec3,
    tolerance_m: f64,
    /// The heights from which a drone is above it, and no longer low.
    from_m: [f64; 2],
}

impl Rule {
    pub fn phases_of(&self, path: &Path) -> PhaseChanges {
        let Some(ends) = path.ends() else { return PhaseChanges(Vec::new()) };
        let pads = ends.map(|point| self.pad_at(point));
        let mut phases = vec![(f64::NEG_INFINITY, self.phase_at(&pads, ends[0]))];
        let mut enter = |time_s: f64, phase: Phase| {
            if phases.last().is_some_and(|last| last.1 != phase) {
                phases.pop_if(|last| last.0 == time_s);
                phases.push((time_s, phase));
            }
        };
        let mut cuts = Vec::new();
        path.for_each_piece(path.start_s(), path.end_s(), &mut 0, |piece| {
            cuts.clear();
            pads.iter().for_each(|pad| self.cut(&piece, pad, &mut cuts));
            if cuts.is_empty() {
                return enter(piece.start_s, Phase::Flying);
            }
            cuts.sort_by(f64::total_cmp);
            for cut in cuts.windows(2).filter(|cut| cut[0] < cut[1]) {
                let middle = piece.position(piece.time_at(cut[0].midpoint(cut[1])));
                enter(piece.time_at(cut[0]), self.phase_at(&pads, middle));
            }
        });
        enter(path.end_s(), self.phase_at(&pads, ends[1]));
        PhaseChanges(phases)
    }

    fn pad_at(&self, point: DVec3) -> Pad {
        const ROUNDING_M: f64 = 1e-4;
        let (height_m, up) = self.level.height_and_up(point);
        // A first point above the ground may be a hover, so it does not raise the navigation altitude.
        let high_m = height_m.min(self.ground_m) + self.nav_altitude_m - ROUNDING_M;
        let wanders = self.basis == Basis::Log && height_m < self.ground_m + MAX_STANDING_M;
        let tolerance_m = if wanders { WANDER_M } else { TOLERANCE_M };
        Pad { point, up, tolerance_m, from_m: [height_m - tolerance_m, high_m] }
    }

    fn phase_at(&self, pads: &[Pad; 2], point: DVec3) -> Phase {
        let height_m = self.level.height_m(point);
        let over = |pad: &Pad| match pad.aside(point).length() <= pad.tolerance_m && height_m >= pad.from_m[0] {
            true if height_m < pad.from_m[1] => Phase::Low,
            true => Phase::AbovePad,
            false => Phase::Flying,
        };
        over(&pads[0]).min(over(&pads[1]))
    }

    /// Adds the shares of a piece at which its phase may change, with 0 and 1; nothing if it stays away from the pad.
    #[inline]
    fn cut(&self, piece: &Piece, pad: &Pad, cuts: &mut Vec<f64>) {
        let offsets = || piece.points.iter().map(|&point| pad.aside(point));
        let (low, high) = offsets()
            .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), offset| (low.min(offset), high.max(offset)));
        if low.max(-high).max_element() > pad.tolerance_m {
            return;
        }
        let mut room: Points = [DVec3::ZERO; _];
        room.iter_mut().zip(offsets()).for_each(|(to, offset)| *to = offset);
        let aside_squared = Polynomial::length_squared(&room[..piece.points.len()]);
        let height = Polynomial::new(piece.points.iter().map(|&point| self.level.height_m(point)));
        cuts.extend([0.0, 1.0]);
        for (curve, level) in
            [(aside_squared, pad.tolerance_m.powi(2)), (height, pad.from_m[0]), (height, pad.from_m[1])]
        {
            curve.for_each_span_under(level, &mut |from, to| cuts.extend([from, to]));
        }
    }
}

impl Pad {
    #[inline]
    fn aside(&self, point: DVec3) -> DVec3 {
        (point - self.point).reject_from_normalized(self.up)
    }
}

impl PhaseChanges {
    /// Brings them into the cache.
    #[inline]
    pub fn prefetch(&self) {
        std::hint::black_box([self.0.first().copied(), self.0.last().copied()]);
    }

    /// Cuts a span of time where the phase changes.
    #[inline]
    pub fn between(&self, from_s: f64, to_s: f64) -> impl Iterator<Item = (f64, f64, Phase)> {
        let coming = &self.0[self.0.partition_point(|entered| entered.0 <= from_s).saturating_sub(1)..];
        let ends_s = coming.iter().skip(1).map(|next| next.0).chain([to_s]);
        let spans = coming.iter().take_while(move |entered| entered.0 < to_s).zip(ends_s);
        spans.map(move |(&(start_s, phase), end_s)| (start_s.max(from_s), end_s.min(to_s), phase))
    }
}
