use std::f64::consts::PI;
use std::fmt;

use glam::DVec2;

/// Where Web Mercator's square ends.
pub(super) const MERCATOR_LIMIT_DEG: f64 = 85.051_128_779_806_59;
/// The deepest zoom level that is read: 2 cm a pixel at the equator.
pub const MAX_ZOOM: u8 = 23;

/// A square of the Web Mercator quadtree, in XYZ numbering: row 0 is the northernmost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TileId {
    /// The zoom level.
    pub z: u8,
    /// The column, eastwards from 180 W.
    pub x: u32,
    /// The row, southwards.
    pub y: u32,
}

impl TileId {
    /// The tile of level `z` under a point of the unit square.
    pub(super) fn containing(point: DVec2, z: u8) -> Self {
        let index = |at: f64| ((at * f64::from(1u32 << z)) as u32).min((1 << z) - 1);
        Self { z, x: index(point.x), y: index(point.y) }
    }

    pub(super) fn ancestor(self, z: u8) -> Self {
        Self { z, x: self.x >> (self.z - z), y: self.y >> (self.z - z) }
    }

    /// Row by row from the north-west.
    pub(super) fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|i| Self { z: self.z + 1, x: 2 * self.x + i % 2, y: 2 * self.y + i / 2 })
    }

    /// Columns wrap at the antimeridian; rows end.
    pub(super) fn neighbour(self, east: i32, south: i32) -> Option<Self> {
        let y = self.y.checked_add_signed(south).filter(|y| y >> self.z == 0)?;
        Some(Self { z: self.z, x: self.x.wrapping_add_signed(east) % (1 << self.z), y })
    }

    /// The row as TMS and MBTiles count it, northwards.
    pub(super) fn row_from_south(self) -> u32 {
        (1 << self.z) - 1 - self.y
    }

    /// A point of this tile (0 to 1 across it) in the unit square.
    pub(super) fn square_from_tile(self, point: DVec2) -> DVec2 {
        (DVec2::new(self.x.into(), self.y.into()) + point) / f64::from(1u32 << self.z)
    }

    pub(super) fn tile_from_square(self, point: DVec2) -> DVec2 {
        point * f64::from(1u32 << self.z) - DVec2::new(self.x.into(), self.y.into())
    }

    /// The corner and side of the part of `ancestor` that this tile covers.
    pub(super) fn within(self, ancestor: Self) -> (DVec2, f64) {
        (ancestor.tile_from_square(self.square_from_tile(DVec2::ZERO)), 0.5f64.powi((self.z - ancestor.z).into()))
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.z, self.x, self.y)
    }
}

/// A place in Web Mercator's unit square; `None` in the polar caps.
pub(super) fn square_from_degrees(lat_deg: f64, lon_deg: f64) -> Option<DVec2> {
    let point =
        DVec2::new((lon_deg / 360.0 + 0.5).rem_euclid(1.0), 0.5 - lat_deg.to_radians().tan().asinh() / (2.0 * PI));
    (lat_deg.abs() <= MERCATOR_LIMIT_DEG && point.is_finite()).then_some(point)
}

/// Latitude and longitude of a point of the unit square.
pub(super) fn degrees_from_square(point: DVec2) -> (f64, f64) {
    ((PI * (1.0 - 2.0 * point.y)).sinh().atan().to_degrees(), point.x * 360.0 - 180.0)
}
