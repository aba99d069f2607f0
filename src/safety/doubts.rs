//! What the flights alone leave open, so that the check cannot tell.

use rayon::prelude::*;

use super::polynomial::Polynomial;
use super::separation::Approach;
use super::summary::counted;
use super::violation::{Breach, Culprits};
use super::{LimitSource, Subject};
use crate::show::{Attitude, Basis, Doubt, Path};

/// The remedies of the doubts that a check of the surroundings settles.
pub(super) const GIVE_TERRAIN: &str = "Give the site's terrain, or raise the flight.";
pub(super) const GIVE_FENCE: &str = "Give the true fence as a file of zones.";
pub(super) const GIVE_GROUND: &str =
    "Give the ground's height after the site's latitude and longitude, or give terrain.";
const GIVE_POSITIONS: &str = "Use a log that has these positions, such as the vehicle's own.";

/// A vehicle may join a log this much later than the first, or leave it this much before the last.
const MAX_LATE_S: f64 = 5.0;

/// What the measurements found that is neither a violation nor safe.
pub(super) struct Unclear<'a> {
    /// Pairs that are too close unless they are on the ground, the closest first.
    pub low_pairs: &'a [(Culprits, Breach)],
    pub corners: &'a [(usize, f64)],
    pub approaches: &'a [Option<Approach>],
}

pub(super) fn find(subject: &Subject, unclear: &Unclear) -> Vec<Doubt> {
    let Subject { show, limits, ground_m, .. } = subject;
    let low_pairs = unclear.low_pairs.first().map(|((_, pair), Breach { badness, t, .. })| {
        let [a, b] = pair.map(|id| show.name_of(id as usize));
        let cause = format!("{a} and {b} are {:.3} m apart at {t:.2} s, and may be hovering there", -badness);
        Doubt::new(sentence(cause, unclear.low_pairs.len(), "pair"), GIVE_GROUND)
    });
    let corners = unclear.corners.first().map(|&(id, t)| {
        let cause = format!(
            "{} turns too sharply at {t:.2} s, unless it eases off between rows that are too far apart to show it",
            show.name_of(id)
        );
        Doubt::new(sentence(cause, unclear.corners.len(), "drone"), "Export the show with at least one row a second.")
    });
    let altitude = (ground_m.is_none() && limits.max_altitude_m.source == LimitSource::Option)
        .then(|| Doubt::new("The log does not say where the ground is, so its altitude is unknown.", GIVE_GROUND));
    let has_unread_turns = || show.tracks.iter().any(|track| !matches!(track.attitude, Attitude::Yaw(_)));
    let yaw = (show.basis == Basis::Log && limits.max_yaw_rate.source == LimitSource::Option && has_unread_turns())
        .then(|| Doubt::new("The yaw rate of a log is not measured.", "Set no limit on the yaw rate."));
    let absences = [gaps(subject), silences(subject, unclear.approaches), late_or_early(subject)];
    let found = absences.into_iter().chain([under_ground(subject), low_pairs, corners, altitude, yaw]);
    show.doubts.iter().cloned().chain(found.flatten()).collect()
}

/// The worst case, and how many there are.
fn sentence(worst: String, count: usize, noun: &str) -> String {
    if count > 1 { format!("{worst} ({} in all).", counted(count, noun)) } else { format!("{worst}.") }
}

/// Describes the drone for which `measure` gives the greatest size, and counts all for which it gives any.
fn worst<T: Send>(
    subject: &Subject,
    measure: impl Fn(&Path) -> Option<(f64, T)> + Sync,
    describe: impl FnOnce(f64, T) -> String,
) -> Option<String> {
    let tracks = subject.show.tracks.par_iter().enumerate();
    let found: Vec<_> = tracks.filter_map(|(id, track)| Some((id, measure(&track.path)?))).collect();
    let count = found.len();
    let (id, (size, detail)) = found.into_iter().min_by(|a, b| b.1.0.total_cmp(&a.1.0))?;
    Some(sentence(format!("{} {}", subject.show.name_of(id), describe(size, detail)), count, "drone"))
}

fn gaps(subject: &Subject) -> Option<Doubt> {
    let longest = |path: &Path| path.gaps().map(|gap| (gap.1 - gap.0, gap)).max_by(|a, b| a.0.total_cmp(&b.0));
    let describe = |gap_s: f64, (from_s, to_s): (f64, f64)| {
        format!("has a gap of {gap_s:.1} s in its positions, from {from_s:.2} to {to_s:.2} s")
    };
    Some(Doubt::new(worst(subject, longest, describe)?, GIVE_POSITIONS))
}

