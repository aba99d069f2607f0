//! Changes of velocity along a path, which is how corners and sampled curves count as acceleration.
//!
//! The path is cut into strides, each with its mean velocity. The acceleration between two strides is the change of
//! velocity over the time between their middles, or over [`REACTION_S`] if that is longer. A smooth path thus never
//! reads above its true acceleration, however it is sampled, and a corner reads as if it were flown in that time.

use glam::DVec3;

use super::rounding::Rounding;
use crate::show::{Basis, Piece, Points};

/// The time that a drone is given for a sudden change of velocity. At 4 m/s² it then strays 12 cm from a corner.
pub(super) const REACTION_S: f64 = 0.5;
/// The mean velocity of a shorter stride would be mostly rounding.
const MIN_STRIDE_S: f64 = 0.199;

pub(super) struct VelocityChange {
    pub at_s: f64,
    /// The time that it may take.
    pub over_s: f64,
    pub velocity: DVec3,
    /// How much of its size may be rounding.
    pub noise: f64,
}

#[derive(Clone, Copy)]
struct Velocity {
    time_s: f64,
    value: DVec3,
    noise: f64,
}

/// Follows one path.
#[derive(Clone, Copy, Default)]
pub(super) struct Corners {
    basis: Basis,
    rounding: Rounding,
    /// When the last piece ended. A piece that starts at another time comes after a gap.
    end_s: f64,
    /// The time and point at which the present stride began.
    start: Option<(f64, DVec3)>,
    /// The last strides, newest first; enough to span [`REACTION_S`].
    strides: [Option<Velocity>; 3],
    /// Of the recent velocities within strides, the one that is farthest from their mean.
    outlier: Option<Velocity>,
}

impl Corners {
    pub fn new(basis: Basis, rounding: Rounding) -> Self {
        Self { basis, rounding, ..Self::default() }
    }

    /// Takes in the next piece, and visits the changes that end in it.
    #[inline]
    pub fn advance(&mut self, piece: &Piece, mut visit: impl FnMut(VelocityChange)) {
        if piece.start_s != std::mem::replace(&mut self.end_s, piece.end_s) {
            (self.start, self.strides, self.outlier) = Default::default();
        }
        self.start.get_or_insert((piece.start_s, piece.first()));
        let (duration_s, is_line) = (piece.duration_s(), piece.points.len() == 2);
        // A line between two samples says nothing of the velocity at its ends, unless it is a rest.
        if duration_s > REACTION_S && (self.basis == Basis::Curves || !is_line || piece.first() == piece.last()) {
            let end_s = REACTION_S.min(0.5 * duration_s);
            for time_s in [piece.start_s + end_s, piece.end_s - end_s] {
                self.reach(time_s, piece.position(time_s), &mut visit);
            }
        } else if duration_s > 0.0 && (duration_s < MIN_STRIDE_S || !is_line) {
            self.compare_within(piece, &mut visit);
        }
        self.reach(piece.end_s, piece.last(), &mut visit);
    }

    /// Ends the present stride, if it is long enough.
    #[inline]
    fn reach(&mut self, time_s: f64, point: DVec3, visit: &mut impl FnMut(VelocityChange)) {
        let Some((start_s, start)) = self.start.filter(|start| time_s - start.0 >= MIN_STRIDE_S) else { return };
        let per_s = (time_s - start_s).recip();
        let value = (point - start) * per_s;
        let noise = self.rounding.displacement_error_m(value.length()) * per_s;
        let now = Velocity { time_s: start_s.midpoint(time_s), value, noise };
        for before in self.strides.iter().flatten() {
            visit(before.change_to(now, start_s));
            if now.time_s - before.time_s >= REACTION_S {
                break;
            }
        }
        (self.start, self.strides) = (Some((time_s, point)), [Some(now), self.strides[0], self.strides[1]]);
    }

    /// Compares a short piece's own velocity with the last stride's and the outlier: a stride averages a shake out.
    #[inline]
    fn compare_within(&mut self, piece: &Piece, visit: &mut impl FnMut(VelocityChange)) {
        let mut room: Points = [DVec3::ZERO; _];
        let (velocity, degree) = (piece.derivative(&mut room), (piece.points.len() - 1) as f64);
        let shares: &[f64] = if degree > 1.0 { &[0.0, 0.5, 1.0] } else { &[0.5] };
        for time_s in shares.iter().map(|&share| piece.time_at(share)) {
            let value = velocity.position(time_s);
            let noise = degree * self.rounding.displacement_error_m(value.length()) / piece.duration_s();
            let now = Velocity { time_s, value, noise };
            for before in [self.strides[0], self.outlier].into_iter().flatten() {
                // So short a piece is so noisy that only what is sure of the change counts.
                let change = before.change_to(now, piece.start_s);
                let velocity = change.velocity.move_towards(DVec3::ZERO, change.noise);
                visit(VelocityChange { velocity, noise: 0.0, ..change });
            }
            let off = |other: Velocity| self.strides[0].map_or(0.0, |mean| mean.value.distance_squared(other.value));
            if self.outlier.is_none_or(|old| time_s - old.time_s >= REACTION_S || off(now) >= off(old)) {
                self.outlier = Some(now);
            }
        }
    }
}

impl Velocity {
    #[inline]
    fn change_to(self, later: Self, at_s: f64) -> VelocityChange {
        let over_s = (later.time_s - self.time_s).max(REACTION_S);
        VelocityChange { at_s, over_s, velocity: later.value - self.value, noise: self.noise + later.noise }
    }
}
