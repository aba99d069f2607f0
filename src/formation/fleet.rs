use std::f64::consts::SQRT_2;
use std::ops::RangeInclusive;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{FormationError, Layout};
use crate::MAX_DRONES;
use crate::show::Limits;

/// Drones move sideways only above this height.
pub(super) const MIN_HEIGHT_M: f64 = 3.0;
/// Where drones wait after take-off, before landing, and when a shape has no use for them.
pub(super) const WAITING_HEIGHT_M: f64 = 10.0;

/// The largest `min_distance_m` that flights can be planned to.
const MAX_DISTANCE_M: f64 = 50.0;
/// The limits on speed (m/s) and acceleration (m/s²) that flights can be planned to.
const RATES: RangeInclusive<f64> = 0.1..=1e6;

/// The drones: how many, how they start, and what they may do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fleet {
    /// From 1 to [`MAX_DRONES`].
    pub count: usize,
    /// How they stand on the ground, and cruise.
    pub layout: Layout,
    /// The least distance between drones in a layout, text or picture.
    pub spacing_m: f64,
    /// Chooses among random layouts.
    pub seed: u32,
    /// What every flight keeps to.
    pub limits: Limits,
}

impl Default for Fleet {
    fn default() -> Self {
        Self::of(200)
    }
}

impl Fleet {
    /// So many drones in a grid, 4.5 m apart, with the default limits.
    pub fn of(count: usize) -> Self {
        Self { count, layout: Layout::Grid, spacing_m: 4.5, seed: 0, limits: Limits::default() }
    }

    /// Checks every setting.
    pub fn validate(&self) -> Result<(), FormationError> {
        FormationError::unless_within("count", self.count as f64, 1.0..=MAX_DRONES as f64)?;
        self.limits.validate()?;
        FormationError::unless_within("spacing", self.spacing_m, 0.0..=100.0)?;
        self.limits.allow_spacing(self.spacing_m)
    }

    /// Where each drone stands on the ground, centred on the origin.
    pub fn homes(&self) -> Result<Vec<DVec3>, FormationError> {
        self.validate()?;
        let points = self.layout.points(self.count, self.seed);
        Ok(points.into_iter().map(|point| (point * self.spacing_m).extend(0.0)).collect())
    }
}

impl Limits {
    /// The nearest limits that flights can be planned to.
    pub(crate) fn plannable(self) -> Self {
        self.zip(Self::OUTDOORS, |key, limit, _| match key {
            "min_distance_m" => limit.min(MAX_DISTANCE_M),
            _ if key.starts_with("max_speed") || key.starts_with("max_acceleration") => {
                limit.clamp(*RATES.start(), *RATES.end())
            }
            _ => limit,
        })
    }

    pub(super) fn validate(&self) -> Result<(), FormationError> {
        FormationError::unless_within("min_distance_m", self.min_distance_m, 0.0..=MAX_DISTANCE_M)?;
        FormationError::unless_within("max_speed_xy", self.max_speed_xy, RATES)?;
        FormationError::unless_within("max_speed_up", self.max_speed_up, RATES)?;
        FormationError::unless_within("max_speed_down", self.max_speed_down, RATES)?;
        FormationError::unless_within("the least limit on acceleration", self.max_acceleration(), RATES)
    }

    /// What a flight in any direction may accelerate by, in m/s².
    pub(super) fn max_acceleration(&self) -> f64 {
        self.max_acceleration_xy.min(self.max_acceleration_z).min(self.max_acceleration_up)
    }

    /// The height that shapes stay under, unless that would waste many drones.
    pub(super) fn ceiling_m(&self) -> f64 {
        self.max_altitude_m - 1.0
    }

    /// Slightly stricter limits: what keeps to them still keeps to these when a file rounds it to millimetres.
    pub(super) fn with_margin(&self) -> Self {
        Self {
            min_distance_m: self.min_distance_m + 0.005,
            max_speed_xy: self.max_speed_xy - 0.01,
            max_speed_up: self.max_speed_up - 0.01,
            max_speed_down: self.max_speed_down - 0.01,
            max_acceleration_xy: self.max_acceleration() - 0.03,
            ..*self
        }
    }

    /// Between two formations with at least this spacing, straight flights can always be made safe.
    pub(super) fn direct_spacing_m(&self) -> f64 {
        (self.with_margin().min_distance_m * SQRT_2 * 100.0 + 0.01).ceil() / 100.0
    }

    pub(super) fn allow_spacing(&self, spacing_m: f64) -> Result<(), FormationError> {
        if spacing_m >= self.with_margin().min_distance_m { Ok(()) } else { Err(self.too_tight(spacing_m)) }
    }

    pub(super) fn too_tight(&self, spacing_m: f64) -> FormationError {
        FormationError::TooTight {
            spacing_m: (spacing_m * 1000.0).round() / 1000.0,
            min_distance_m: self.min_distance_m,
            least_m: (self.with_margin().min_distance_m * 100.0 + 0.01).ceil() / 100.0,
            direct_m: self.direct_spacing_m(),
        }
    }
}
