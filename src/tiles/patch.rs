//! The pieces that the globe is cut into, and their meshes.

use glam::{DMat3, DVec2, DVec3};

use super::TileId;
use super::heights::Heights;
use super::id::{MERCATOR_LIMIT_DEG, degrees_from_square};
use crate::geodesy::{Geodetic, geoid_height_m};

/// The cells along a patch's side that a mesh can have.
pub(crate) const MESH_CELLS: [usize; 4] = [4, 8, 16, 32];
const FINEST_CELLS: usize = MESH_CELLS[MESH_CELLS.len() - 1];

/// Each is the root of a quadtree. The caps are squares bent into discs, so that patches at a pole
/// are as well shaped as anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Region {
    Mercator,
    NorthCap,
    SouthCap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PatchId {
    pub region: Region,
    pub tile: TileId,
}

/// What gives a patch its heights.
#[derive(Clone, Copy)]
pub(super) enum Surface<'a> {
    /// The ellipsoid, raised by so many metres.
    Level(f64),
    /// The geoid, raised by a terrain tile if there is one.
    Terrain(Option<&'a Heights>),
}

impl Surface<'_> {
    pub fn above_ellipsoid_m(self, lat_deg: f64, lon_deg: f64, above_sea_m: f64) -> f64 {
        match self {
            Self::Level(height_m) => height_m,
            Self::Terrain(_) => geoid_height_m(lat_deg, lon_deg) + above_sea_m,
        }
    }
}

impl PatchId {
    /// Latitude and longitude of a point from 0 to 1 across the patch; y runs down, seen from above.
    fn degrees(self, point: DVec2) -> (f64, f64) {
        let square = self.tile.square_from_tile(point);
        let north = match self.region {
            Region::Mercator => return degrees_from_square(square),
            Region::NorthCap => 1.0,
            Region::SouthCap => -1.0,
        };
        let DVec2 { x, y } = square * 2.0 - 1.0;
        let disc = DVec2::new(x * (1.0 - y * y / 2.0).sqrt(), -north * y * (1.0 - x * x / 2.0).sqrt());
        (north * (90.0 - disc.length() * (90.0 - MERCATOR_LIMIT_DEG)), disc.to_angle().to_degrees())
    }

    fn above_sea_m(self, point: DVec2, surface: Surface) -> f64 {
        let Surface::Terrain(Some(heights)) = surface else { return 0.0 };
        heights.above_sea_m(self.tile.square_from_tile(point)).unwrap_or(0.0)
    }

    fn place(self, point: DVec2, surface: Surface, above_sea_m: f64) -> Geodetic {
        let (lat_deg, lon_deg) = self.degrees(point);
        Geodetic { lat_deg, lon_deg, height_m: surface.above_ellipsoid_m(lat_deg, lon_deg, above_sea_m) }
    }

    /// Rows of Earth-centred offsets from `centre`, each with its height above sea level.
    pub(super) fn vertices(self, surface: Surface, centre: DVec3, cells: usize) -> Vec<[f32; 4]> {
        let vertex = |point| {
            let above_sea_m = self.above_sea_m(point, surface);
            (self.place(point, surface, above_sea_m).to_ecef() - centre).extend(above_sea_m).as_vec4().to_array()
        };
        grid(cells).map(vertex).collect()
    }
}

fn grid(cells: usize) -> impl Iterator<Item = DVec2> {
    (0..=cells).flat_map(move |y| (0..=cells).map(move |x| DVec2::new(x as f64, y as f64) / cells as f64))
}

/// Counter-clockwise triangles over a patch's vertices. Indices past the last vertex name the same
/// vertices again, lowered: a skirt, which hides the gaps between unlike neighbours.
pub(crate) fn mesh_indices(cells: usize) -> Vec<u16> {
    let (last, row) = (cells as u16, cells as u16 + 1);
    let corners = (0..last).flat_map(|y| (0..last).map(move |x| y * row + x));
    let surface = corners.flat_map(|at| [at, at + row, at + 1, at + 1, at + row, at + row + 1]);
    let rim = (0..last).flat_map(|i| {
        let (west, south, east) = (i * row, last * row + i, i * row + last);
        [(west, west + row), (south, south + 1), (east + row, east), (i + 1, i)]
    });
    surface.chain(rim.flat_map(|(a, b)| [a, a + row * row, b, b, a + row * row, b + row * row])).collect()
}

/// What choosing patches needs to know about one.
#[derive(Clone, Copy)]
pub(crate) struct PatchShape {
    pub centre: DVec3,
    /// East, north and up at the centre; the box from `low` to `high` in them holds the patch.
    axes: DMat3,
    low: DVec3,
    high: DVec3,
    /// The longest side.
    pub size_m: f64,
    /// The highest point, above the ellipsoid.
    pub top_m: f64,
    pub skirt_m: f64,
    /// How far the mesh strays from the surface, for each of [`MESH_CELLS`].
    pub error_m: [f64; MESH_CELLS.len()],
}

