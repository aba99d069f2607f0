use serde::{Deserialize, Deserializer, Serialize, de};

use crate::formation::{Fleet, FormationError, Layout};
use crate::show::StatedLimits;

/// The drones that cruise or fly the steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FleetChoice {
    /// From 1 to [`crate::MAX_DRONES`].
    pub count: usize,
    /// How they stand on the ground, and cruise.
    pub layout: Layout,
    /// The least distance between drones in a layout, text or picture; `None` suits it to the limits.
    pub spacing_m: Option<f64>,
    /// Chooses among random layouts.
    pub seed: u32,
}

impl Default for FleetChoice {
    fn default() -> Self {
        let Fleet { count, layout, seed, .. } = Fleet::default();
        Self { count, layout, spacing_m: None, seed }
    }
}

impl FleetChoice {
    /// So many drones in a grid.
    pub fn of(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    /// The fleet that keeps to these limits, as far as any flight can.
    pub fn within(self, limits: StatedLimits) -> Fleet {
        // With this much room, straight flights can always be made safe.
        const SPACING_PER_DISTANCE: f64 = 1.5;
        let (Self { count, layout, spacing_m, seed }, usual) = (self, Fleet::default());
        let limits = limits.or(usual.limits).plannable();
        let spacing_m = spacing_m.unwrap_or(usual.spacing_m.max(SPACING_PER_DISTANCE * limits.min_distance_m));
        Fleet { count, layout, spacing_m, seed, limits }
    }

    /// Checks what does not depend on the limits.
    pub(super) fn validate(self) -> Result<(), FormationError> {
        self.within(StatedLimits { min_distance_m: Some(0.0), ..Default::default() }).validate()
    }
}

pub(super) fn checked_fleet<'de, D: Deserializer<'de>>(from: D) -> Result<FleetChoice, D::Error> {
    let fleet = FleetChoice::deserialize(from)?;
    fleet.validate().map(|()| fleet).map_err(de::Error::custom)
}
