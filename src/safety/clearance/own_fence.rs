//! The geofence that a show file holds.

use geo::{LineString, Polygon};
use glam::DVec3;

use super::broken_under_m;
use super::envelope::{Envelope, Obstacle};
use super::outline::Outline;
use crate::job::{Cancelled, Progress};
use crate::safety::doubts::GIVE_FENCE;
use crate::show::{Doubt, OwnArea, Show};

/// One area, from the ground upwards.
struct Column {
    outline: Outline,
    is_inclusion: bool,
}

/// The format does not state the frame of its points. They are read as its other points are, so that leaving the
/// fence is a doubt and not a violation.
pub(in crate::safety) fn doubt(show: &Show, margin_m: f64, progress: &Progress) -> Result<Option<Doubt>, Cancelled> {
    if show.own_fence.is_empty() {
        return Ok(None);
    }
    let (envelope, broken_m) = (Envelope::of(show, progress)?, broken_under_m(margin_m));
    let crossing = show.own_fence.iter().find_map(|&OwnArea { ref corners, is_inclusion }| {
        let ring: LineString = corners.iter().map(|corner| corner.to_array()).collect();
        let column = Column { outline: Outline::of(&[Polygon::new(ring, Vec::new())]), is_inclusion };
        envelope.tightest(show, &column, broken_m, broken_m)
    });
    Ok(crossing.map(|crossing| {
        let (name, t) = (show.name_of(crossing.id), crossing.t);
        let cause =
            format!("{name} does not keep to the file's own geofence at {t:.2} s, read as metres in the show's axes.");
        Doubt::new(cause, GIVE_FENCE)
    }))
}

impl Obstacle for Column {
    fn least_clearance_m(&self, points: &[DVec3]) -> f64 {
        let [least_m, most_m] = self.outline.distances_m(points);
        if self.is_inclusion { -most_m } else { least_m }
    }
}
