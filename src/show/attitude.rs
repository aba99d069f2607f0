use std::ops::Range;

use glam::{DMat3, DVec2, DVec3, Quat, Vec3, Vec4};

use super::{Placement, Segment};
use crate::motion::{part_at, span_between, span_of_keys};

const GRAVITY: f64 = 9.806_65;
/// A quarter turn to the right, which turns east, north and up into a show's axes at bearing 0.
pub(crate) const SHOW_FROM_ENU: DMat3 = DMat3::from_cols(DVec3::NEG_Y, DVec3::X, DVec3::Z);

/// The same turn takes any axes with y forward, such as a drone's, to axes with x forward.
#[inline]
pub(crate) fn quarter_turn_right() -> Quat {
    Quat::from_mat3(&SHOW_FROM_ENU.as_mat3())
}

/// How a drone is turned over time.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Attitude {
    /// Facing the show's +X, and leaning into its acceleration.
    #[default]
    Forward,
    /// As `Forward`, turned by (seconds, degrees clockwise from above) keys. Angles are not wrapped.
    Yaw(Box<[(f64, f64)]>),
    /// As a log states or its track implies. The curve of the Earth is part of the keys.
    Logged(Turns),
}

impl Attitude {
    pub(super) fn enu_from_drone(&self, time_s: f64, segment: &Segment, placement: &Placement) -> Quat {
        let show_from_drone = match self {
            Self::Forward => leaning(quarter_turn_right(), segment, time_s),
            Self::Yaw(keys) => {
                let yaw = Quat::from_rotation_z(-yaw_deg_at(keys, time_s).to_radians() as f32);
                leaning(yaw * quarter_turn_right(), segment, time_s)
            }
            Self::Logged(turns) => turns.show_from_drone(time_s),
        };
        placement.enu_from_show_axes().as_quat() * show_from_drone
    }

    /// A span around `time_s` in which the drone turns evenly, and by so little that its ends can be blended.
    pub(super) fn even_span_at(&self, time_s: f64) -> Range<f64> {
        const MAX_TURN_DEG: f64 = 30.0;
        let (span, turn_deg) = match self {
            Self::Forward => return f64::NEG_INFINITY..f64::INFINITY,
            Self::Yaw(keys) => {
                let [last, next] = either_side(keys, |key| key.0 <= time_s);
                let span = span_between([last, next].into_iter().flatten().map(|key| key.0), time_s);
                (span, last.zip(next).map(|(last, next)| (next.1 - last.1).abs()))
            }
            Self::Logged(Turns { keys }) => {
                let [last, next] = either_side(keys, |key| key.0 <= time_s as f32);
                let turn = last.zip(next).map(|(last, next)| Quat::from(last.1).angle_between(next.1.into()));
                (span_of_keys(last.map(|key| key.0), next.map(|key| key.0)), turn.map(|it| it.to_degrees().into()))
            }
        };
        let longest_s = (span.end - span.start) * MAX_TURN_DEG / turn_deg.unwrap_or(0.0);
        part_at(span, longest_s, time_s)
    }
}

/// Tilts a level drone so that its thrust gives the segment's acceleration.
fn leaning(level: Quat, segment: &Segment, time_s: f64) -> Quat {
    if segment.points().len() < 3 {
        return level;
    }
    lean(segment.derivative().derivative().position(time_s).truncate()) * level
}

/// The tilt at which a drone's thrust holds it up and gives a horizontal acceleration, up to 45 degrees.
#[inline]
pub(crate) fn lean(acceleration: DVec2) -> Quat {
    let thrust = acceleration.clamp_length_max(GRAVITY).extend(GRAVITY);
    Quat::from_rotation_arc(Vec3::Z, thrust.as_vec3().normalize_or(Vec3::Z))
}

fn yaw_deg_at(keys: &[(f64, f64)], time_s: f64) -> f64 {
    match either_side(keys, |key| key.0 <= time_s) {
        [Some(from), Some(to)] => from.1 + (to.1 - from.1) * (time_s - from.0) / (to.0 - from.0),
        [Some(only), None] | [None, Some(only)] => only.1,
        [None, None] => 0.0,
    }
}

/// The last key that is past, and the first that is not.
fn either_side<T>(keys: &[T], is_past: impl Fn(&T) -> bool) -> [Option<&T>; 2] {
    let (past, coming) = keys.split_at(keys.partition_point(is_past));
    [past.last(), coming.first()]
}

/// Rotations from a drone's axes into the show's, with even turns between them. The ends hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turns {
    keys: Vec<(f32, PackedQuat)>,
}

impl Turns {
    /// Turns the short way from the last key to `show_from_drone` at `time_s`. A time that is not later makes a jump.
    pub fn turn_to(&mut self, time_s: f64, show_from_drone: Quat) {
        let time_s = self.keys.last().map_or(time_s as f32, |last| last.0.max(time_s as f32));
        let rotation = PackedQuat::from(show_from_drone);
        match self.keys.as_mut_slice() {
            [.., before, last] if last.1.is_near(rotation) && before.1.is_near(rotation) => last.0 = time_s,
            _ => self.keys.push((time_s, rotation)),
        }
    }

    /// The rotation at `time_s`. Without keys the drone is level and faces +X.
    pub fn show_from_drone(&self, time_s: f64) -> Quat {
        let time_s = time_s as f32;
        match either_side(&self.keys, |key| key.0 <= time_s) {
            [Some(from), Some(to)] => Quat::from(from.1).slerp(to.1.into(), (time_s - from.0) / (to.0 - from.0)),
            [Some(only), None] | [None, Some(only)] => only.1.into(),
            [None, None] => quarter_turn_right(),
        }
    }

    /// Gives back spare memory once the last key is in.
    pub fn shrink_to_fit(&mut self) {
        self.keys.shrink_to_fit();
    }
}

/// A rotation in eight bytes, exact to 0.01 degrees: a log may hold tens of millions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PackedQuat([i16; 4]);

impl PackedQuat {
    fn is_near(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).all(|(a, b)| a.abs_diff(b) <= 4)
    }
}

impl From<Quat> for PackedQuat {
    fn from(rotation: Quat) -> Self {
        Self((Vec4::from(rotation) * f32::from(i16::MAX)).to_array().map(|part| part as i16))
    }
}

impl From<PackedQuat> for Quat {
    fn from(packed: PackedQuat) -> Self {
        Self::from_vec4(Vec4::from_array(packed.0.map(f32::from)).normalize_or(Vec4::W))
    }
}
