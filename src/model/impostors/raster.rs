//! Finds the triangle that is seen at each sample of one view.
//!
//! The samples form a square grid turned against the pixels by atan(1/2). Every pixel then holds exactly five, each
//! in its own row and column, so a flat drone seen edge on is measured five times as finely as the pixels.

use glam::{IVec2, Vec2, Vec3, Vec3A};

use super::Impostors;
use super::camera::OrthoCamera;
use super::source_mesh::SourceMesh;

const HALF_CELL_PX: i32 = Impostors::CELL_PX as i32 / 2;
/// The grid reaches this far from its middle: half a cell, times the square root of five, and a little more.
const REACH: i32 = HALF_CELL_PX * 9 / 4 + 1;
const SIDE: usize = 2 * REACH as usize + 1;
const NOTHING: (f32, u32) = (f32::NEG_INFINITY, u32::MAX);

/// A point at which the drone is seen.
pub struct Sample {
    pub pixel: IVec2,
    /// Rightwards, downwards and towards the camera, in radii.
    pub place: Vec3,
    pub triangle: usize,
    /// Of the triangle's second and third corners.
    pub weights: Vec2,
    pub is_back: bool,
}

pub struct Raster {
    /// Each vertex's column and row in the grid, and its nearness in radii.
    points: Vec<Vec3A>,
    /// Each sample's nearness and triangle.
    nearest: Vec<(f32, u32)>,
}

impl Raster {
    pub fn new() -> Self {
        Self { points: Vec::new(), nearest: vec![NOTHING; SIDE * SIDE] }
    }

    pub fn draw(&mut self, mesh: &SourceMesh, camera: &OrthoCamera, mut seen: impl FnMut(Sample)) {
        let [x, y] = [camera.right, camera.down].map(|axis| axis * HALF_CELL_PX as f32);
        let grid_from_drone = glam::Mat3::from_cols(2.0 * x + y, 2.0 * y - x, camera.towards).transpose();
        let grid_from_drone = glam::Mat3A::from(grid_from_drone / camera.radius_m);
        // A tenth of a pixel both ways keeps the samples off the pixels' edges.
        let origin = Vec3A::new(REACH as f32 - 0.3, REACH as f32 - 0.1, 0.0);
        self.points.clear();
        self.points.extend(mesh.positions.iter().map(|&position| grid_from_drone * position + origin));
        for index in 0..mesh.triangles.len() {
            self.fill(mesh, index);
        }

        for (row, samples) in self.nearest.chunks_exact_mut(SIDE).enumerate() {
            for (column, sample) in samples.iter_mut().enumerate().filter(|(_, sample)| sample.1 != NOTHING.1) {
                let (nearness, triangle) = std::mem::replace(sample, NOTHING);
                let corners = mesh.triangles[triangle as usize].corners.map(|corner| self.points[corner as usize]);
                let (i, j) = (column as i32 - REACH, row as i32 - REACH);
                let fifths = IVec2::new(2 * i - j, i + 2 * j);
                let last_px = IVec2::splat(2 * HALF_CELL_PX - 1);
                seen(Sample {
                    pixel: ((fifths + 5 * HALF_CELL_PX) / 5).clamp(IVec2::ZERO, last_px),
                    place: ((fifths.as_vec2() + 0.5) / (5 * HALF_CELL_PX) as f32).extend(nearness),
                    triangle: triangle as usize,
                    weights: weights(corners, Vec2::new(column as f32, row as f32)),
                    is_back: doubled_area(corners) > 0.0,
                });
            }
        }
    }

    fn fill(&mut self, mesh: &SourceMesh, index: usize) {
        let triangle = &mesh.triangles[index];
        let corners @ [a, b, c] = triangle.corners.map(|corner| self.points[corner as usize]);
        // With y downwards, a front face's area is negative.
        let area = doubled_area(corners);
        if area >= 0.0 && (area == 0.0 || !triangle.double_sided) {
            return;
        }
        let (first, end) = (a.min(b).min(c), a.max(b).max(c));
        let (rows, columns) = (after(first.y)..after(end.y), after(first.x)..after(end.x));
        if rows.is_empty() || columns.is_empty() {
            return;
        }
        let normal = (b - a).cross(c - a);
        let slope = normal.truncate() / -area;
        // Every edge is followed downwards, so the two triangles beside it agree on where it is.
        let order = |p: Vec3A, q: Vec3A| if p.y <= q.y { (p, q) } else { (q, p) };
        let (upper, lower) = order(a, b);
        let (lower, bottom) = order(lower, c);
        let (top, middle) = order(upper, lower);
        let crossing = |p: Vec3A, q: Vec3A, y: f32| p.x + (q.x - p.x) * (y - p.y) / (q.y - p.y);
        for row in rows {
            let y = row as f32;
            let short = if y <= middle.y { crossing(top, middle, y) } else { crossing(middle, bottom, y) };
            let (long, short) = (after(crossing(top, bottom, y)), after(short));
            for column in long.min(short)..long.max(short) {
                let at = Vec2::new(column as f32, y);
                let nearness = a.z + slope.dot(at - a.truncate());
                let sample = &mut self.nearest[row * SIDE + column];
                if nearness > sample.0
                    && (triangle.opaque || mesh.stops(index, weights(corners, at), dither(at, index)))
                {
                    *sample = (nearness, index as u32);
                }
            }
        }
    }
}

/// The first row or column past a coordinate.
fn after(coordinate: f32) -> usize {
    ((coordinate as i32).clamp(0, SIDE as i32 - 1) + 1) as usize
}

fn doubled_area([a, b, c]: [Vec3A; 3]) -> f32 {
    (b - a).truncate().perp_dot((c - a).truncate())
}

fn weights(corners @ [a, b, c]: [Vec3A; 3], at: Vec2) -> Vec2 {
    let offset = at - a.truncate();
    Vec2::new(offset.perp_dot((c - a).truncate()), (b - a).truncate().perp_dot(offset)) / doubled_area(corners)
}

/// Evenly spread over 0 to 1 among neighbouring samples, and unrelated between triangles that overlap.
fn dither(at: Vec2, triangle: usize) -> f32 {
    let phase = fastrand::Rng::with_seed(triangle as u64).f32();
    (at.dot(Vec2::new(0.754_877_7, 0.569_840_3)) + phase).fract()
}
