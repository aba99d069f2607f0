//! How much of a path's unevenness may be the rounding of its file.

use std::f64::consts::SQRT_2;

use glam::DVec3;
use rayon::prelude::*;

use crate::show::{Basis, Path, Placement, Show};

/// Show files give times in whole milliseconds.
const TIME_STEP_S: f64 = 0.001;
/// What a degree to seven places comes to, as autopilots log it.
const LOGGED_STEP_M: f64 = 0.012;
/// The same for six places; heights to a decimetre are as coarse.
const COARSE_LOGGED_STEP_M: f64 = 0.112;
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
    /// `survey` is where a log's positions were measured.
    pub fn of(show: &Show, path: &Path, survey: Option<&Placement>) -> Self {
        let step_m = match show.basis {
            Basis::Log if survey.is_some_and(|survey| is_coarse(path, survey)) => COARSE_LOGGED_STEP_M,
            Basis::Log => LOGGED_STEP_M,
            Basis::Curves | Basis::Samples => written_step_m(path),
        };
        Self { step_m: step_m + show.coordinate_step_m }
    }

    /// The most that rounding adds to a displacement, horizontal or vertical, that is flown at `speed` m/s.
    #[inline]
    pub fn displacement_error_m(self, speed: f64) -> f64 {
        SQRT_2 * self.step_m + speed * TIME_STEP_S
    }
}

/// How much nearer than they are rounding may make two drones seem.
pub(super) fn distance_error_m(show: &Show) -> f64 {
    /// The round numbers of a shorter path were typed, not rounded.
    const MIN_SAMPLES: usize = 32;
    const MAX_M: f64 = 0.02;
    let sampled =
        show.tracks.par_iter().filter(|track| show.basis != Basis::Log && track.path.key_count() >= MIN_SAMPLES);
    let step_m = sampled.map(|track| written_step_m(&track.path)).reduce(|| 0.0, f64::max);
    (3f64.sqrt() * step_m.max(show.coordinate_step_m)).min(MAX_M)
}

/// The step to which the coordinates of a show's path were rounded.
pub(crate) fn written_step_m(path: &Path) -> f64 {
    let is_kept =
        |&step_m: &f64| probes(path).all(|point| point.to_array().iter().all(|&m| is_multiple(m, step_m, 4e-5)));
    STEPS_M.into_iter().find(is_kept).unwrap_or(FINEST_STEP_M)
}

/// Whether a log has degrees to six places, or heights to one. A few round values are no evidence of that.
fn is_coarse(path: &Path, survey: &Placement) -> bool {
    const LEAST_CHANGES: usize = 8;
    let place = |point| survey.site().geodetic_from_enu(survey.enu_from_show(point));
    let places: Vec<_> = probes(path).filter_map(place).collect();
    let degrees = places.iter().map(|place| [place.lat_deg, place.lon_deg]);
    let heights_m = places.iter().map(|place| [place.above_sea_m(); 2]);
    let moves_by = |values: Vec<[f64; 2]>, step: f64| {
        let changes = || values.windows(2).flat_map(|pair| [pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]]);
        changes().all(|change| is_multiple(change, step, 0.005 * step))
            && changes().filter(|change| change.abs() > 0.5 * step).count() >= LEAST_CHANGES
    };
    moves_by(degrees.collect(), 1e-6) || moves_by(heights_m.collect(), 0.1)
}

fn probes(path: &Path) -> impl Iterator<Item = DVec3> {
    const PROBES: usize = 64;
    path.hull().step_by(path.key_count() / PROBES + 1)
}

fn is_multiple(value: f64, step: f64, tolerance: f64) -> bool {
    (value - (value / step).round() * step).abs() < tolerance
}
