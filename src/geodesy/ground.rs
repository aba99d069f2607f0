use glam::DVec2;

/// A source of the ground's heights.
pub trait Ground: Sync {
    /// The ground within a box of longitude (x) and latitude (y) in degrees, which may be a point. For a large box the
    /// range may be wider than the truth, up to [`GroundRange::UNBOUNDED`]; it must close in as the box shrinks.
    /// The error says why data that should be there cannot be read.
    fn range(&self, south_west: DVec2, north_east: DVec2) -> Result<GroundRange, String>;
}

/// The lowest and highest ground in an area, in metres above sea level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundRange {
    /// No known ground is lower.
    pub low_m: f64,
    /// No known ground is higher.
    pub high_m: f64,
    /// Whether some of it may be unknown.
    pub has_holes: bool,
    /// The distance between the data's heights, where they are coarsest.
    pub resolution_m: f64,
}

impl GroundRange {
    /// That of an area with no data.
    pub const UNKNOWN: Self = Self { has_holes: true, ..Self::NOWHERE };
    /// That of an area that is too large to look through.
    pub const UNBOUNDED: Self = Self { low_m: f64::NEG_INFINITY, high_m: f64::INFINITY, ..Self::UNKNOWN };
    /// That of no area, which adds nothing to a [union](GroundRange::union).
    pub const NOWHERE: Self =
        Self { low_m: f64::INFINITY, high_m: f64::NEG_INFINITY, has_holes: false, resolution_m: 0.0 };

    /// That of one point.
    pub fn at(height_m: Option<f64>) -> Self {
        height_m.map_or(Self::UNKNOWN, |m| Self { low_m: m, high_m: m, ..Self::NOWHERE })
    }

    /// That of two areas together.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            low_m: self.low_m.min(other.low_m),
            high_m: self.high_m.max(other.high_m),
            has_holes: self.has_holes || other.has_holes,
            resolution_m: self.resolution_m.max(other.resolution_m),
        }
    }
}
