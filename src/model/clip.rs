//! Keyframe animation.

use glam::{DQuat, Quat};

/// One of a model's animations.
#[derive(Debug)]
pub struct Clip {
    /// Its name, which may be empty.
    pub name: String,
    /// The time after which it starts again.
    pub duration_s: f64,
    /// Whether drones play it: they do unless an earlier playing clip drives one of its channels.
    pub plays: bool,
    pub(super) channels: Vec<Channel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    Cubic,
}

/// How one property of one node changes.
#[derive(Debug)]
pub(super) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Not empty, and never falling.
    pub times_s: Vec<f32>,
    pub values: Vec<f32>,
}

impl Channel {
    /// Writes the property's numbers at a time; before the first key and after the last, those keys hold.
    pub fn sample(&self, time_s: f32, out: &mut [f32]) {
        let width = out.len();
        let row = |index: usize| &self.values[index * width..][..width];
        let value = |key: usize| row(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });
        let next = self.times_s.partition_point(|&key_s| key_s <= time_s);
        if next == 0 || next == self.times_s.len() || self.interpolation == Interpolation::Step {
            return out.copy_from_slice(value(next.saturating_sub(1)));
        }
        let span_s = self.times_s[next] - self.times_s[next - 1];
        let t = (time_s - self.times_s[next - 1]) / span_s;
        let (from, to) = (value(next - 1), value(next));
        if self.interpolation == Interpolation::Cubic {
            let (leaving, arriving) = (row(3 * next - 1), row(3 * next));
            let (eased, s) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
            for (i, out) in out.iter_mut().enumerate() {
                *out = from[i] + (to[i] - from[i]) * eased + span_s * t * s * (leaving[i] * s - arriving[i] * t);
            }
        } else if self.property == Property::Rotation {
            rotation(from).slerp(rotation(to), t.into()).as_quat().write_to_slice(out);
        } else {
            for (i, out) in out.iter_mut().enumerate() {
                *out = from[i] + (to[i] - from[i]) * t;
            }
        }
    }
}

/// Quantised and interpolated quaternions are not of unit length.
pub(super) fn rotation(xyzw: &[f32]) -> DQuat {
    let raw = Quat::from_slice(xyzw).as_dquat();
    if raw.length_squared() > 0.0 { raw.normalize() } else { DQuat::IDENTITY }
}
