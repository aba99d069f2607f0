//! The geofence that a show file holds.

use geo::{LineString, Polygon};
use glam::DVec3;

use super::broken_under_m;
use super::envelope::{Envelope, Obstacle};
use super::outline::Outline;
use crate::job::{Cancelled, Progress, Setting};
use crate::safety::ZoneRole;
use crate::show::{Doubt, Show};

/// One area, from the ground upwards.
struct Column {
    outline: Outline,
    is_inclusion: bool,
}

/// The format does not state the frame of its points. They are read as its other points are, so that leaving the
/// fence is a doubt and not a violation.
pub(in crate::safety) fn doubts(show: &Show, margin_m: f64, progress: &Progress) -> Result<Vec<Doubt>, Cancelled> {
    if show.own_fence.is_empty() {
        return Ok(Vec::new());
    }
    let (envelope, broken_m) = (Envelope::of(show, progress)?, broken_under_m(margin_m));
    let doubt = |role: ZoneRole| {
        let is_inclusion = role == ZoneRole::Fence;
        let crossing = show.own_fence.iter().filter(|area| area.is_inclusion == is_inclusion).find_map(|area| {
            let ring: LineString = area.corners.iter().map(|corner| corner.to_array()).collect();
            let column = Column { outline: Outline::of(&[Polygon::new(ring, Vec::new())], role), is_inclusion };
            envelope.tightest(show, &column, broken_m, broken_m)
        })?;
        let (name, t) = (show.name_of(crossing.id), crossing.t);
        let cause =
            |does| format!("{name} {does} the file's own geofence at {t:.2} s, read as metres in the show's axes.");
        // Another fence can stand in for this one, but not for the areas that it excludes.
        Some(if is_inclusion {
            Doubt::new(cause("leaves"), "Give the true fence as a file of zones.").until_given(&Setting::Fence)
        } else {
            Doubt::new(cause("enters an area excluded by"), "Keep the show out of it, or take it out of the file.")
        })
    };
    Ok([ZoneRole::Fence, ZoneRole::KeepOut].into_iter().filter_map(doubt).collect())
}

impl Obstacle for Column {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        let [least_m, most_m] = self.outline.distances_m(points);
        if self.is_inclusion { -most_m } else { least_m }
    }
}
