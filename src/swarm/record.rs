//! A drone's state as it is stored and uploaded: 24 bytes of pose and 4 of light.
//! `shaders/upload.wgsl` unpacks the same layout.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Quat, Vec3, Vec4};

use crate::Drone;

/// How far from the site a drone may be, on each axis: past the Moon.
pub const MAX_COORDINATE_M: f64 = 1e9;

/// The nearest f32 to a position, and the millimetres that rounding lost, so that it is exact to
/// half a millimetre anywhere on Earth.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Position {
    /// NaN for an absent drone, which therefore fails every frustum test.
    pub(crate) rounded_m: [f32; 3],
    /// Three signed ten-bit remainders, and `ABSENT`.
    remainder_mm: u32,
}

const ABSENT: u32 = 1 << 31;

impl Position {
    const NOWHERE: Self = Self { rounded_m: [f32::NAN; 3], remainder_mm: ABSENT };

    /// Packs metres east, north and up.
    #[inline]
    pub fn new(enu: DVec3) -> Self {
        let rounded = enu.as_vec3();
        let lost_mm = (enu - rounded.as_dvec3()).as_vec3().extend(0.0) * 1000.0;
        let [x, y, z, _] = nearest_integers(lost_mm.clamp(Vec4::splat(-511.0), Vec4::splat(511.0))).map(|mm| mm & 1023);
        Self { rounded_m: rounded.into(), remainder_mm: x | y << 10 | z << 20 }
    }

    /// Metres east, north and up; `None` for an absent drone.
    #[inline]
    pub fn enu(self) -> Option<DVec3> {
        let lost_mm = IVec3::splat(self.remainder_mm as i32) << IVec3::new(22, 12, 2) >> 22_i32;
        (self.remainder_mm != ABSENT).then(|| Vec3::from(self.rounded_m).as_dvec3() + lost_mm.as_dvec3() / 1000.0)
    }
}

impl PartialEq for Position {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        bytemuck::cast::<_, u128>(*self) == bytemuck::cast::<_, u128>(*other)
    }
}

/// A unit quaternion in signed 16-bit fractions.
pub(crate) type Rotation = [i16; 4];

/// Linear red, green and blue, then 1 if the drone is highlighted.
pub(crate) type Light = [u8; 4];

/// A checked and packed [`Drone`].
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub position: Position,
    pub rotation: Rotation,
    pub colour: [u8; 3],
}

impl Record {
    pub const ABSENT: Self = Self { position: Position::NOWHERE, rotation: [0, 0, 0, i16::MAX], colour: [0; 3] };

    /// `None` unless the position is in range and the rotation can be normalised.
    #[inline]
    pub fn pack(drone: Drone) -> Option<Self> {
        if !drone.present {
            return Some(Self::ABSENT);
        }
        let rotation = Vec4::from(drone.rotation);
        let length = rotation.length();
        (length.is_normal() && drone.position.abs().cmple(DVec3::splat(MAX_COORDINATE_M)).all()).then(|| Self {
            position: Position::new(drone.position),
            rotation: nearest_integers(rotation * (f32::from(i16::MAX) / length)).map(|part| part as i16),
            colour: drone.light,
        })
    }

    /// This record's colour in place of the one in `old`, whose highlight stays.
    #[inline]
    pub fn light_replacing(&self, old: Light) -> Light {
        [self.colour[0], self.colour[1], self.colour[2], old[3]]
    }
}

pub(super) fn unpack(position: Position, rotation: Rotation, [red, green, blue, _]: Light) -> Drone {
    position.enu().map_or(Drone::ABSENT, |enu| Drone {
        rotation: Quat::from_array(rotation.map(f32::from)).normalize(),
        ..Drone::at(enu).lit([red, green, blue])
    })
}

/// Rounds small numbers into the low bits, in two's complement. Adding 1.5 * 2^23 leaves no bits for
/// a fraction, and is one instruction where `round` and `as` are dozens.
#[inline]
fn nearest_integers(values: Vec4) -> [u32; 4] {
    (values + 12_582_912.0).to_array().map(f32::to_bits)
}
