use std::fmt;

use serde::Serialize;

use super::wording::one_line;

/// What is measured, and can be violated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The distance between two drones.
    Separation,
    /// The distance between two drones that are above their pads, while one at least takes off or lands.
    Contact,
    /// Height.
    Altitude,
    /// Horizontal speed.
    SpeedXy,
    /// Climb.
    SpeedUp,
    /// Descent.
    SpeedDown,
    /// Horizontal acceleration.
    AccelerationXy,
    /// Vertical acceleration; only downward, where upward has a limit of its own.
    AccelerationZ,
    /// Upward acceleration.
    AccelerationUp,
    /// The speed of turning.
    YawRate,
    /// Clearance to the inside of a fence.
    Fence,
    /// Clearance to a keep-out zone.
    KeepOut,
    /// Clearance to a building.
    Building,
    /// Height above the terrain.
    Terrain,
}

impl Kind {
    /// Its name for a user.
    pub fn label(self) -> &'static str {
        match self {
            Self::Separation => "Separation",
            Self::Contact => "Separation at the pads",
            Self::Altitude => "Altitude",
            Self::SpeedXy => "Speed across",
            Self::SpeedUp => "Speed up",
            Self::SpeedDown => "Speed down",
            Self::AccelerationXy => "Acceleration across",
            Self::AccelerationZ => "Acceleration up or down",
            Self::AccelerationUp => "Acceleration up",
            Self::YawRate => "Yaw rate",
            Self::Fence => "Fence",
            Self::KeepOut => "Keep-out zone",
            Self::Building => "Building",
            Self::Terrain => "Terrain",
        }
    }

    /// The unit of its values and limits.
    pub fn unit(self) -> &'static str {
        match self {
            Self::SpeedXy | Self::SpeedUp | Self::SpeedDown => "m/s",
            Self::AccelerationXy | Self::AccelerationZ | Self::AccelerationUp => "m/s²",
            Self::YawRate => "°/s",
            _ => "m",
        }
    }

    /// Whether values must stay above the limit, rather than under it.
    pub fn has_lower_limit(self) -> bool {
        !(Self::Altitude..=Self::YawRate).contains(&self)
    }
}

/// One drone, or one pair, past one limit. It displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Violation {
    /// Which limit.
    pub kind: Kind,
    /// The ids of the drone or the pair; at a zone or the terrain, of the drone that gets farthest.
    pub drones: Vec<usize>,
    /// Their names.
    pub names: Vec<String>,
    /// How many drones it concerns.
    pub drone_count: usize,
    /// The fence, zone or building, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// The worst value. A clearance is negative by how far the drone is on the wrong side.
    pub value: f64,
    /// The limit.
    pub limit: f64,
    /// When the value is worst.
    pub t: f64,
    /// When the limit is first broken.
    pub from_s: f64,
    /// When it is last broken; it may be kept for a while in between.
    pub to_s: f64,
}

impl Violation {
    /// The drones in words, such as "Drone 7", or "12 drones, worst Drone 7".
    pub fn who(&self) -> String {
        let names = self.names.join(" and ");
        if self.drone_count > self.names.len() { format!("{} drones, worst {names}", self.drone_count) } else { names }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, value, limit, t, from_s, to_s, .. } = self;
        let zone = self.zone.as_ref().map_or(String::new(), |zone| format!(" {zone}"));
        let who = one_line(&format!("{}{zone}: {}", kind.label(), self.who()));
        write!(f, "{who}, {value:.3} {} at {t:.2} s (limit {limit}; from {from_s:.2} to {to_s:.2} s)", kind.unit())
    }
}

/// A violation while it is being gathered. `badness` grows as the value gets worse.
#[derive(Clone, Copy, Debug)]
pub(super) struct Breach {
    pub badness: f64,
    pub t: f64,
    pub from_s: f64,
    pub to_s: f64,
}

impl Breach {
    /// The result does not depend on the order of merging.
    pub fn merge(&mut self, other: Self) {
        if (other.badness, -other.t) > (self.badness, -self.t) {
            (self.badness, self.t) = (other.badness, other.t);
        }
        (self.from_s, self.to_s) = (self.from_s.min(other.from_s), self.to_s.max(other.to_s));
    }
}

/// A limit and who breaks it; one drone alone is named twice.
pub(super) type Culprits = (Kind, [u32; 2]);

#[derive(Clone, Copy, Debug)]
pub(super) struct Approach {
    pub m: f64,
    pub pair: [u32; 2],
    pub t: f64,
}
