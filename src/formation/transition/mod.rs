//! Collision-free flights from one formation to another. docs/transitions.md has the mathematics.

mod exact;
mod matching;
mod traffic;

use glam::DVec3;

use super::{Formation, FormationError, Limits};
use crate::job::Progress;
use traffic::Traffic;

/// Points must be this near the origin.
const MAX_COORDINATE_M: f64 = 1e7;

/// Gives each drone the index of its goal, with close to the least total squared distance.
///
/// It is verified that straight flights at a shared pace keep [`Limits::min_distance_m`] at every instant.
/// That is always possible when starts, and goals, are √2 times that distance apart.
pub fn assign(
    starts: &[DVec3],
    goals: &[DVec3],
    limits: &Limits,
    progress: &Progress,
) -> Result<Vec<usize>, FormationError> {
    limits.validate()?;
    let mut goal_of = match_up(starts, goals, progress)?;
    if untangle(starts, goals, &mut goal_of, limits, progress)? {
        return Ok(goal_of);
    }
    Err(limits.too_tight(spacing_m(starts, limits, progress)?.min(spacing_m(goals, limits, progress)?)))
}

/// A verified way from the places of one formation to those of another, whichever drones stand on them.
#[derive(Debug)]
pub(super) struct Transition {
    goal_of: Vec<usize>,
    /// By how much each end is spread out on the way, if it is too tight to fly from or to directly.
    scales: [Option<f64>; 2],
}

impl Transition {
    pub fn between(
        from: &Formation,
        to: &Formation,
        limits: &Limits,
        progress: &Progress,
    ) -> Result<Self, FormationError> {
        let mut goal_of = match_up(from.positions(), to.positions(), progress)?;
        if untangle(from.positions(), to.positions(), &mut goal_of, limits, progress)? {
            return Ok(Self { goal_of, scales: [None; 2] });
        }
        // Scaling either end changes nothing about which matching is best.
        let scales = [spread_scale(from, limits, progress)?, spread_scale(to, limits, progress)?];
        let [starts, goals] =
            [(from, scales[0]), (to, scales[1])].map(|(end, scale)| scale.map_or(end.clone(), |it| spread(end, it)));
        if !untangle(starts.positions(), goals.positions(), &mut goal_of, limits, progress)? {
            return Err(limits.too_tight(spacing_m(to.positions(), limits, progress)?));
        }
        Ok(Self { goal_of, scales })
    }

    /// The stops on the way, by drone, both ends included. `start` is where the drones stand, and `place_of` gives
    /// each one's place in that formation; afterwards it gives their places in `to`.
    pub fn stops(&self, start: &Formation, to: &Formation, place_of: &mut [usize]) -> Vec<Formation> {
        place_of.iter_mut().for_each(|place| *place = self.goal_of[*place]);
        let end = to.reordered(place_of);
        let wide = [start, &end].into_iter().zip(self.scales).filter_map(|(end, scale)| Some(spread(end, scale?)));
        [start.clone()].into_iter().chain(wide).chain([end.clone()]).collect()
    }
}

/// The least distance between two points, or [`Limits::direct_spacing_m`] if that is less.
pub(super) fn spacing_m(points: &[DVec3], limits: &Limits, progress: &Progress) -> Result<f64, FormationError> {
    let enough_m = limits.direct_spacing_m();
    let close = Traffic::new(points, points, 0..points.len()).conflicts(enough_m, progress)?;
    Ok(close.iter().map(|conflict| conflict.distance_m).fold(enough_m, f64::min))
}

pub(super) fn check_coordinates(points: &[DVec3]) -> Result<(), FormationError> {
    let check = |value| FormationError::unless_within("a coordinate", value, -MAX_COORDINATE_M..=MAX_COORDINATE_M);
    points.iter().flat_map(DVec3::to_array).try_for_each(check)
}

fn match_up(starts: &[DVec3], goals: &[DVec3], progress: &Progress) -> Result<Vec<usize>, FormationError> {
    if starts.len() != goals.len() {
        return Err(FormationError::WrongCount { points: goals.len(), drones: starts.len() });
    }
    check_coordinates(starts)?;
    check_coordinates(goals)?;
    Ok(matching::near_optimal(starts, goals, progress)?)
}

/// Swaps goals until a full check finds no two drones too close. False if swaps cannot achieve that.
fn untangle(
    starts: &[DVec3],
    goals: &[DVec3],
    goal_of: &mut [usize],
    limits: &Limits,
    progress: &Progress,
) -> Result<bool, FormationError> {
    let clearance_m = limits.with_margin().min_distance_m;
    loop {
        let mut traffic = Traffic::new(starts, goals, goal_of.iter().copied());
        let conflicts = traffic.conflicts(clearance_m, progress)?;
        if conflicts.is_empty() {
            return Ok(true);
        }
        if !traffic.resolve(&conflicts, clearance_m, goal_of, progress)? {
            return Ok(false);
        }
    }
}

/// By how much a formation must be spread out before any transition fits, if at all.
fn spread_scale(formation: &Formation, limits: &Limits, progress: &Progress) -> Result<Option<f64>, FormationError> {
    let spacing_m = spacing_m(formation.positions(), limits, progress)?;
    // A flight that was halted may rest right at the clearance, give or take rounding.
    limits.allow_spacing(spacing_m + 1e-3).map_err(|_| limits.too_tight(spacing_m))?;
    Ok(Some(limits.direct_spacing_m() / spacing_m).filter(|&scale| scale > 1.0))
}

/// A formation enlarged from the middle of its base: on the way, every distance grows and nothing sinks.
fn spread(formation: &Formation, scale: f64) -> Formation {
    let bounds = formation.bounds();
    let base = bounds.centre().with_z(bounds.min.z);
    formation.moved(|position| base + (position - base) * scale)
}
