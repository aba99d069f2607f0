//! What would become of somebody's `.skyc` if it were uploaded as it is.

use glam::DVec3;
use rayon::prelude::*;

use super::extras::{Drift, DroneExtras};
use super::packing;
use crate::formats::FormatError;
use crate::show::{Path, Show, Track};

/// A drone that is no more early or late than this is on time.
const MAX_DRIFT_S: f64 = 0.010;

/// How a trajectory with these times and counts of controls would be flown, unless that is as it is written.
pub(super) fn drift(heads: &[(f64, usize)], takeoff_s: f64, path: &Path) -> Result<Option<Drift>, FormatError> {
    packing::check_trajectory(path)?;
    let wait_ms = if takeoff_s > 0.0 { packing::duration_ms(path.start_s().max(0.0)) } else { 0 };
    if heads.len() == 1 && wait_ms == 0 {
        return Ok(path.hull().any(|point| point != DVec3::ZERO).then_some(Drift::ToOrigin));
    }
    let (mut now_ms, mut times_s) = (wait_ms, Vec::with_capacity(heads.len()));
    times_s.push(now_ms as f64 / 1000.0);
    for pair in heads.windows(2) {
        let (duration_ms, controls) = (packing::duration_ms(pair[1].0 - pair[0].0), pair[1].1);
        if duration_ms == 0 {
            return Err(FormatError::invalid("two of its points are less than a millisecond apart"));
        } else if (3..6).contains(&controls) {
            return Err(FormatError::invalid(format_args!("drones take no curve of degree {}", controls + 1)));
        }
        now_ms += duration_ms;
        times_s.push(now_ms as f64 / 1000.0);
    }
    let drifts = heads.iter().zip(&times_s).any(|(head, time_s)| (head.0 + takeoff_s - time_s).abs() > MAX_DRIFT_S);
    Ok(drifts.then(|| Drift::Times(times_s.into())))
}

/// For a show from a `.skyc`: the show with the timing that drones would fly if that file were uploaded as it is.
/// `None` if every drone would be within 10 ms of its time, or the show is from elsewhere.
///
/// An upload drops the time of a trajectory's first point, rounds each duration by itself, and sends a drone with
/// only one point to the origin. An export of the show has none of these faults.
pub fn as_uploaded(show: &Show) -> Option<Show> {
    show.tracks.iter().find_map(drift_of)?;
    let mut uploaded = show.clone();
    uploaded.tracks.par_iter_mut().for_each(|track| {
        if let Some(drift) = drift_of(track) {
            track.path = drift.applied_to(&track.path);
        }
    });
    Some(uploaded)
}

fn drift_of(track: &Track) -> Option<&Drift> {
    let extras = track.extras.get::<DroneExtras>()?;
    let drift = extras.drift.as_ref()?;
    extras.is_for(&track.path).then_some(drift)
}

impl Drift {
    fn applied_to(&self, path: &Path) -> Path {
        let mut flown = Path::default();
        match self {
            Self::ToOrigin => _ = flown.line_to(0.0, DVec3::ZERO),
            Self::Times(times_s) => {
                flown.line_to(times_s[0], path.hull().next().unwrap_or_default());
                for (segment, &end_s) in path.segments().zip(&times_s[1..]) {
                    if let [_, controls @ .., last] = segment.points() {
                        flown.curve_to(end_s, controls, *last);
                    }
                }
            }
        }
        flown
    }
}
