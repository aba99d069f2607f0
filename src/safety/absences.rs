//! The times at which a log does not say where a vehicle is.

use glam::DVec3;
use rayon::prelude::*;

use super::Subject;
use super::violation::Approach;
use super::wording::{GIVE_GROUND, worst};
use crate::show::{Basis, Doubt, Limits, Path, Show};

pub(super) const GIVE_POSITIONS: &str = "Use a log that has these positions, such as the vehicle's own.";

/// A shorter silence hides no more than the steps of an ordinary log do.
const MIN_SILENCE_S: f64 = 1.5;
/// A vehicle that is unseen for longer, at the start or end of a log, may be anywhere.
const MAX_LATE_S: f64 = 5.0;

/// A short time without a position, in which a vehicle is within `reach_m` of where its path puts it.
pub(super) struct Silence {
    pub id: usize,
    pub from_s: f64,
    pub to_s: f64,
    pub reach_m: f64,
}

/// Before a vehicle's first position, or after its last.
pub(super) struct Absence {
    pub from_s: f64,
    pub to_s: f64,
    /// That position.
    pub point: DVec3,
    /// Whether that is on the ground, where the vehicle is then taken to stand.
    pub is_parked: bool,
}

impl Subject<'_> {
    /// The absence before a path, and that after it.
    #[inline]
    pub(super) fn absences(&self, path: &Path) -> [Option<Absence>; 2] {
        let absence = |end: usize, from_s: f64, to_s: f64| {
            let point = if from_s < to_s { path.ends()?[end] } else { return None };
            let nav_m = self.limits.min_nav_altitude_m.value;
            let is_parked = self.ground_m.is_some_and(|ground_m| self.level.height_m(point) < ground_m + nav_m);
            Some(Absence { from_s, to_s, point, is_parked })
        };
        [
            path.absent_before.then(|| absence(0, self.timeline.start_s, path.start_s())).flatten(),
            path.absent_after.then(|| absence(1, path.end_s(), self.timeline.end_s)).flatten(),
        ]
    }
}

pub(super) fn doubts(subject: &Subject, approaches: &[Option<Approach>]) -> [Option<Doubt>; 3] {
    [gaps(subject), late_or_early(subject), silences(subject, approaches)]
}

fn gaps(subject: &Subject) -> Option<Doubt> {
    let longest = |path: &Path| path.gaps().map(|gap| (gap.1 - gap.0, gap)).max_by(|a, b| a.0.total_cmp(&b.0));
    let describe = |gap_s: f64, (from_s, to_s): (f64, f64)| {
        format!("has a gap of {gap_s:.1} s in its positions, from {from_s:.2} to {to_s:.2} s")
    };
    Some(Doubt::new(worst(subject, longest, describe)?, GIVE_POSITIONS))
}

fn late_or_early(subject: &Subject) -> Option<Doubt> {
    let longest = |path: &Path| {
        let in_air = subject.absences(path).into_iter().flatten().filter(|absence| !absence.is_parked);
        in_air.map(|absence| (absence.to_s - absence.from_s, absence)).find(|found| found.0 > MAX_LATE_S)
    };
    let describe = |_, Absence { from_s, to_s, .. }| {
        format!("has no position from {from_s:.2} to {to_s:.2} s, and is not known to be on the ground then")
    };
    let remedy = if subject.ground_m.is_some() { GIVE_POSITIONS } else { GIVE_GROUND };
    Some(Doubt::new(worst(subject, longest, describe)?, remedy))
}

/// Silences that are too short to be gaps, but in which a vehicle could have reached another.
fn silences(subject: &Subject, approaches: &[Option<Approach>]) -> Option<Doubt> {
    /// With more comparisons to make, the closest pair of the whole fleet stands for each vehicle's own.
    const MAX_WORK: usize = 20_000_000;
    let Subject { show, limits, timeline, .. } = subject;
    if show.basis != Basis::Log {
        return None;
    }
    let is_too_close = |m: f64, silence: &Silence| m - silence.reach_m < limits.min_distance_m.value;
    let may_matter = |silence: &Silence| {
        // An absent vehicle is in no pair, but it was just before or after.
        let bins = timeline.bins_between(silence.from_s - timeline.bin_s(), silence.to_s + timeline.bin_s());
        approaches[bins].iter().flatten().any(|closest| is_too_close(closest.m, silence))
    };
    let ids = (0..show.tracks.len()).into_par_iter();
    let silences: Vec<_> = ids.flat_map_iter(|id| silences_of(subject, id)).filter(may_matter).collect();
    let matters = |silence: &&Silence| {
        let own = &show.tracks[silence.id].path;
        [0.0, 0.25, 0.5, 0.75, 1.0].into_iter().any(|share| {
            let time_s = silence.from_s + share * (silence.to_s - silence.from_s);
            let point = own.position_at(time_s.clamp(own.start_s(), own.end_s()));
            let others = show.tracks.iter().enumerate().filter(|(id, _)| *id != silence.id);
            let mut distances = others.filter_map(|(_, other)| Some(other.path.position_at(time_s)?.distance(point?)));
            distances.any(|m| is_too_close(m, silence))
        })
    };
    let is_too_much = silences.len() * show.tracks.len() > MAX_WORK;
    let silence = silences.par_iter().find_first(|silence| is_too_much || matters(silence))?;
    Some(silence.doubt(show, "another vehicle"))
}

fn silences_of(subject: &Subject, id: usize) -> impl Iterator<Item = Silence> {
    let (path, limits) = (&subject.show.tracks[id].path, subject.limits.map(|limit| limit.value));
    let in_air = subject.absences(path).into_iter().flatten().filter(|absence| !absence.is_parked);
    let ends = in_air.filter_map(move |Absence { from_s, to_s, .. }| {
        let silence = Silence { id, from_s, to_s, reach_m: limits.max_speed_xy * (to_s - from_s) };
        (MIN_SILENCE_S..=MAX_LATE_S).contains(&(to_s - from_s)).then_some(silence)
    });
    ends.chain(steps_over(MIN_SILENCE_S, id, path, &limits))
}

/// The silences of a vehicle that usually reports much more often.
pub(super) fn dropouts(id: usize, path: &Path, limits: &Limits) -> Vec<Silence> {
    const MIN_USUAL_STEPS: f64 = 4.0;
    let usual_s = (path.end_s() - path.start_s()) / path.key_count() as f64;
    steps_over(MIN_SILENCE_S.max(MIN_USUAL_STEPS * usual_s), id, path, limits)
}

fn steps_over(least_s: f64, id: usize, path: &Path, limits: &Limits) -> Vec<Silence> {
    let mut silences = Vec::new();
    path.for_each_piece(path.start_s(), path.end_s(), &mut 0, |piece| {
        let step_s = piece.duration_s();
        if piece.points.len() == 2 && step_s > least_s {
            // So far can it swerve from the straight line and be back in time.
            let reach_m = (limits.max_acceleration_xy * step_s / 8.0).min(limits.max_speed_xy / 2.0) * step_s;
            silences.push(Silence { id, from_s: piece.start_s, to_s: piece.end_s, reach_m });
        }
    });
    silences
}

impl Silence {
    /// The doubt that it leaves beside something that is within its reach.
    pub fn doubt(&self, show: &Show, neighbour: &str) -> Doubt {
        let (name, gap_s, from_s) = (show.name_of(self.id), self.to_s - self.from_s, self.from_s);
        let cause = format!(
            "{name} has a gap of {gap_s:.1} s in its positions from {from_s:.2} s, within reach of {neighbour}."
        );
        Doubt::new(cause, GIVE_POSITIONS)
    }
}
