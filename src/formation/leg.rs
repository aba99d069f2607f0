//! Where the drones of a flight are.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::cruise::{Cruise, Swells};
use super::pace::Pace;
use crate::show::KeySource;

/// A stretch of a flight. The drones rest at its end until the next one starts.
#[derive(Clone, Debug)]
pub(super) struct Leg {
    pub start_s: f64,
    pub pace: Pace,
    pub route: Route,
}

/// Where each drone goes as a leg's share grows.
#[derive(Clone, Debug)]
pub(super) enum Route {
    /// From one position to another, as the share goes from 0 to 1.
    Straight([Arc<Vec<DVec3>>; 2]),
    /// For ever, with the share as its clock.
    Cruise(Arc<Cruise>),
}

impl Leg {
    pub fn end_s(&self) -> f64 {
        self.start_s + self.pace.duration_s()
    }

    pub fn at(&self, time_s: f64) -> Positions<'_> {
        let (share, acceleration) = self.pace.at(time_s - self.start_s);
        match &self.route {
            Route::Straight([from, to]) => Positions::Straight { from, to, share: share.max(0.0), acceleration },
            Route::Cruise(cruise) => Positions::Cruise(cruise.swells_at(share)),
        }
    }
}

/// A leg at one moment, with all that the drones have in common worked out.
pub(super) enum Positions<'a> {
    Straight { from: &'a [DVec3], to: &'a [DVec3], share: f64, acceleration: f64 },
    Cruise(Swells<'a>),
}

impl Positions<'_> {
    #[inline]
    pub fn of(&self, drone: usize) -> DVec3 {
        match *self {
            Self::Straight { from, to, share, .. } => between(from[drone], to[drone], share),
            Self::Cruise(ref swells) => swells.position(drone),
        }
    }

    /// What the drone leans into, unless it flies level.
    #[inline]
    pub fn acceleration_xy(&self, drone: usize) -> Option<DVec2> {
        let Self::Straight { from, to, acceleration, .. } = *self else { return None };
        (acceleration != 0.0).then(|| (to[drone] - from[drone]).truncate() * acceleration)
    }
}

/// Exact at both ends, and along any axis on which they are level.
#[inline]
fn between(from: DVec3, to: DVec3, share: f64) -> DVec3 {
    if share < 1.0 { from + (to - from) * share } else { to }
}

/// The straight legs as the keys of Bézier curves. One table serves every drone.
#[derive(Debug)]
pub(super) struct Curves(Vec<CurveKey>);

#[derive(Debug)]
struct CurveKey {
    time_s: f64,
    share: f64,
    ends: [Arc<Vec<DVec3>>; 2],
}

impl Curves {
    pub fn of(legs: &[Leg]) -> Self {
        let mut keys: Vec<CurveKey> = Vec::new();
        for Leg { start_s, pace, route } in legs {
            let Route::Straight(ends) = route else { continue };
            // A leg that follows without a rest starts on the last one's end.
            let start = keys.last().is_none_or(|last| last.time_s < *start_s).then_some((0.0, 0.0));
            let key = |(after_s, share)| CurveKey { time_s: start_s + after_s, share, ends: ends.clone() };
            keys.extend(start.into_iter().chain(pace.keys()).map(key));
        }
        Self(keys)
    }
}

impl KeySource for Curves {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn time_s(&self, _drone: usize, key: usize) -> f64 {
        self.0[key].time_s
    }

    fn point(&self, drone: usize, key: usize) -> DVec3 {
        let CurveKey { share, ends: [from, to], .. } = &self.0[key];
        between(from[drone], to[drone], *share)
    }
}