impl PatchShape {
    pub(super) fn of(patch: PatchId, surface: Surface) -> Self {
        let (mut lowest, mut highest, mut relief_error_m, mut cliff_m) = (0.0, 0.0, [0.0; MESH_CELLS.len()], 0.0);
        if let Surface::Terrain(Some(heights)) = surface {
            let samples: Vec<_> = grid(FINEST_CELLS).map(|point| patch.above_sea_m(point, surface)).collect();
            relief_error_m = MESH_CELLS.map(|cells| departure(&samples, FINEST_CELLS / cells));
            // What lies between the finest samples is unknown, and taken to follow the trend.
            let unseen = relief_error_m[MESH_CELLS.len() - 2] / 2.0;
            relief_error_m = relief_error_m.map(|error| error.max(unseen));
            lowest = samples.iter().copied().fold(f64::MAX, f64::min) - unseen;
            highest = samples.iter().copied().fold(f64::MIN, f64::max) + 2.0 * unseen;
            let (corner, side) = patch.tile.within(heights.id);
            if heights.has_open_edge && (corner.min_element() == 0.0 || corner.max_element() + side == 1.0) {
                cliff_m = highest.max(0.0);
            }
        }
        let middle = patch.place(DVec2::splat(0.5), surface, lowest);
        let (centre, axes) = (middle.to_ecef(), middle.ecef_from_enu_axes());
        let (mut low, mut high, mut top_m) = (DVec3::ZERO, DVec3::ZERO, f64::MIN);
        let mut floor = [DVec3::ZERO; 9];
        for (point, floor) in grid(2).zip(&mut floor) {
            let place = patch.place(point, surface, lowest);
            let top = Geodetic { height_m: place.height_m + highest - lowest, ..place };
            let [below, above] = [place, top].map(|place| axes.transpose() * (place.to_ecef() - centre));
            (low, high, top_m) = (low.min(below).min(above), high.max(below).max(above), top_m.max(top.height_m));
            *floor = below;
        }
        let [sides @ .., diagonal] =
            [[0, 1, 2], [6, 7, 8], [0, 3, 6], [2, 5, 8], [2, 4, 6]].map(|line| line.map(|i| floor[i]));
        let size_m = sides.iter().map(|[a, b, c]| a.distance(*b) + b.distance(*c)).fold(0.0, f64::max);
        // A chord strays from its arc by the square of its length.
        let bulge_m = sides.iter().chain([&diagonal]).map(|[a, b, c]| a.midpoint(*c).distance(*b)).fold(0.0, f64::max);
        let error_m = std::array::from_fn(|i| relief_error_m[i] + bulge_m / MESH_CELLS[i].pow(2) as f64);
        let skirt_m = size_m * if matches!(surface, Surface::Level(_)) { 0.01 } else { 0.05 } + cliff_m;
        let margin = bulge_m / 4.0;
        Self {
            centre,
            axes,
            low: low - margin - DVec3::Z * cliff_m,
            high: high + margin,
            size_m,
            top_m,
            skirt_m,
            error_m,
        }
    }

    /// From the nearest point of the patch's box to `eye`, in east, north and up.
    pub fn offset_to(&self, eye: DVec3) -> DVec3 {
        let eye = self.axes.transpose() * (eye - self.centre);
        eye - eye.clamp(self.low, self.high)
    }

    /// Whether the whole box is behind the plane through `point` that faces `normal`.
    pub(super) fn is_behind(&self, point: DVec3, normal: DVec3) -> bool {
        let local = self.axes.transpose() * normal;
        (self.centre - point).dot(normal) + (self.low * local).max(self.high * local).element_sum() < 0.0
    }
}

/// The farthest that the samples lie from the triangles through every `stride`th of them.
fn departure(samples: &[f64], stride: usize) -> f64 {
    let at = |x: usize, y: usize| samples[y * (FINEST_CELLS + 1) + x];
    let mut farthest: f64 = 0.0;
    for (top, left) in
        (0..FINEST_CELLS).step_by(stride).flat_map(|y| (0..FINEST_CELLS).step_by(stride).map(move |x| (y, x)))
    {
        let [nw, ne, sw, se] = [(0, 0), (stride, 0), (0, stride), (stride, stride)].map(|(x, y)| at(left + x, top + y));
        for (y, x) in (0..=stride).flat_map(|y| (0..=stride).map(move |x| (y, x))) {
            let (u, v) = (x as f64 / stride as f64, y as f64 / stride as f64);
            let drawn = match x + y <= stride {
                true => nw + (ne - nw) * u + (sw - nw) * v,
                false => se + (sw - se) * (1.0 - u) + (ne - se) * (1.0 - v),
            };
            farthest = farthest.max((drawn - at(left + x, top + y)).abs());
        }
    }
    farthest
}
