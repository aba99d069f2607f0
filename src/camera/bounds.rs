use glam::DVec3;

/// A box along the axes of a frame.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The smallest box around some points, if there are any.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The same box with `margin_m` more on every side.
    pub fn grown(self, margin_m: f64) -> Self {
        Self { min: self.min - margin_m, max: self.max + margin_m }
    }

    /// The middle.
    pub fn centre(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// All eight corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select([i & 1 != 0, i & 2 != 0, i & 4 != 0].into(), self.max, self.min))
    }
}