/// Steps that are too short to be gaps, but long enough to hide a swerve towards another vehicle.
fn silences(subject: &Subject, approaches: &[Option<Approach>]) -> Option<Doubt> {
    const MIN_S: f64 = 1.5;
    const MIN_USUAL_STEPS: f64 = 4.0;
    let Subject { show, limits, timeline, .. } = subject;
    let longest = |path: &Path| {
        let least_s = MIN_S.max(MIN_USUAL_STEPS * (path.end_s() - path.start_s()) / path.key_count() as f64);
        let mut longest = None;
        path.for_each_piece(path.start_s(), path.end_s(), &mut 0, |piece| {
            let silent_s = piece.duration_s();
            if piece.points.len() == 2 && silent_s > longest.map_or(least_s, |(longest_s, _)| longest_s) {
                let swerve_m = limits.max_acceleration_xy.value * silent_s * silent_s / 8.0;
                let mut closest = approaches[timeline.bins_between(piece.start_s, piece.end_s)].iter().flatten();
                if closest.any(|closest| closest.m - swerve_m < limits.min_distance_m.value) {
                    longest = Some((silent_s, piece.start_s));
                }
            }
        });
        longest
    };
    let describe = |silent_s: f64, from_s: f64| {
        format!("has a gap of {silent_s:.1} s in its positions from {from_s:.2} s, while vehicles are close")
    };
    let cause = (show.basis == Basis::Log).then(|| worst(subject, longest, describe))??;
    Some(Doubt::new(cause, GIVE_POSITIONS))
}

/// Vehicles that are not known to be on the ground while the others' log runs without them.
fn late_or_early(subject: &Subject) -> Option<Doubt> {
    let Subject { level, limits, timeline, ground_m, .. } = subject;
    let has_landed =
        |point| ground_m.is_some_and(|ground_m| level.height_m(point) < ground_m + limits.min_nav_altitude_m.value);
    let absence = |path: &Path| {
        let [first, last] = path.ends()?;
        let before = (path.absent_before, first, path.start_s() - timeline.start_s, ("before", path.start_s()));
        let after = (path.absent_after, last, timeline.end_s - path.end_s(), ("after", path.end_s()));
        [before, after].into_iter().find_map(|(is_absent, point, absent_s, when)| {
            (is_absent && absent_s > MAX_LATE_S && !has_landed(point)).then_some((absent_s, when))
        })
    };
    let describe = |_, (side, time_s): (&str, f64)| {
        format!("has no position {side} {time_s:.2} s, and is not known to be on the ground then")
    };
    Some(Doubt::new(worst(subject, absence, describe)?, if ground_m.is_some() { GIVE_POSITIONS } else { GIVE_GROUND }))
}

/// Without terrain, flying under the level of the launch field may be flying into the ground, or off a roof.
fn under_ground(subject: &Subject) -> Option<Doubt> {
    /// Pads may lie this much under the origin, on a field that slopes.
    const MAX_SLOPE_M: f64 = 2.5;
    let Subject { show, level, .. } = subject;
    let ground_m = subject.ground_m?;
    let starts_m = show.tracks.iter().filter_map(|track| Some(level.height_m(track.path.ends()?[0])));
    let field_m = starts_m.fold(ground_m, f64::min).max(ground_m - MAX_SLOPE_M);
    let floor_m = field_m - super::vertical::height_tolerance_m(show.basis);
    let deepest = |path: &Path| {
        let mut deepest: Option<(f64, f64)> = None;
        if path.hull().any(|point| level.height_m(point) < floor_m) {
            path.for_each_piece(path.start_s(), path.end_s(), &mut 0, |piece| {
                let height = Polynomial::new(piece.points.iter().map(|&point| level.height_m(point)));
                if let Some((m, share)) = height.least_under(deepest.map_or(floor_m, |deepest| deepest.0)) {
                    deepest = Some((m, piece.time_at(share)));
                }
            });
        }
        deepest.map(|(m, t)| (ground_m - m, t))
    };
    let describe = |depth_m: f64, t: f64| {
        format!("is {depth_m:.2} m under the level of the site at {t:.2} s, which may be underground")
    };
    Some(Doubt::new(worst(subject, deepest, describe)?, GIVE_TERRAIN))
}
