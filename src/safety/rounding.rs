//! How much of a path's unevenness may be the rounding of its file.

use std::f64::consts::SQRT_2;

use crate::show::{Basis, Path, Show};

/// Show files give times in whole milliseconds.
const TIME_STEP_S: f64 = 0.001;
/// What a degree to seven places comes to, as autopilots log it.
const LOGGED_STEP_M: f64 = 0.012;
/// The steps that writers round to, the coarsest first.
const STEPS_M: [f64; 2] = [0.01, 0.001];
/// Nothing is written more exactly, and a [`Path`] keeps no more.
const FINEST_STEP_M: f64 = 0.00015;

/// The step of one path's coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rounding {
    step_m: f64,
}

impl Rounding {
    pub fn of(show: &Show, path: &Path) -> Self {
        const PROBES: usize = 64;
        let is_kept = |&step_m: &f64| {
            let mut probes = path.hull().step_by(path.key_count() / PROBES + 1);
            probes.all(|point| (point - (point / step_m).round() * step_m).abs().max_element() < 4e-5)
        };
        let step_m = match show.basis {
            Basis::Log => LOGGED_STEP_M,
            Basis::Curves | Basis::Samples => STEPS_M.into_iter().find(is_kept).unwrap_or(FINEST_STEP_M),
        };
        Self { step_m: step_m + show.coordinate_step_m }
    }

    /// How wrong the way between two points may be, across or up, when it is flown at `speed`.
    #[inline]
    pub fn way_m(self, speed: f64) -> f64 {
        SQRT_2 * self.step_m + speed * TIME_STEP_S
    }
}
