use glam::{IVec2, Vec2};
use rayon::prelude::*;

const NONE: u32 = u32::MAX;

/// Points in a picture, filed in a grid so that each finds its neighbours at once.
pub(super) struct Dots {
    points: Vec<Vec2>,
    /// The side of a cell: every dot within this of a point is found.
    reach: f32,
    cells: IVec2,
    last_in_cell: Vec<u32>,
    previous_in_cell: Vec<u32>,
}

impl Dots {
    pub fn new(size: Vec2, reach: f32) -> Self {
        let reach = reach.max((size.element_product() / 3e7).sqrt());
        let cells = (size / reach).as_ivec2() + 3;
        let last_in_cell = vec![NONE; cells.element_product() as usize];
        Self { points: Vec::new(), reach, cells, last_in_cell, previous_in_cell: Vec::new() }
    }

    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Adds a dot, unless another is within `gap` of it.
    pub fn offer(&mut self, point: Vec2, gap: f32) {
        if self.nearest_squared(point, NONE as usize) >= gap * gap {
            self.push(point);
        }
    }

    pub fn replace(&mut self, points: impl IntoIterator<Item = Vec2>) {
        self.points.clear();
        self.previous_in_cell.clear();
        self.last_in_cell.fill(NONE);
        points.into_iter().for_each(|point| self.push(point));
    }

    /// Visits, with its index, every dot within reach of a point, and some more.
    #[inline]
    pub fn for_each_near(&self, point: Vec2, mut visit: impl FnMut(usize, Vec2)) {
        let (middle, row) = (self.cell(point), self.cells.x as usize);
        for first in [middle - row - 1, middle - 1, middle + row - 1] {
            for mut index in self.last_in_cell[first..first + 3].iter().copied() {
                while index != NONE {
                    visit(index as usize, self.points[index as usize]);
                    index = self.previous_in_cell[index as usize];
                }
            }
        }
    }

    /// How far a dot is from the next, or the reach if that is less.
    pub fn gap(&self, index: usize) -> f32 {
        self.nearest_squared(self.points[index], index).sqrt()
    }

    /// No two dots are closer than this, with room for rounding.
    pub fn least_gap(&self) -> f64 {
        let gaps = (0..self.len()).into_par_iter().with_min_len(4096).map(|index| self.gap(index));
        f64::from(gaps.reduce(|| self.reach, f32::min)) * (1.0 - 1e-4)
    }

    pub fn extent(&self) -> Vec2 {
        let (min, max) = self.bounds();
        max - min
    }

    pub fn middle(&self) -> Vec2 {
        let (min, max) = self.bounds();
        min.midpoint(max)
    }

    fn bounds(&self) -> (Vec2, Vec2) {
        self.points.iter().fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(min, max), &at| (min.min(at), max.max(at)))
    }

    fn nearest_squared(&self, point: Vec2, except: usize) -> f32 {
        let mut nearest = self.reach * self.reach;
        self.for_each_near(point, |index, dot| {
            if index != except {
                nearest = nearest.min(dot.distance_squared(point));
            }
        });
        nearest
    }

    fn push(&mut self, point: Vec2) {
        let cell = self.cell(point);
        self.previous_in_cell.push(std::mem::replace(&mut self.last_in_cell[cell], self.points.len() as u32));
        self.points.push(point);
    }

    fn cell(&self, point: Vec2) -> usize {
        let cell = ((point / self.reach).as_ivec2() + 1).clamp(IVec2::ONE, self.cells - 2);
        (cell.y * self.cells.x + cell.x) as usize
    }
}
