use glam::{DVec3, Quat, Vec3};

use super::{Path, Placement, Segment};

const GRAVITY: f64 = 9.806_65;

/// How a drone is turned over time.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Attitude {
    /// Facing the show's +X, and leaning into its acceleration.
    #[default]
    Forward,
    /// As `Forward`, turned by (seconds, degrees clockwise from above) keys. Angles are not wrapped.
    Yaw(Box<[(f64, f64)]>),
}

impl Attitude {
    pub(super) fn site_from_drone(&self, time_s: f64, _: &Path, segment: &Segment, placement: &Placement) -> Quat {
        let yaw_deg = match self {
            Self::Forward => 0.0,
            Self::Yaw(keys) => yaw_deg_at(keys, time_s),
        };
        let acceleration = placement.enu_from_show(segment.derivative().derivative().position(time_s));
        let thrust = acceleration.with_z(0.0).clamp_length_max(GRAVITY) + DVec3::Z * GRAVITY;
        let heading = (placement.bearing_deg() + yaw_deg).to_radians() as f32;
        Quat::from_rotation_arc(Vec3::Z, thrust.normalize().as_vec3()) * Quat::from_rotation_z(-heading)
    }
}

fn yaw_deg_at(keys: &[(f64, f64)], time_s: f64) -> f64 {
    let (past, coming) = keys.split_at(keys.partition_point(|key| key.0 <= time_s));
    match (past.last(), coming.first()) {
        (Some(from), Some(to)) => from.1 + (to.1 - from.1) * (time_s - from.0) / (to.0 - from.0),
        (Some(only), None) | (None, Some(only)) => only.1,
        (None, None) => 0.0,
    }
}
