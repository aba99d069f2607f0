//! Where the drones of a flight are.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::cruise::{Cruise, Swells};
use super::pace::Pace;
use crate::camera::Bounds;
use crate::motion::{MAX_TRAVEL_M, part_at, span_between};
use crate::show::KeySource;

/// A stretch of a flight. The drones rest at its end until the next one starts.
#[derive(Clone, Debug)]
pub(super) struct Leg {
    pub start_s: f64,
    pub pace: Pace,
    pub route: Route,
    /// No drone leaves it.
    pub bounds: Bounds,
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

    /// A span around `time_s` in which a short cubic follows every drone.
    pub fn smooth_span_at(&self, time_s: f64) -> Range<f64> {
        let knots_s = self.pace.knots_s().map(|after_s| self.start_s + after_s);
        let longest_s = match &self.route {
            _ if !(knots_s[0]..knots_s[5]).contains(&time_s) => f64::INFINITY,
            Route::Straight(_) => MAX_TRAVEL_M / self.pace.top_speed(),
            Route::Cruise(cruise) if (knots_s[2]..knots_s[3]).contains(&time_s) => cruise.longest_cubic_s(),
            // Swells bend more while their clock speeds up or slows down.
            Route::Cruise(cruise) => cruise.longest_cubic_s() / 4.0,
        };
        part_at(span_between(knots_s, time_s), longest_s, time_s)
    }

    pub fn at(&self, time_s: f64) -> Positions {
        let (share, acceleration) = self.pace.at(time_s - self.start_s);
        match &self.route {
            Route::Straight(ends) => Positions::Straight { ends: ends.clone(), share: share.max(0.0), acceleration },
            Route::Cruise(cruise) => Positions::Cruise(cruise.swells_at(share)),
        }
    }
}

/// A leg at one moment, with all that the drones have in common worked out.
pub(super) enum Positions {
    Straight { ends: [Arc<Vec<DVec3>>; 2], share: f64, acceleration: f64 },
    Cruise(Swells),
}

impl Positions {
    #[inline]
    pub fn of(&self, drone: usize) -> DVec3 {
        match self {
            Self::Straight { ends: [from, to], share, .. } => between(from[drone], to[drone], *share),
            Self::Cruise(swells) => swells.position(drone),
        }
    }

    /// What the drone leans into, unless it flies level.
    #[inline]
    pub fn acceleration_xy(&self, drone: usize) -> Option<DVec2> {
        let Self::Straight { ends: [from, to], acceleration, .. } = self else { return None };
        (*acceleration != 0.0).then(|| (to[drone] - from[drone]).truncate() * acceleration)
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
        for Leg { start_s, pace, route, .. } in legs {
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
