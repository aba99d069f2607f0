//! A drone's state as it is stored and uploaded: 24 bytes of pose and 4 of light.
//! `shaders/upload.wgsl` unpacks the same layout.

use fearless_simd::{Level, dispatch};
use glam::{DVec3, IVec3, Quat, Vec3};

use crate::Drone;
use crate::motion::{integer_pair, nearest_integer};

/// How far from the site a drone may be, on each axis: past the Moon.
pub const MAX_COORDINATE_M: f64 = 1e9;

wgsl_struct! {
    /// The nearest f32 to a position, and the millimetres that rounding lost, so that it is exact to
    /// half a millimetre anywhere on Earth.
    #[derive(Debug, Default)]
    pub struct Position {
        /// NaN for an absent drone, which therefore fails every frustum test.
        pub(crate) rounded_m: [f32; 3],
        /// Three signed ten-bit remainders, or `ABSENT`.
        remainder_mm: u32,
    }
}

const ABSENT: u32 = 1 << 31;

impl Position {
    pub(super) const NOWHERE: Self = Self { rounded_m: [f32::NAN; 3], remainder_mm: ABSENT };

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

/// A unit quaternion in signed 16-bit fractions, x first.
pub(crate) type Rotation = [u32; 2];

/// Linear red, green and blue in the low three bytes, and `HIGHLIGHT`.
pub(crate) type Light = u32;

pub(crate) const HIGHLIGHT: Light = 1 << 24;

/// Drones are packed this many at a time, one quantity after another, which the compiler makes SIMD.
pub(super) const BLOCK: usize = 64;

/// Packed drones, without highlights.
pub(super) struct Block {
    pub positions: [Position; BLOCK],
    pub rotations: [Rotation; BLOCK],
    pub lights: [Light; BLOCK],
}

/// Packs `drone(0)` to `drone(count - 1)`, and hands each block to `take` with the indices that it holds.
/// It stops at the first drone whose position is out of range or whose rotation cannot be normalised, and
/// returns its index as the error.
#[inline(always)]
pub(super) fn pack(
    count: usize,
    drone: impl Fn(usize) -> Drone,
    mut take: impl FnMut(std::ops::Range<usize>, &Block),
) -> Result<(), usize> {
    let (mut position, mut rotation, mut present) = ([[0.0; BLOCK]; 3], [[0.0; BLOCK]; 4], [false; BLOCK]);
    let mut block = Block { positions: [Position::default(); BLOCK], rotations: [[0; 2]; BLOCK], lights: [0; BLOCK] };
    for first in (0..count).step_by(BLOCK) {
        let indices = first..count.min(first + BLOCK);
        for (lane, index) in (0..BLOCK).zip(indices.clone()) {
            let drone = drone(index);
            [position[0][lane], position[1][lane], position[2][lane]] = drone.position.to_array();
            [rotation[0][lane], rotation[1][lane], rotation[2][lane], rotation[3][lane]] = drone.rotation.to_array();
            let [red, green, blue] = if drone.present { drone.light.map(u32::from) } else { [0; 3] };
            (block.lights[lane], present[lane]) = (red | green << 8 | blue << 16, drone.present);
        }
        if let Some(lane) = pack_block(&position, &rotation, &present, &mut block) {
            return Err(first + lane);
        }
        take(indices, &block);
    }
    Ok(())
}

fn pack_block(
    position: &[[f64; BLOCK]; 3],
    rotation: &[[f32; BLOCK]; 4],
    present: &[bool; BLOCK],
    block: &mut Block,
) -> Option<usize> {
    dispatch!(Level::new(), _ => pack_lanes(position, rotation, present, block))
}

/// Each loop is short and has no branch, or the compiler would not vectorise it.
#[inline(always)]
fn pack_lanes(
    position: &[[f64; BLOCK]; 3],
    [x, y, z, w]: &[[f32; BLOCK]; 4],
    present: &[bool; BLOCK],
    block: &mut Block,
) -> Option<usize> {
    let (mut rounded, mut remainders, mut is_bad) = ([[0.0; BLOCK]; 3], [0; BLOCK], [0_u32; BLOCK]);
    for axis in 0..3 {
        for lane in 0..BLOCK {
            let (nearest, remainder, is_in_range) = split(position[axis][lane]);
            rounded[axis][lane] = nearest;
            remainders[lane] |= remainder << (10 * axis);
            is_bad[lane] |= u32::from(!is_in_range);
        }
    }
    let (mut xy, mut zw) = ([0; BLOCK], [0; BLOCK]);
    for lane in 0..BLOCK {
        let (x, y, z, w) = (x[lane], y[lane], z[lane], w[lane]);
        let length = (x * x + y * y + z * z + w * w).sqrt();
        is_bad[lane] |= u32::from(length.clamp(f32::MIN_POSITIVE, f32::MAX) != length);
        let scale = f32::from(i16::MAX) / length;
        (xy[lane], zw[lane]) = (integer_pair(x * scale, y * scale), integer_pair(z * scale, w * scale));
    }
    for lane in 0..BLOCK {
        let rounded_m = [rounded[0][lane], rounded[1][lane], rounded[2][lane]];
        block.positions[lane] = Position { rounded_m, remainder_mm: remainders[lane] };
        block.rotations[lane] = [xy[lane], zw[lane]];
    }
    if *present != [true; BLOCK] {
        for lane in (0..BLOCK).filter(|&lane| !present[lane]) {
            (block.positions[lane], block.rotations[lane], is_bad[lane]) = (Position::NOWHERE, [0, 0x7fff_0000], 0);
        }
    }
    if is_bad.iter().fold(0, |any, is_bad| any | is_bad) == 0 { None } else { is_bad.iter().position(|&it| it != 0) }
}

/// A coordinate's nearest f32, its ten-bit remainder, and whether it is in range.
#[inline(always)]
fn split(metres: f64) -> (f32, u32, bool) {
    let rounded = metres as f32;
    let lost_mm = (metres - f64::from(rounded)) as f32 * 1000.0;
    (rounded, nearest_integer(lost_mm.clamp(-511.0, 511.0)) & 1023, rounded.abs() <= MAX_COORDINATE_M as f32)
}

pub(super) fn unpack(position: Position, [xy, zw]: Rotation, light: Light) -> Drone {
    let [red, green, blue, _] = light.to_le_bytes();
    position.enu().map_or(Drone::ABSENT, |enu| Drone {
        rotation: Quat::from_array([xy, xy >> 16, zw, zw >> 16].map(|part| f32::from(part as i16))).normalize(),
        ..Drone::at(enu).lit([red, green, blue])
    })
}
