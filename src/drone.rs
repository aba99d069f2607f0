use glam::{DVec3, Quat};

/// The most drones that a swarm, show or fleet may hold.
pub const MAX_DRONES: usize = 10_000_000;

/// One drone at one moment: what everything that moves drones hands to a swarm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drone {
    /// Metres east, north and up of the site.
    pub position: DVec3,
    /// Turns the drone's axes (x right, y forward, z up) into the site's. Identity is level, facing north.
    pub rotation: Quat,
    /// The light's colour in linear RGB; black is off.
    pub light: [u8; 3],
    /// An absent drone keeps its id, but is not drawn or picked.
    pub present: bool,
}

impl Drone {
    /// A drone that has no position at this moment.
    pub const ABSENT: Self = Self { present: false, ..Self::at(DVec3::ZERO) };

    /// A level drone facing north, with its light off.
    pub const fn at(position: DVec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, light: [0; 3], present: true }
    }

    /// The same drone, level and facing `heading_deg` clockwise from north.
    pub fn facing(self, heading_deg: f32) -> Self {
        Self { rotation: Quat::from_rotation_z(-heading_deg.to_radians()), ..self }
    }

    /// The same drone with a light of this linear colour.
    pub const fn lit(self, light: [u8; 3]) -> Self {
        Self { light, ..self }
    }
}
