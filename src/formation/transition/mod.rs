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

/// The stops on the way to a formation, both ends included. There are more where an end must be spread out.
pub(super) fn route(
    from: &Formation,
    to: &Formation,
    limits: &Limits,
    progress: &Progress,
) -> Result<Vec<Formation>, FormationError> {
    let mut goal_of = match_up(from.positions(), to.positions(), progress)?;
    if untangle(from.positions(), to.positions(), &mut goal_of, limits, progress)? {
        return Ok(vec![from.clone(), to.reordered(&goal_of)]);
    }
    // Scaling either end changes nothing about which matching is best.
    let (wide_from, wide_to) = (spread(from, limits, progress)?, spread(to, limits, progress)?);
    let (starts, goals) = (wide_from.as_ref().unwrap_or(from), wide_to.as_ref().unwrap_or(to));
    if !untangle(starts.positions(), goals.positions(), &mut goal_of, limits, progress)? {
        return Err(limits.too_tight(spacing_m(to.positions(), limits, progress)?));
    }
    let ends = wide_to.iter().chain([to]).map(|formation| formation.reordered(&goal_of));
    Ok([from.clone()].into_iter().chain(wide_from).chain(ends).collect())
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

/// A tight formation, enlarged from the middle of its base: on the way, every distance grows and nothing sinks.
fn spread(formation: &Formation, limits: &Limits, progress: &Progress) -> Result<Option<Formation>, FormationError> {
    let spacing_m = spacing_m(formation.positions(), limits, progress)?;
    // A flight that was halted may rest right at the clearance, give or take rounding.
    limits.allow_spacing(spacing_m + 1e-3).map_err(|_| limits.too_tight(spacing_m))?;
    let scale = limits.direct_spacing_m() / spacing_m;
    let bounds = formation.bounds();
    let base = bounds.centre().with_z(bounds.min.z);
    Ok((scale > 1.0).then(|| formation.moved(|position| base + (position - base) * scale)))
}
