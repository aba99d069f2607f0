//! The one set of limits that flights are planned to, checked against and exported with.

use serde::{Deserialize, Serialize};

/// The limits on a show. `T` is a number, or one that may be [unstated](StatedLimits), or one with its source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits<T = f64> {
    /// Least distance between two drones, centre to centre.
    pub min_distance_m: T,
    /// The same, for a pair that is excused from it at take-off or landing.
    pub contact_m: T,
    /// The height under which a drone above its pad is taking off or landing.
    pub min_nav_altitude_m: T,
    /// Least distance to every fence, keep-out zone and building.
    pub margin_m: T,
    /// Greatest height above the show's origin.
    pub max_altitude_m: T,
    /// Greatest horizontal speed, m/s.
    pub max_speed_xy: T,
    /// Greatest climb, m/s.
    pub max_speed_up: T,
    /// Greatest descent, m/s.
    pub max_speed_down: T,
    /// Greatest horizontal acceleration, m/s².
    pub max_acceleration_xy: T,
    /// Greatest vertical acceleration, m/s².
    pub max_acceleration_z: T,
    /// Greatest upward acceleration, m/s². Unstated, it is the vertical one.
    pub max_acceleration_up: T,
    /// Greatest yaw rate, degrees a second.
    pub max_yaw_rate: T,
}

/// The limits that a file or a user states; `None` where they are silent.
pub type StatedLimits = Limits<Option<f64>>;

impl<T> Limits<T> {
    /// Joins two sets limit by limit. `join` also gets the limit's key.
    pub fn zip<U, V>(self, other: Limits<U>, mut join: impl FnMut(&'static str, T, U) -> V) -> Limits<V> {
        macro_rules! joined {
            ($($key:ident)*) => { Limits { $($key: join(stringify!($key), self.$key, other.$key)),* } };
        }
        joined!(
            min_distance_m contact_m min_nav_altitude_m margin_m max_altitude_m max_speed_xy max_speed_up
            max_speed_down max_acceleration_xy max_acceleration_z max_acceleration_up max_yaw_rate
        )
    }

    /// Converts each limit.
    pub fn map<V>(self, mut convert: impl FnMut(T) -> V) -> Limits<V> {
        self.zip(Limits::OUTDOORS, |_, limit, _| convert(limit))
    }
}

impl Limits {
    /// The defaults for an outdoor show.
    pub const OUTDOORS: Self = Self {
        min_distance_m: 3.0,
        contact_m: 0.3,
        min_nav_altitude_m: 2.5,
        margin_m: 0.0,
        max_altitude_m: 150.0,
        max_speed_xy: 10.0,
        max_speed_up: 2.0,
        max_speed_down: 2.0,
        max_acceleration_xy: 4.0,
        max_acceleration_z: 4.0,
        max_acceleration_up: 4.0,
        max_yaw_rate: 30.0,
    };

    /// The defaults for an indoor show.
    pub const INDOORS: Self = Self {
        min_distance_m: 0.5,
        contact_m: 0.1,
        min_nav_altitude_m: 0.1,
        max_altitude_m: 6.0,
        max_speed_xy: 2.5,
        max_speed_up: 1.0,
        max_speed_down: 1.0,
        ..Self::OUTDOORS
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::OUTDOORS
    }
}

impl Default for StatedLimits {
    fn default() -> Self {
        Limits::OUTDOORS.map(|_| None)
    }
}

impl StatedLimits {
    /// These limits, and for the rest those of `base`.
    #[must_use]
    pub fn over(self, base: Self) -> Self {
        // A vertical limit also replaces the upward one under it.
        let base = Self {
            max_acceleration_up: if self.max_acceleration_z.is_some() { None } else { base.max_acceleration_up },
            ..base
        };
        self.zip(base, |_, own, base| own.or(base))
    }

    /// These limits, and for the rest the `defaults`.
    pub fn or(self, defaults: Limits) -> Limits {
        let defaults = Limits {
            contact_m: defaults.contact_m.min(self.min_distance_m.unwrap_or(f64::MAX)),
            max_acceleration_up: self.max_acceleration_z.unwrap_or(defaults.max_acceleration_up),
            ..defaults
        };
        self.zip(defaults, |_, stated, default| stated.unwrap_or(default))
    }
}
